//! Folded turns in, PNG frames out.
//!
//! `galley` turns spans into glyphs, `layout` breaks them into pages, `raster` draws a page and
//! `encode` makes its PNG. Pages are independent, so callers may draw them in parallel.

mod ahead;
mod emoji;
mod encode;
mod font;
mod galley;
mod huffman;
mod layout;
mod page;
mod raster;
#[cfg(feature = "internals")]
mod reference;
mod shrink;
mod width;

use crate::model::{Profile, Size};
pub use ahead::{Drawing, Easel};
pub use layout::{Layout, layout};
pub use page::{Page, Rect};
pub use shrink::shrunk;
#[cfg(feature = "internals")]
pub use {raster::Bitmap, reference::reference_bitmap};

/// How a reader tells our signs from the transcript's own characters, for the guide.
pub fn legend(profile: Profile) -> String {
    let widths = match profile {
        Profile::Classic => "",
        _ => " The width of letters means nothing.",
    };
    format!(
        "Rows run on: only a solid bar ▮ ends a line, and two in a row enclose a blank line. Badges \
         are white on black. Marks are underlined and are not part of the text: 4· is four spaces \
         (the indent, at a line's start), → a tab, 2→ two tabs, U+200B or :name: a character that \
         is not drawn, and cont. follows the badge of a turn that began in the frame before.{widths}"
    )
}
