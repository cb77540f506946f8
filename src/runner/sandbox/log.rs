//! The end of what a worker printed, kept to explain its death.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

const KEPT_BYTES: usize = 8 << 10;

/// A process that the subject started could hold the pipe open for ever.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub(in crate::runner) struct Log {
    tail: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when the pipe has closed.
    open: mpsc::Receiver<()>,
}

impl Log {
    /// Drains `pipe` on a thread, so that a flood of output never blocks the worker.
    pub(in crate::runner) fn follow(mut pipe: impl Read + Send + 'static) -> io::Result<Self> {
        let tail = Arc::new(Mutex::new(VecDeque::new()));
        let (reading, open) = mpsc::channel();
        let log = Self {
            tail: Arc::clone(&tail),
            open,
        };
        thread::Builder::new()
            .name("worker log".to_owned())
            .spawn(move || {
                let _reading = reading;
                let mut chunk = [0; KEPT_BYTES];
                loop {
                    let count = match pipe.read(&mut chunk) {
                        Ok(count @ 1..) => count,
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                        _ => return,
                    };
                    let mut tail = tail.lock();
                    let excess = (tail.len() + count).saturating_sub(KEPT_BYTES);
                    tail.drain(..excess);
                    tail.extend(&chunk[..count]);
                }
            })?;
        Ok(log)
    }

    /// The log of a worker that has ended.
    pub(in crate::runner) fn text(&self) -> String {
        let _ = self.open.recv_timeout(LAST_WORDS);
        let mut tail = self.tail.lock();
        String::from_utf8_lossy(tail.make_contiguous())
            .trim()
            .to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_a_flood_is_kept() {
        let flood = io::repeat(b'x').take(100_000).chain(&b"the end"[..]);
        let text = Log::follow(flood).unwrap().text();
        assert_eq!(text.len(), KEPT_BYTES);
        assert!(text.ends_with("xthe end"));
    }
}
