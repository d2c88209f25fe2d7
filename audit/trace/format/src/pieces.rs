//! The file beside a trace that has the bytes of its data. It is a sequence of pieces.

/// What comes before a piece's bytes, and what the piece is found by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Header {
    pub hash: u64,
    pub size: u64,
}

impl Header {
    pub const SIZE: usize = 16;
    /// Starts a file. It is a piece of no bytes, so that two files can be joined.
    pub const FIRST: Self = Self { hash: u64::from_le_bytes(*b"cuda-sys"), size: 0 };

    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        (u128::from(self.size) << 64 | u128::from(self.hash)).to_le_bytes()
    }

    pub fn parse(bytes: [u8; Self::SIZE]) -> Self {
        let both = u128::from_le_bytes(bytes);
        Self { hash: both as u64, size: (both >> 64) as u64 }
    }
}
