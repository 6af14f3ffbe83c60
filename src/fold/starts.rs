//! Where the words of a line begin, found a block at a time, since no branch could predict them.

const BLOCK_BYTES: usize = 32;

/// The start of a text, and each place up to `last` where a run of spaces and quotes has ended.
pub struct WordStarts<'a> {
    bytes: &'a [u8],
    last: usize,
    /// Where the present block is, and a bit for each of its starts that is still to come.
    block: usize,
    starts: u32,
    ends_in_gap: bool,
}

impl<'a> WordStarts<'a> {
    /// At least 32 bytes must follow `last`.
    pub fn new(bytes: &'a [u8], last: usize) -> Self {
        let mut first = Self { bytes, last, block: 0, starts: 0, ends_in_gap: false };
        first.read_block();
        Self { starts: first.starts | 1, ..first }
    }

    #[inline(always)]
    fn read_block(&mut self) {
        let gaps = self.bytes[self.block..].first_chunk().map_or(0, gaps);
        let wanted = u32::MAX >> (BLOCK_BYTES - 1).saturating_sub(self.last - self.block);
        self.starts = (gaps << 1 | u32::from(self.ends_in_gap)) & !gaps & wanted;
        self.ends_in_gap = gaps.leading_zeros() == 0;
    }
}

impl Iterator for WordStarts<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.starts == 0 {
            self.block = Some(self.block + BLOCK_BYTES).filter(|&next| next <= self.last)?;
            self.read_block();
        }
        let at = self.block + self.starts.trailing_zeros() as usize;
        self.starts &= self.starts - 1;
        Some(at)
    }
}

/// A bit for each space and quote.
#[inline]
fn gaps(block: &[u8; BLOCK_BYTES]) -> u32 {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    block.as_chunks().0.iter().rev().fold(0, |bits, &eight| {
        // A space and a quote differ in one bit, so both become zero.
        let other = (u64::from_le_bytes(eight) | each(b' ' ^ b'"')) ^ each(b'"');
        let zeros = !(((other & each(0x7f)) + each(0x7f)) | other) & each(0x80);
        // The product has the top bit of each of the eight bytes in its top byte.
        bits << 8 | (zeros.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn blocks_find_what_single_bytes_do(text in "[ \"a!é]{32,200}") {
            let (bytes, last) = (text.as_bytes(), text.len() - BLOCK_BYTES);
            let is_gap = |at: usize| b" \"".contains(&bytes[at]);
            let plainly = (0..=last).filter(|&at| at == 0 || (is_gap(at - 1) && !is_gap(at)));
            prop_assert!(WordStarts::new(bytes, last).eq(plainly));
        }
    }
}
