//! A request in; the conversation that it continues, and the body to send for it, out.
//!
//! Subagents, titles and forks share a client's session id, and a resumed session may get a new one.
//! So it is the history that finds a cut, in memory or in the store.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hyper::body::Bytes;

use super::route::{Asked, Purpose, Route};
use super::store::{CutShelf, CutStore};
use crate::api::reply::Reply;
use crate::compact::{CompactOptions, Compacted, Compactor};
use crate::error::Result;
use crate::message::Lookup;
use crate::stats::Effect;
use crate::transcript::json::Json;

/// How many are held in memory, and for how long after their last request. The store has the rest.
const MAX_LIVE: usize = 32;
const MAX_IDLE: Duration = Duration::from_secs(60 * 60);
/// With more than so many that were cut and have just been used, memory counts for more than speed.
const CROWD: usize = 6;
const JUST_NOW: Duration = Duration::from_secs(2 * 60);
/// One refusal may be about the request itself; a second makes the frames the suspect.
const MAX_REFUSALS: u32 = 2;

pub(super) struct Conversations {
    options: CompactOptions,
    program: PathBuf,
    store: CutStore,
    /// Cuts that were never sent are kept out of the store.
    pub is_measuring: bool,
    /// Each with the time of its last request, the latest last.
    live: Mutex<Vec<(Arc<ProxiedSession>, Instant)>>,
}

pub(super) struct ProxiedSession {
    pub name: String,
    id: String,
    agent: blake3::Hash,
    options: CompactOptions,
    state: Mutex<SessionState>,
    has_cut: AtomicBool,
    shelf: CutShelf,
    /// The provider's count of the last prompt, or 0. A reply never waits for the compactor.
    billed: AtomicU64,
    /// How many requests with frames were refused.
    refusals: AtomicU32,
}

#[derive(Default)]
struct SessionState {
    compactor: Compactor,
    stopped_drawing: bool,
    /// The last request that the cut was known to fit, and how many of its bytes it shared with the
    /// one before, if that was known too.
    last: Bytes,
    shared: Option<usize>,
}

/// What became of a request.
pub(super) struct Outgoing {
    /// `None` if the original goes.
    pub body: Option<String>,
    pub conversation: Arc<ProxiedSession>,
    pub effect: Effect,
    is_turn: bool,
}

impl Conversations {
    pub fn new(
        options: CompactOptions,
        program: PathBuf,
        store: CutStore,
        is_measuring: bool,
    ) -> Self {
        Self { options, program, store, is_measuring, live: Mutex::default() }
    }

    /// `None` if the request is no conversation's, and so goes as it is.
    pub fn prepare(&self, asked: &Asked, json: &Bytes) -> Option<Outgoing> {
        let whole = str::from_utf8(json).ok()?;
        let (body, model) = match asked.wrapper {
            Some(field) => {
                let fields = Json::parse(whole).ok()?.object();
                (fields.get(field).raw(), Some(fields.word("model")))
            }
            None => (whole, asked.model.as_deref()),
        };
        let conversation = guarded(|| self.find(asked, model, body, json))??;
        let is_turn = asked.purpose == Purpose::Turn;
        let (compacted, failed) = conversation.compact(body, json, is_turn);
        let effect = compacted.as_ref().map(|it| Effect::of(&it.figures)).unwrap_or_default();
        let changed = compacted.filter(|it| it.figures.unchanged.is_none()).map(|it| it.request);
        let body = changed.map(|changed| match asked.wrapper {
            Some(_) => whole.replacen(body, &changed, 1),
            None => changed,
        });
        Some(Outgoing {
            body,
            conversation,
            effect: Effect { failed: failed || effect.failed, ..effect },
            is_turn,
        })
    }

    /// Lets go of what has been idle, in memory and in the store.
    pub fn tidy(&self) {
        lock(&self.live)
            .retain(|(it, used)| Arc::strong_count(it) > 1 || used.elapsed() < MAX_IDLE);
        self.store.prune();
        // By itself the allocator gives memory back only while it is being asked for more.
        mimalloc::collect(true);
    }

    fn find(
        &self,
        asked: &Asked,
        model: Option<&str>,
        body: &str,
        json: &Bytes,
    ) -> Option<Arc<ProxiedSession>> {
        // A model that the body does not name is fixed when a compactor is made.
        let opening = Compactor::conversation_id(body, asked.api)?;
        let id = blake3::hash(
            [&opening, &asked.route.name(), model.unwrap_or_default()].join(" ").as_bytes(),
        )
        .to_hex();
        let id = &id[..12];
        let live = lock(&self.live);
        let alike = live.iter().rev().filter(|(it, _)| it.id == id);
        let alike: Vec<_> = alike.map(|(it, _)| it.clone()).collect();
        drop(live);

        let open = |shelf| self.open(asked, model, id, shelf);
        let fits = |it: &Arc<ProxiedSession>| it.has_cut.load(Relaxed) && it.fits(body, json);
        let stored = || {
            let shelves = self.store.unclaimed(id).filter(|_| !self.is_measuring);
            shelves.map(open).inspect(|it| it.restore(&mut lock(&it.state))).find(fits)
        };
        let is_uncut =
            |it: &&Arc<ProxiedSession>| !it.has_cut.load(Relaxed) && it.agent == asked.agent;
        let new = || (asked.purpose == Purpose::Turn).then(|| open(self.store.new_shelf(id)));
        let cut = alike.iter().find(|it| fits(it));
        let live = cut.or_else(|| alike.iter().find(is_uncut)).cloned();
        let found = live.or_else(stored).or_else(new)?;
        self.keep(&found);
        Some(found)
    }

