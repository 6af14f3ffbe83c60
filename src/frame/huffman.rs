//! Bytes in, a zlib stream out that holds one block of Huffman codes and no matches (RFC 1951).
//!
//! Type at sub-pixel positions seldom repeats exactly, so matches gain little, and looking for them
//! is most of a frame's time. The libraries' Huffman-only modes are no faster than their search;
//! `docs/legibility.md` has the figures.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Every byte, and the end of the block.
const SYMBOLS: usize = 257;

/// Four codes of this length fit in the bit buffer beside the seven bits that may be waiting.
const MAX_CODE_BITS: u8 = 14;

/// Counting one byte in this many gives nearly the same codes.
const SAMPLE_STEP: usize = 11;

/// How many pieces are written at a time. The header has fewer.
const BATCH: usize = 512;

/// The order in which a block's header lists the lengths of the codes for code lengths.
const LENGTH_ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A value, lowest bit first, and how many bits it has.
type Bits = (u64, u32);

pub(super) fn zlib(bytes: &[u8]) -> Vec<u8> {
    let lengths = code_lengths(bytes);
    let codes = canonical_codes(&lengths);
    let mut writer = BitWriter { stream: Vec::with_capacity(bytes.len()), waiting: (0, 0) };
    writer.put(header(&lengths));
    let (values, bits) = (codes.map(|code| code.0), codes.map(|code| code.1));
    let code = |byte: u8| (values[usize::from(byte)], bits[usize::from(byte)]);
    let (fours, rest) = bytes.as_chunks::<4>();
    for batch in fours.chunks(BATCH) {
        let four = |&[a, b, c, d]: &[u8; 4]| join(join(code(a), code(b)), join(code(c), code(d)));
        writer.put(batch.iter().map(four));
    }
    let end = [(values[SYMBOLS - 1], bits[SYMBOLS - 1]), (0, 7)];
    writer.put(rest.iter().map(|&byte| code(byte)).chain(end));
    writer.stream.extend(libdeflater::adler32(bytes).to_be_bytes());
    writer.stream
}

fn join(first: Bits, second: Bits) -> Bits {
    (first.0 | second.0 << first.1, first.1 + second.1)
}

fn header(lengths: &[u8; SYMBOLS]) -> impl Iterator<Item = Bits> {
    let zlib = (0x0178, 16);
    let (last_block, own_codes) = ((1, 1), (2, 2));
    // 257 literal codes, 2 distance codes (unused, but decoders want a full set), 19 length codes.
    let counts = [(0, 5), (1, 5), (15, 4)];
    // Each length from 0 to 15 is its own four-bit code.
    let length_codes = LENGTH_ORDER.map(|length| (if length < 16 { 4 } else { 0 }, 3));
    let lengths = lengths.iter().chain(&[1, 1]).map(|&length| reversed(length.into(), 4));
    [zlib, last_block, own_codes].into_iter().chain(counts).chain(length_codes).chain(lengths)
}

/// A code length for every symbol, seen in the sample or not.
fn code_lengths(bytes: &[u8]) -> [u8; SYMBOLS] {
    let mut counts = [1; SYMBOLS];
    bytes.iter().step_by(SAMPLE_STEP).for_each(|&byte| counts[usize::from(byte)] += 1);
    loop {
        let depths = tree_depths(&counts);
        if depths.iter().all(|&depth| depth <= MAX_CODE_BITS) {
            return depths;
        }
        // Evener counts make a shallower tree.
        counts = counts.map(|count| count / 4 + 1);
    }
}

/// The depth of each symbol in Huffman's tree.
fn tree_depths(counts: &[usize; SYMBOLS]) -> [u8; SYMBOLS] {
    let mut roots: BinaryHeap<_> = counts.iter().copied().zip(0..).map(Reverse).collect();
    let mut parents = [None; 2 * SYMBOLS];
    let mut next = SYMBOLS;
    while let (Some(Reverse((a, left))), Some(Reverse((b, right)))) = (roots.pop(), roots.pop()) {
        (parents[left], parents[right]) = (Some(next), Some(next));
        roots.push(Reverse((a + b, next)));
        next += 1;
    }
    let ancestors = |symbol: usize| std::iter::successors(parents[symbol], |&node| parents[node]);
    std::array::from_fn(|symbol| ancestors(symbol).count() as u8)
}

/// The codes that deflate implies by their lengths: shorter first, then in order of symbol.
fn canonical_codes(lengths: &[u8; SYMBOLS]) -> [Bits; SYMBOLS] {
    let mut codes = [(0, 0); SYMBOLS];
    let mut code = 0;
    for length in 1..=MAX_CODE_BITS {
        for symbol in (0..SYMBOLS).filter(|&symbol| lengths[symbol] == length) {
            codes[symbol] = reversed(code, length.into());
            code += 1;
        }
        code *= 2;
    }
    codes
}

/// Deflate stores a Huffman code highest bit first.
fn reversed(code: u32, length: u32) -> Bits {
    ((code.reverse_bits() >> (32 - length)).into(), length)
}

struct BitWriter {
    stream: Vec<u8>,
    /// Less than a byte.
    waiting: Bits,
}

impl BitWriter {
    /// Appends at most [`BATCH`] pieces of at most 56 bits. Each stores eight bytes, so that there
    /// is no branch to miss, in a buffer whose bounds need no check.
    #[inline]
    fn put(&mut self, pieces: impl Iterator<Item = Bits>) {
        let (mut buffer, mut len, mut waiting) = ([0; 8 * BATCH + 8], 0, self.waiting);
        for piece in pieces {
            let (value, bits) = join(waiting, piece);
            buffer[len % (8 * BATCH)..][..8].copy_from_slice(&value.to_le_bytes());
            len += bits as usize / 8;
            waiting = (value >> (bits & !7), bits % 8);
        }
        self.stream.extend_from_slice(&buffer[..len]);
        self.waiting = waiting;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn round_trip(bytes: &[u8]) -> Vec<u8> {
        let mut inflated = vec![0; bytes.len()];
        let mut inflater = libdeflater::Decompressor::new();
        assert_eq!(inflater.zlib_decompress(&super::zlib(bytes), &mut inflated), Ok(bytes.len()));
        inflated
    }

    proptest! {
        #[test]
        fn any_bytes_inflate_to_themselves(bytes in prop::collection::vec(any::<u8>(), 0..2000)) {
            prop_assert_eq!(round_trip(&bytes), bytes);
        }
    }

    #[test]
    fn bytes_that_the_sample_misses_still_fit() {
        // The sample sees counts that halve from symbol to symbol, which makes the deepest tree.
        let byte = |at: usize| match at % super::SAMPLE_STEP {
            0 => at.trailing_zeros() as u8,
            _ => 255 - (at % 100) as u8,
        };
        let bytes: Vec<u8> = (0..900_000).map(byte).collect();
        assert!(round_trip(&bytes) == bytes);
    }
}
