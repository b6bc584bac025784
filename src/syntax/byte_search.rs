//! Finds bytes that lie too close together for `memchr`, which starts anew for each.

use wide::u8x16;

const LANES: usize = 16;
const BLOCK: usize = 64;

/// Sixteen bytes, which are tested at once.
#[derive(Clone, Copy)]
pub struct Lanes(u8x16);

impl Lanes {
    pub fn are(self, byte: u8) -> u8x16 {
        self.0.simd_eq(u8x16::splat(byte))
    }

    pub fn are_in(self, low: u8, high: u8) -> u8x16 {
        self.0.max(u8x16::splat(low)).min(u8x16::splat(high)).simd_eq(self.0)
    }
}

/// The test must not hold for a blank.
pub struct ByteSearch<'b, Test> {
    bytes: &'b [u8],
    test: Test,
    block_end: usize,
    /// A bit for each byte of the block.
    found: u64,
}

impl<'b, Test: Fn(Lanes) -> u8x16> ByteSearch<'b, Test> {
    pub fn new(bytes: &'b [u8], test: Test) -> Self {
        Self { bytes, test, block_end: 0, found: 0 }
    }

    /// `at` is never less than it was before.
    #[inline]
    pub fn next_from(&mut self, mut at: usize) -> Option<usize> {
        loop {
            if at >= self.block_end {
                self.found = self.test_block(self.bytes.get(at..).filter(|rest| !rest.is_empty())?);
                self.block_end = at + BLOCK;
            }
            match self.found >> (at + BLOCK - self.block_end) {
                0 => at = self.block_end,
                rest => return Some(at + rest.trailing_zeros() as usize),
            }
        }
    }

    fn test_block(&self, rest: &[u8]) -> u64 {
        let block = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [b' '; BLOCK];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        let add =
            |found: u64, &lanes| found << LANES | u64::from((self.test)(Lanes(u8x16::from_array(lanes))).to_bitmask());
        block.as_chunks::<LANES>().0.iter().rfold(0, add)
    }
}

/// The offsets of a byte that is not a blank.
pub fn offsets(byte: u8, bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (mut search, mut at) = (ByteSearch::new(bytes, move |lanes: Lanes| lanes.are(byte)), 0);
    std::iter::from_fn(move || search.next_from(at).inspect(|found| at = found + 1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_what_memchr_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..300 {
            let bytes: Vec<u8> = (0..length).map(|_| random.u8(b'!'..b'!' + 2 + (length % 90) as u8)).collect();
            assert!(super::offsets(b'!', &bytes).eq(memchr::memchr_iter(b'!', &bytes)), "{bytes:?}");
        }
    }
}
