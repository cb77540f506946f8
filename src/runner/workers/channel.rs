//! What the controller and a worker say to each other: frames over pipes.

use std::io::{self, Read, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::runner) enum FrameKind {
    /// A request, or the answer to one.
    Data,
    /// The agent is up. Sent once, unasked.
    Ready,
    /// The agent failed, and this is its message.
    Fault,
}

/// Sends one frame in one write, so that the other side wakes once.
pub(in crate::runner) fn send(
    mut pipe: impl Write,
    kind: FrameKind,
    payload: &[u8],
) -> io::Result<()> {
    let length = u32::try_from(payload.len()).map_err(io::Error::other)?;
    pipe.write_all(&[&[kind as u8][..], &length.to_le_bytes(), payload].concat())
}

/// Replaces `payload` with that of the next frame.
pub(in crate::runner) fn receive(
    pipe: &mut impl Read,
    payload: &mut Vec<u8>,
) -> io::Result<FrameKind> {
    let mut header = [0; 5];
    pipe.read_exact(&mut header)?;
    let [kind, length @ ..] = header;
    let kind = [FrameKind::Data, FrameKind::Ready, FrameKind::Fault]
        .into_iter()
        .find(|&known| known as u8 == kind)
        .ok_or(io::ErrorKind::InvalidData)?;
    payload.resize(u32::from_le_bytes(length) as usize, 0);
    pipe.read_exact(payload)?;
    Ok(kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_arrive_whole_or_not_at_all() {
        let mut pipe = Vec::new();
        send(&mut pipe, FrameKind::Fault, b"first").unwrap();
        send(&mut pipe, FrameKind::Data, b"second").unwrap();
        let mut cut_short = &pipe[..pipe.len() - 1];
        let mut payload = Vec::new();
        assert_eq!(
            receive(&mut cut_short, &mut payload).unwrap(),
            FrameKind::Fault
        );
        assert_eq!(payload, b"first");
        assert!(receive(&mut cut_short, &mut payload).is_err());
    }
}
