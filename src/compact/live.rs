//! A conversation that is held in memory: its compactor, which any thread may use and no fault ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use super::body::history_onwards;
use super::compactor::Compactor;
use super::cutter::Saved;
use super::figures::Compacted;
use super::setup::CompactOptions;
use crate::error::{Error, Result};
use crate::message::Lookup;

/// One refusal may be about the request itself; a second makes the frames the suspect.
const MAX_REFUSALS: u32 = 2;

/// Where cuts outlast memory. `()` keeps none.
pub(crate) trait CutKeeper {
    /// One conversation's place there.
    type Shelf;

    fn new_shelf(&self, id: &str) -> Self::Shelf;

    /// Those with this id that no process has open, the last used first.
    fn unclaimed(&self, _id: &str) -> impl Iterator<Item = Self::Shelf> {
        std::iter::empty()
    }

    fn save(_shelf: &Self::Shelf, _kept: KeptCut, _compactor: &Compactor) -> Result<()> {
        Ok(())
    }

    fn load(_shelf: &Self::Shelf) -> Option<KeptCut> {
        None
    }

    /// How the model reads the exact text that is kept there.
    fn lookup(&self, _shelf: &Self::Shelf) -> Option<Lookup> {
        None
    }
}

impl CutKeeper for () {
    type Shelf = ();

    fn new_shelf(&self, _: &str) {}
}

pub(crate) struct KeptCut {
    /// How many requests with frames were refused, and whether the cut was made after that.
    pub refusals: u32,
    pub stopped_drawing: bool,
    pub cut: Saved,
}

pub(crate) struct LiveSession<K: CutKeeper> {
    pub shelf: K::Shelf,
    pub(super) id: String,
    pub(super) agent: blake3::Hash,
    options: CompactOptions,
    state: Mutex<SessionState>,
    replaced: AtomicUsize,
    is_unsaved: AtomicBool,
    /// The provider's count of the last prompt, or 0. A reply never waits for the compactor.
    billed: AtomicU64,
    /// How many requests with frames were refused.
    refusals: AtomicU32,
}

#[derive(Default)]
struct SessionState {
    compactor: Compactor,
    stopped_drawing: bool,
    /// The entries that the cut stands for, as a request that it fitted spelled them.
    opening: Option<Bytes>,
}

impl SessionState {
    fn new(options: &CompactOptions) -> Self {
        Self { compactor: Compactor::new(options.clone()), ..Self::default() }
    }

    /// `body`, which lies in `json`, is the request that the compactor has just rewritten.
    fn note_opening(&mut self, body: &str, json: &Bytes) {
        let opening = self.compactor.cut_bytes().zip(history_onwards(body));
        self.opening =
            opening.and_then(|(end, all)| Some(json.slice_ref(all.as_bytes().get(..end)?)));
    }
}

impl<K: CutKeeper> LiveSession<K> {
    pub(super) fn new(
        id: &str,
        agent: blake3::Hash,
        options: CompactOptions,
        shelf: K::Shelf,
    ) -> Self {
        Self {
            shelf,
            id: id.to_owned(),
            agent,
            state: Mutex::new(SessionState::new(&options)),
            options,
            replaced: AtomicUsize::new(0),
            is_unsaved: AtomicBool::new(false),
            billed: AtomicU64::new(0),
            refusals: AtomicU32::new(0),
        }
    }

    /// Stores the latest cut, and the bundle that its lookups read.
    pub fn save(&self) -> Result<()> {
        let SessionState { compactor, stopped_drawing, .. } = &*lock(&self.state);
        self.is_unsaved.store(false, Relaxed);
        let (refusals, stopped_drawing) = (self.refusals.load(Relaxed), *stopped_drawing);
        let kept = compactor.saved().map(|cut| KeptCut { refusals, stopped_drawing, cut });
        kept.map_or(Ok(()), |kept| K::save(&self.shelf, kept, compactor))
    }

