//! The hash of some data. Stored traces hold such hashes, so it may change only with the format.

/// From format 3 on, a row that is longer is hashed in portions of this size, so that several
/// threads can do that. The portions' hashes are then mixed in order.
pub const PORTION: usize = 1 << 20;

/// Adds a word, or one of the bytes after the last whole word, to a hash that starts as 0.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ (word ^ 0x243f_6a88_85a3_08d3)) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
