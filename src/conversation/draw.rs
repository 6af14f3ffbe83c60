//! Drawing the frames that an earlier render does not already have.

use rayon::prelude::*;

use crate::bundle::Frame;
use crate::frame::{Easel, Page};

/// Gives each frame its size in bytes: what `kept` says of one that is there, or else that of a new
/// PNG, which goes to `put` at once. Both are given the frame's index. An `easel` remembers the last frame.
pub(crate) fn draw_missing<T: Send>(
    frames: &mut [Frame],
    pages: &[Page],
    easel: Option<&mut Easel>,
    kept: impl Fn(usize, &Frame) -> Option<u64>,
    put: impl Fn(usize, Vec<u8>) -> T + Sync,
) -> Vec<T> {
    let mut missing = Vec::new();
    for (index, frame) in frames.iter_mut().enumerate() {
        match kept(index, frame) {
            Some(bytes) => frame.bytes = bytes,
            None => missing.push((index, frame)),
        }
    }
    let done = |index, frame: &mut Frame, png: Vec<u8>| {
        frame.bytes = png.len() as u64;
        put(index, png)
    };
    // A turn or two change the last frame, and perhaps start another.
    match easel.filter(|_| missing.len() <= 2) {
        Some(easel) => {
            missing.into_iter().map(|(at, it)| done(at, it, easel.png(&pages[at]))).collect()
        }
        None => {
            let missing = missing.into_par_iter().rev().with_max_len(1);
            missing.map(|(at, it)| done(at, it, pages[at].png())).collect()
        }
    }
}
