//! From an input to the whole cleaned history, back through the bundle that a session opened with.
//! A second pass therefore starts from source, never from a summary.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use super::remains::Remains;
use super::subagents::Subagents;
use super::{gather, join, parts};
use crate::clean::Cleaner;
use crate::conversation::Conversation;
use crate::error::Result;
use crate::formats;
use crate::transcript::Format;
use crate::turn::TurnRange;

/// Where a history comes from.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A transcript file, or a bundle to render afresh.
    Path(&'a Path),
    /// The content of a transcript file.
    Bytes(&'a [u8]),
}

/// A [`Conversation`] that was read from a file, with the subagents that a render would store.
#[derive(Debug)]
pub struct Loaded {
    pub(crate) conversation: Conversation,
    pub(super) subagents: Subagents,
}

impl Deref for Loaded {
    type Target = Conversation;

    fn deref(&self) -> &Conversation {
        &self.conversation
    }
}

impl AsRef<Conversation> for Loaded {
    fn as_ref(&self) -> &Conversation {
        self
    }
}

impl DerefMut for Loaded {
    fn deref_mut(&mut self) -> &mut Conversation {
        &mut self.conversation
    }
}

impl Loaded {
    /// Goes on from the handoff in `bundle`, with its pins and a person's edits, if that is this
    /// session's own bundle. It says whether it is.
    #[cfg(feature = "cli")]
    pub(crate) fn take_handoff_of(&mut self, bundle: &Path) -> Result<bool> {
        let old = parts::is_bundle(bundle).then(|| Remains::open(bundle)).transpose()?;
        let own = old.filter(|old| super::owner::ensure_own(old, self).is_ok());
        let Some(handoff) = own.map(|old| old.handoff()).transpose()?.flatten() else {
            return Ok(false);
        };
        self.earlier = Some(handoff);
        Ok(true)
    }
}

/// Reads and cleans a history.
pub fn load(input: Input, format: Option<Format>) -> Result<Loaded> {
    load_beside(input, format, None)
}

/// The same; `own` is the session's own bundle, which holds the old turns if their bundle is gone.
pub fn load_beside(input: Input, format: Option<Format>, own: Option<&Path>) -> Result<Loaded> {
    let mut transcript = match input {
        Input::Path(path) if parts::is_bundle(path) => {
            let bundle = Remains::open(path)?;
            let (mut transcript, handoff) = (bundle.transcript(TurnRange::ALL)?, bundle.handoff()?);
            let subagents = Subagents::of(path)?.without_lost(&mut transcript.losses);
            let conversation = Conversation::cleaned(transcript, Cleaner::default(), handoff);
            return Ok(Loaded { conversation, subagents });
        }
        Input::Path(path) => formats::read_file(path, format)?,
        Input::Bytes(bytes) => formats::read(bytes, format)?,
    };
    // Found before cleaning, which may redact a part of a bundle's path.
    let messages = join::messages(&transcript.turns);
    let mut cleaner = Cleaner::default();
    let found = match input {
        Input::Path(path) => formats::subagents::near(path, &transcript),
        Input::Bytes(bytes) => formats::subagents::among(bytes, &transcript),
    };
    let subagents = gather::clean_together(&mut transcript, found, &mut cleaner, own)?;
    let earlier = join::bundles(&mut transcript, messages, &mut cleaner, own);
    Ok(Loaded { conversation: Conversation::cleaned(transcript, cleaner, earlier), subagents })
}