    /// Takes the provider's count of the last turn's prompt.
    pub fn bill(&self, prompt_tokens: u64) {
        self.billed.store(prompt_tokens, Relaxed);
    }

    /// Counts a refusal of a request with frames, and says whether that is the end of drawing.
    pub fn refused(&self) -> bool {
        self.refusals.fetch_add(1, Relaxed) + 1 == MAX_REFUSALS
    }

    /// How many messages its cut stands for: 0 if it has none, and 1 for a loaded one until it is sent.
    pub(super) fn replaced(&self) -> usize {
        self.replaced.load(Relaxed)
    }

    pub(super) fn load(&self) {
        self.restore(&mut lock(&self.state));
    }

    fn restore(&self, state: &mut SessionState) {
        let Some(kept) = K::load(&self.shelf) else { return };
        self.refusals.fetch_max(kept.refusals, Relaxed);
        self.replaced.fetch_max(1, Relaxed);
        state.stopped_drawing = kept.stopped_drawing;
        state.compactor.restore(kept.cut);
    }

    /// Whether the history opens with what the cut stands for. Two sessions may open alike and then
    /// part, and neither may get the other's record or lookups.
    pub(super) fn fits(&self, body: &str, json: &Bytes) -> bool {
        let mut state = lock(&self.state);
        // The same bytes spare the asking.
        let known = state.opening.as_ref().zip(history_onwards(body));
        if known.is_some_and(|(opening, all)| all.as_bytes().starts_with(opening)) {
            return true;
        }
        let fits = state.compactor.preview(body).is_ok_and(|it| it.figures.replaced_messages > 0);
        if fits {
            state.note_opening(body, json);
        }
        fits
    }

    /// The length of its last history, if this request repeats that or is the next.
    pub(super) fn length_continued_by(&self, body: &str) -> Option<usize> {
        lock(&self.state).compactor.length_continued_by(body)
    }

    /// Whether its cut has changed since it was stored.
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved.load(Relaxed)
    }

    /// The request to send, and why compacting failed. Then it is the last good cut and what
    /// followed: the original may no longer fit, and would lose the cache even if it did.
    pub(super) fn compact(
        &self,
        body: &str,
        json: &Bytes,
        is_turn: bool,
    ) -> (Option<Compacted>, Option<Error>) {
        let mut state = lock(&self.state);
        let attempt = guarded(|| match is_turn {
            true => self.take_turn(&mut state, body, json),
            false => state.compactor.preview(body),
        });
        let failure = match attempt {
            Some(Ok(compacted)) => return (Some(compacted), None),
            Some(Err(error)) => error,
            // A panic may have left it half changed.
            None => {
                *state = SessionState::new(&self.options);
                self.restore(&mut state);
                Error::Input("snap failed internally".into())
            }
        };
        (guarded(|| state.compactor.preview(body).ok()).flatten(), Some(failure))
    }

    fn take_turn(&self, state: &mut SessionState, body: &str, json: &Bytes) -> Result<Compacted> {
        if self.refusals.load(Relaxed) >= MAX_REFUSALS && !state.stopped_drawing {
            state.compactor.stop_drawing();
            state.stopped_drawing = true;
            // The count is of a request that the compactor has just forgotten.
            self.billed.store(0, Relaxed);
        }
        match self.billed.swap(0, Relaxed) {
            0 => {}
            tokens => state.compactor.billed(tokens),
        }
        let sent_at = state.compactor.sent_at();
        let compacted = state.compactor.compact(body)?;
        // A rewind moves the place from which thinking is bound to the cut.
        let is_moved = sent_at.zip(state.compactor.sent_at()).is_some_and(|(old, new)| new < old);
        self.is_unsaved.fetch_or(compacted.figures.is_new_cut || is_moved, Relaxed);
        self.replaced.store(compacted.figures.replaced_messages, Relaxed);
        if compacted.figures.is_new_cut {
            state.note_opening(body, json);
        }
        Ok(compacted)
    }
}

/// A fault of ours must not end the user's session.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
