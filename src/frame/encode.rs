//! A bitmap in, a palette PNG out, never over [`MAX_BYTES`].
//!
//! Ordinary text fits with the fastest coder. A heavier frame is compressed harder, and only one as
//! dense as random characters gives up greys.

use libdeflater::{CompressionLvl, Compressor};
use png::{BitDepth, ColorType, chunk};

use super::raster::Bitmap;
use super::{Size, huffman};

/// Some clients recompress or shrink an image that is larger.
const MAX_BYTES: usize = 500_000;

/// More than the signature, the header, the palette and the frame of each chunk take.
const OVERHEAD_BYTES: usize = 100;

const FOUR_GREYS: [u8; 4] = [255, 170, 85, 0];
const THREE_GREYS: [u8; 4] = [255, 128, 128, 0];
const BLACK_AND_WHITE: [u8; 2] = [255, 0];

impl Bitmap {
    pub(super) fn png(&self) -> Vec<u8> {
        if !self.one_bit {
            if let Some(data) = within_limit(&self.scanlines) {
                return wrap(self.size, BitDepth::Two, &FOUR_GREYS, &data);
            }
            if let Some(data) = within_limit(&three_grey_scanlines(self)) {
                return wrap(self.size, BitDepth::Two, &THREE_GREYS, &data);
            }
        }
        // At one bit a pixel, the largest frame is under the limit even when nothing compresses.
        wrap(self.size, BitDepth::One, &BLACK_AND_WHITE, &deflate(&one_bit_scanlines(self), 1))
    }
}

fn within_limit(scanlines: &[u8]) -> Option<Vec<u8>> {
    let coders =
        [huffman::zlib, |bytes: &[u8]| deflate(bytes, 1), |bytes: &[u8]| deflate(bytes, 7)];
    let mut attempts = coders.into_iter().map(|coder| coder(scanlines));
    attempts.find(|data| data.len() + OVERHEAD_BYTES <= MAX_BYTES)
}

fn deflate(bytes: &[u8], level: i32) -> Vec<u8> {
    let mut compressor = Compressor::new(CompressionLvl::new(level).expect("a level up to 12"));
    let mut data = vec![0; compressor.zlib_compress_bound(bytes.len())];
    let len = compressor.zlib_compress(bytes, &mut data).expect("the bound is enough");
    data.truncate(len);
    data
}

/// The scanlines with the two middle greys as one.
fn three_grey_scanlines(bitmap: &Bitmap) -> Vec<u8> {
    let merged = |byte: &u8| {
        let (high, low) = (byte >> 1 & 0x55, byte & 0x55);
        (high & low) << 1 | high | low
    };
    bitmap.scanlines.iter().map(merged).collect()
}

/// The scanlines with the two darker greys as black, eight pixels a byte.
fn one_bit_scanlines(bitmap: &Bitmap) -> Vec<u8> {
    let high_bits = |b: u8| (b >> 4 & 8) | (b >> 3 & 4) | (b >> 2 & 2) | (b >> 1 & 1);
    let mut scanlines = Vec::with_capacity(bitmap.scanlines.len());
    for line in bitmap.scanlines.chunks_exact(bitmap.stride()) {
        let (pairs, odd) = line[1..].as_chunks();
        scanlines.push(0);
        scanlines
            .extend(pairs.iter().map(|&[left, right]| high_bits(left) << 4 | high_bits(right)));
        scanlines.extend(odd.iter().map(|&left| high_bits(left) << 4));
    }
    scanlines
}

/// The PNG file around compressed scanlines.
fn wrap(size: Size, depth: BitDepth, greys: &[u8], data: &[u8]) -> Vec<u8> {
    let mut file = Vec::with_capacity(data.len() + OVERHEAD_BYTES);
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(depth);
    encoder.set_palette(greys.iter().flat_map(|&grey| [grey; 3]).collect::<Vec<_>>());
    let written = encoder.write_header().and_then(|mut png| png.write_chunk(chunk::IDAT, data));
    written.expect("a frame has a valid size, and memory takes any bytes");
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pure_noise_at_the_largest_sizes_is_within_the_limit() {
        for width in [1867, 1932, 1993, 2000] {
            let size = Size { width, height: u32::MAX }.clamped();
            let mut bitmap = Bitmap { size, one_bit: false, scanlines: Vec::new() };
            let stride = bitmap.stride();
            bitmap.scanlines.resize(stride * size.height as usize, 0);
            blake3::Hasher::new().finalize_xof().fill(&mut bitmap.scanlines);
            assert!(bitmap.png().len() <= MAX_BYTES, "{size}");
        }
    }
}
