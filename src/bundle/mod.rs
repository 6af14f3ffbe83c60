//! A rendered session as a value.

mod manifest;

use std::ops::Deref;
use std::sync::Arc;

use crate::handoff::{self, Handoff};
use crate::message::{Lookup, Message, Wording};
use crate::transcript::{Attachment, Transcript};
use crate::turn::Turn;
pub(crate) use manifest::VERSION;
pub use manifest::{
    Context, Frame, GivenOptions, History, Manifest, ReaderRoom, Source, Tokens, WriterProgress,
};

/// A rendered session, whole and in memory.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// What it holds.
    pub manifest: Manifest,
    /// The cleaned history; turn `n` is at index `n - 1`.
    pub turns: Turns,
    /// The PNG of each of the manifest's frames.
    pub frames: Vec<Vec<u8>>,
    /// The handoff, with any edits.
    pub handoff: Handoff,
    /// The images that the user attached.
    pub attachments: Vec<Attachment>,
    pub(crate) wording: Wording,
}

impl Bundle {
    /// The one user message that carries it.
    pub fn message(&self, lookup: &Lookup) -> Message<'_> {
        let first_turns = self.manifest.frames.iter().map(|frame| frame.turns[0]);
        let frames = first_turns.zip(self.frames.iter().map(Vec::as_slice));
        self.wording.message(frames, &handoff::for_reader(&self.handoff, &self.turns), lookup)
    }
}

/// A bundle's turns, which read as a slice. They are shared, so a copy costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Turns(Option<Arc<Transcript>>);

impl Turns {
    pub(crate) fn of(transcript: Arc<Transcript>) -> Self {
        Self(Some(transcript))
    }
}

impl PartialEq for Turns {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Deref for Turns {
    type Target = [Turn];

    fn deref(&self) -> &[Turn] {
        self.0.as_ref().map_or(&[], |transcript| &transcript.turns)
    }
}

impl<'a> IntoIterator for &'a Turns {
    type Item = &'a Turn;
    type IntoIter = std::slice::Iter<'a, Turn>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
