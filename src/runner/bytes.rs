//! Reads little-endian numbers and UTF-16 texts from a slice of bytes.

/// Every method gives `None` past the end of the bytes.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn short(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn int(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn long(&mut self) -> Option<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub fn double(&mut self) -> Option<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub fn raw_text(&mut self) -> Option<&'a [u8]> {
        let length = self.short()?;
        self.bytes(2 * usize::from(length))
    }

    pub fn text(&mut self) -> Option<Vec<u16>> {
        Some(
            self.raw_text()?
                .as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_le_bytes(pair))
                .collect(),
        )
    }

    pub fn string(&mut self) -> Option<String> {
        Some(String::from_utf16_lossy(&self.text()?))
    }
}
