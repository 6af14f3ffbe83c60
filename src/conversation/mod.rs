//! Turns in, a [`Bundle`] out, again and again as the turns keep coming.
//!
//! Only new turns are cleaned, folded and laid out, and only frames that changed are drawn. The
//! result does not depend on how the turns were divided, or on when a bundle was asked for.

mod carry;
mod draw;
mod options;
mod press;

use std::fmt;
use std::sync::Arc;

use crate::bundle::{Bundle, Frame, Turns};
use crate::clean::Cleaner;
use crate::error::Result;
use crate::frame::{Drawing, Easel};
use crate::handoff::{self, Checked, Handoff, Project};
use crate::transcript::{Format, Transcript};
use crate::turn::{Turn, TurnNo};
pub(crate) use draw::draw_missing;
pub use options::Options;
pub use press::Prepared;
use press::{FEW_TURNS, Press};

/// A history that only grows. It touches no file or network.
///
/// ```
/// use snapctx::{Conversation, Options, Role, Turn};
///
/// let (mut conversation, options) = (Conversation::default(), Options::default());
/// conversation.push(Turn::new(Role::User, "Why do logins fail?"));
/// conversation.push(Turn::call("Bash", [("command", "tail auth.log")]));
/// conversation.push(Turn::result("Bash", Some(2), false, "token expired"));
/// assert_eq!(conversation.bundle(&options)?.manifest.source.turns, 3);
/// # Ok::<(), snapctx::Error>(())
/// ```
pub struct Conversation {
    transcript: Arc<Transcript>,
    cleaner: Cleaner,
    /// The handoff of the bundle that the history came from or opens with.
    pub(crate) earlier: Option<Handoff>,
    press: Option<Press>,
    /// The last bundle. Once turns have been added it serves only for its frames.
    drawn: Option<Bundle>,
    easel: Easel,
}

impl Conversation {
    /// Goes on from a transcript that `cleaner` has cleaned.
    pub(crate) fn cleaned(
        transcript: Transcript,
        cleaner: Cleaner,
        earlier: Option<Handoff>,
    ) -> Self {
        let (transcript, easel) = (Arc::new(transcript), Easel::default());
        Self { transcript, cleaner, earlier, press: None, drawn: None, easel }
    }

    /// The turns so far, with secrets redacted; turn `n` is at index `n - 1`.
    pub fn turns(&self) -> &[Turn] {
        &self.transcript.turns
    }

    pub(crate) fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// The turns as a bundle holds them.
    pub(crate) fn shared_turns(&self) -> Turns {
        Turns::of(Arc::clone(&self.transcript))
    }

    /// Adds a turn.
    pub fn push(&mut self, turn: Turn) {
        self.extend([turn]);
    }

    /// Adds the turns of a further part of the transcript, whose results count their calls from its start.
    pub(crate) fn append(&mut self, mut part: Transcript) {
        let (transcript, calls) =
            (self.unshared(), part.turns.iter_mut().filter_map(Turn::call_turn_mut));
        calls.for_each(|call| *call += transcript.turns.len() as TurnNo);
        transcript.losses.merge(&part.losses);
        part.attachments
            .retain(|new| transcript.attachments.iter().all(|old| old.file != new.file));
        transcript.attachments.append(&mut part.attachments);
        self.extend(part.turns);
    }