    fn open(
        &self,
        asked: &Asked,
        model: Option<&str>,
        id: &str,
        shelf: CutShelf,
    ) -> Arc<ProxiedSession> {
        let mut options = self.options.clone();
        // ChatGPT's backend refuses cache breakpoints.
        options.unmarked |= asked.route == Route::ChatGpt;
        options.api = Some(asked.api);
        options.render.model = options.render.model.or(model.map(str::to_owned));
        let (program, bundle) = (self.program.clone(), shelf.bundle());
        options.lookup = Some(Lookup::Command { program, bundle });
        let compactor = Compactor::new(options.clone());
        Arc::new(ProxiedSession {
            name: shelf.name(),
            id: id.to_owned(),
            agent: asked.agent,
            state: Mutex::new(SessionState { compactor, ..SessionState::default() }),
            has_cut: AtomicBool::new(false),
            options,
            shelf,
            billed: AtomicU64::new(0),
            refusals: AtomicU32::new(0),
        })
    }

    fn keep(&self, conversation: &Arc<ProxiedSession>) {
        let mut live = lock(&self.live);
        live.retain(|(it, _)| !Arc::ptr_eq(it, conversation));
        live.push((conversation.clone(), Instant::now()));
        if live.len() > MAX_LIVE {
            // Titles and other single requests are many, and should not push out a session.
            let idle = live.iter().enumerate().filter(|(_, (it, _))| Arc::strong_count(it) == 1);
            let least = idle.min_by_key(|(_, (it, _))| it.has_cut.load(Relaxed)).map(|(at, _)| at);
            least.map(|at| live.remove(at));
        }
        let busy =
            live.iter().filter(|(it, used)| it.has_cut.load(Relaxed) && used.elapsed() < JUST_NOW);
        // Freed memory that the allocator keeps, by default for a second, spares page faults but adds half.
        let kept_ms = if busy.count() > CROWD { 0 } else { 1_000 };
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, kept_ms);
    }
}

impl ProxiedSession {
    /// Stores the latest cut, and the bundle that its lookups read.
    pub fn save(&self) -> Result<()> {
        let state = lock(&self.state);
        self.shelf.save(&state.compactor, self.refusals.load(Relaxed), state.stopped_drawing)
    }

    fn restore(&self, state: &mut SessionState) {
        let Some(stored) = self.shelf.load() else { return };
        self.refusals.fetch_max(stored.refusals, Relaxed);
        self.has_cut.store(true, Relaxed);
        state.stopped_drawing = stored.stopped_drawing;
        state.compactor.restore(stored.cut);
    }

    /// Whether the history opens with what the cut stands for. Two sessions may open alike and then
    /// part, and neither may get the other's record or lookups.
    fn fits(&self, body: &str, json: &Bytes) -> bool {
        let mut state = lock(&self.state);
        let shared = common_length(&state.last, json);
        // A history that grows shares ever more with the request before, which spares the asking.
        let fits = state.shared.is_some_and(|before| before > 0 && shared >= before)
            || state.compactor.preview(body).is_ok_and(|it| it.figures.replaced_messages > 0);
        if fits {
            state.shared = (!state.last.is_empty()).then_some(shared);
            state.last = json.clone();
        }
        fits
    }

    /// The request to send, and whether compacting failed. Then it is the last good cut and what
    /// followed: the original may no longer fit, and would lose the cache even if it did.
    fn compact(&self, body: &str, json: &Bytes, is_turn: bool) -> (Option<Compacted>, bool) {
        let mut state = lock(&self.state);
        let attempt = guarded(|| match is_turn {
            true => self.take_turn(&mut state, body, json),
            false => state.compactor.preview(body),
        });
        match attempt {
            Some(Ok(compacted)) => return (Some(compacted), false),
            Some(Err(_)) => {}
            // A panic may have left it half changed.
            None => {
                *state = SessionState {
                    compactor: Compactor::new(self.options.clone()),
                    ..SessionState::default()
                };
                self.restore(&mut state);
            }
        }
        (guarded(|| state.compactor.preview(body).ok()).flatten(), true)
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
        let compacted = state.compactor.compact(body)?;
        self.has_cut.store(compacted.figures.replaced_messages > 0, Relaxed);
        if compacted.figures.is_new_cut {
            (state.last, state.shared) = (json.clone(), None);
        }
        Ok(compacted)
    }
}

impl Outgoing {
    /// Takes in the reply, and says whether that is the end of drawing for this conversation.
    pub fn hear(&self, reply: &Reply) -> bool {
        let ProxiedSession { billed, refusals, .. } = &*self.conversation;
        if let Some(usage) = reply.usage.filter(|_| self.is_turn) {
            billed.store(usage.prompt(), Relaxed);
        }
        let is_suspect = reply.is_refusal && self.effect.frames > 0;
        is_suspect && refusals.fetch_add(1, Relaxed) + 1 == MAX_REFUSALS
    }
}

/// How far two bodies agree, rounded down to a block.
fn common_length(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 256;
    a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK
}

/// A fault of ours must not end the user's session.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
