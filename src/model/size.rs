//! The size of an image, and the limits on the size of a frame.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Below this a row holds only a few words; clients shrink images whose edge is above it.
const EDGE_PX: RangeInclusive<u32> = 224..=2000;

/// The largest image that any known model takes unresampled.
const MAX_AREA_PX: u32 = 1932 * 1932;

/// A width and a height in pixels, written `WxH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// Parses `WxH` as the size of any image. [`FromStr`] also holds it to a frame's limits.
    pub fn of_image(text: &str) -> Result<Self> {
        let edge = |digits: &str| digits.trim().parse().ok().filter(|&px| px > 0);
        let edges = text.split_once(['x', 'X', '×']);
        edges.and_then(|(w, h)| Some(Self { width: edge(w)?, height: edge(h)? })).ok_or_else(|| {
            Error::Options(format!("`{text}` is not a size; write it like 1568x1568"))
        })
    }

    /// This size, if a frame can have it.
    pub fn for_frames(self) -> Result<Self> {
        if self == self.clamped() {
            return Ok(self);
        }
        let (least, most) = EDGE_PX.into_inner();
        Err(Error::Options(format!(
            "a frame cannot be {self}: each edge must be {least} to {most} pixels, \
             and the area at most that of 1932x1932"
        )))
    }

    /// The nearest size that a frame can have.
    pub(crate) fn clamped(self) -> Self {
        let edge = |px: u32| px.clamp(*EDGE_PX.start(), *EDGE_PX.end());
        let width = edge(self.width);
        Self { width, height: edge(self.height).min(MAX_AREA_PX / width) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::of_image(text)?.for_frames()
    }
}

impl TryFrom<String> for Size {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        size.to_string()
    }
}