    /// Renders the history as it now stands.
    pub fn bundle(&mut self, options: &Options) -> Result<&Bundle> {
        let reader = options.reader(&self.transcript)?;
        let press = match self.press.take().filter(|press| *press.reader() == reader) {
            Some(press) => self.press.insert(press),
            None => self.press.insert(Press::new(reader, &self.transcript)?),
        };
        let drawing = if self.drawn.is_none() { Drawing::Ahead } else { Drawing::OnRequest };
        let Prepared { mut manifest, pages, handoff, wording } =
            press.prepare(&self.transcript, options, self.earlier.as_ref(), None, drawing)?;

        let added =
            manifest.source.turns - self.drawn.as_ref().map_or(0, |old| old.manifest.source.turns);
        let old = self.drawn.take().map(|old| (old.manifest.frames, old.frames, old.attachments));
        let (described, mut frames, mut attachments) = old.unwrap_or_default();
        frames.resize(pages.len(), Vec::new());
        let kept = |index: usize, frame: &Frame| {
            described.get(index).filter(|old| old.digest == frame.digest).map(|old| old.bytes)
        };
        // Its pixels are worth their memory only where the history grows by little at a time.
        let easel = (!described.is_empty() && added <= FEW_TURNS).then_some(&mut self.easel);
        let drawn = draw_missing(&mut manifest.frames, &pages, easel, kept, |at, png| (at, png));
        for (index, png) in drawn {
            frames[index] = png;
        }
        attachments.extend_from_slice(&self.transcript.attachments[attachments.len()..]);
        let turns = self.shared_turns();
        Ok(self.drawn.insert(Bundle { manifest, turns, frames, handoff, attachments, wording }))
    }

    /// The same, as the last thing done with this conversation.
    pub fn into_bundle(mut self, options: &Options) -> Result<Bundle> {
        self.bundle(options)?;
        Ok(self.drawn.expect("the bundle has just been made"))
    }

    /// The last bundle, unless turns have been added since.
    pub(crate) fn last_bundle(&self) -> Option<&Bundle> {
        self.drawn.as_ref().filter(|bundle| bundle.turns.len() == self.turns().len())
    }

    /// Holds a handoff against the turns, as `snap check` does, but not against a working tree.
    pub fn check(&self, handoff: &Handoff) -> Checked {
        handoff::check(handoff, &self.transcript, None)
    }

    /// Decides a render and draws nothing. `earlier` stands in for the handoff that was inherited.
    pub(crate) fn prepare(
        &self,
        options: &Options,
        earlier: Option<&Handoff>,
        project: Option<&Project>,
    ) -> Result<Prepared> {
        self.prepare_with(options, earlier, project, Drawing::OnRequest)
    }

    /// The same, for a caller that may go on to draw every page. It does best to start at the last.
    pub(crate) fn prepare_with(
        &self,
        options: &Options,
        earlier: Option<&Handoff>,
        project: Option<&Project>,
        drawing: Drawing,
    ) -> Result<Prepared> {
        let mut press = Press::new(options.reader(&self.transcript)?, &self.transcript)?;
        press.prepare(
            &self.transcript,
            options,
            earlier.or(self.earlier.as_ref()),
            project,
            drawing,
        )
    }

    /// The transcript to add to. It is copied only if the caller has kept a copy of a bundle.
    fn unshared(&mut self) -> &mut Transcript {
        self.drawn.iter_mut().for_each(|bundle| bundle.turns = Turns::default());
        Arc::make_mut(&mut self.transcript)
    }
}

impl Extend<Turn> for Conversation {
    fn extend<I: IntoIterator<Item = Turn>>(&mut self, turns: I) {
        let mut turns = turns.into_iter().peekable();
        if turns.peek().is_none() {
            return;
        }
        let mut cleaner = std::mem::take(&mut self.cleaner);
        let Transcript { turns: all, losses, .. } = self.unshared();
        let known = all.len();
        for turn in turns {
            all.push(turn.following(all.len()));
        }
        // A secret that has only now come to light changes turns that were already folded.
        if cleaner.add(all, known, losses).is_some() {
            self.press = None;
        }
        self.cleaner = cleaner;
    }
}

impl AsRef<Self> for Conversation {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Default for Conversation {
    fn default() -> Self {
        Self::cleaned(Transcript::new(Format::Text, Vec::new()), Cleaner::default(), None)
    }
}

impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Conversation({} turns)", self.turns().len())
    }
}
