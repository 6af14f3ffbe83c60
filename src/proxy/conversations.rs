//! The library's matching of requests to conversations, with the proxy's store behind it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Bytes;

use super::route::{Asked, Route};
use super::store::{CutShelf, CutStore};
use crate::api::Purpose;
use crate::api::reply::Reply;
use crate::compact::live::{CutKeeper, KeptCut, LiveSession};
use crate::compact::switchboard::{Caller, Switchboard, Switched};
use crate::compact::{CompactOptions, Compactor, MAX_CONVERSATIONS};
use crate::error::Result;
use crate::message::Lookup;
use crate::stats::Effect;

/// With more than so many that were cut and have just been used, memory counts for more than speed.
const CROWD: usize = 6;
const JUST_NOW: Duration = Duration::from_secs(2 * 60);

pub(super) struct Conversations(Switchboard<ProxyKeeper>);

pub(super) struct ProxyKeeper {
    program: PathBuf,
    store: CutStore,
    /// Cuts that were never sent are kept out of the store.
    is_measuring: bool,
}

/// What became of a request.
pub(super) struct Outgoing {
    /// `None` if the original goes.
    pub body: Option<String>,
    pub conversation: Arc<LiveSession<ProxyKeeper>>,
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
        let keeper = ProxyKeeper { program, store, is_measuring };
        Self(Switchboard::new(options, MAX_CONVERSATIONS, keeper))
    }

    pub fn is_measuring(&self) -> bool {
        self.0.keeper.is_measuring
    }

    /// `None` if the request is no conversation's, and so goes as it is.
    pub fn prepare(&self, asked: &Asked, json: &Bytes) -> Option<Outgoing> {
        // Freed memory that the allocator keeps, by default for a second, spares page faults but adds half.
        let kept_ms = if self.0.busy(JUST_NOW) > CROWD { 0 } else { 1_000 };
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, kept_ms);
        let Asked { endpoint, route, agent } = asked;
        // ChatGPT's backend refuses cache breakpoints.
        let is_unmarked = *route == Route::ChatGpt;
        let caller = Caller { endpoint, scope: &route.name(), agent: *agent, is_unmarked };
        let Switched { body, conversation, figures, failure } = self.0.prepare(caller, json)?;
        let mut effect = figures.as_ref().map(Effect::of).unwrap_or_default();
        effect.failed |= failure.is_some();
        Some(Outgoing { body, conversation, effect, is_turn: endpoint.purpose == Purpose::Turn })
    }

    /// Lets go of what has been idle, in memory and in the store.
    pub fn tidy(&self) {
        self.0.tidy();
        self.0.keeper.store.prune();
        // By itself the allocator gives memory back only while it is being asked for more.
        mimalloc::collect(true);
    }
}

impl CutKeeper for ProxyKeeper {
    type Shelf = CutShelf;

    fn new_shelf(&self, id: &str) -> CutShelf {
        self.store.new_shelf(id)
    }

    fn unclaimed(&self, id: &str) -> impl Iterator<Item = CutShelf> {
        self.store.unclaimed(id).filter(|_| !self.is_measuring)
    }

    fn save(shelf: &CutShelf, kept: KeptCut, compactor: &Compactor) -> Result<()> {
        shelf.save(kept, compactor)
    }

    fn load(shelf: &CutShelf) -> Option<KeptCut> {
        shelf.load()
    }

    fn lookup(&self, shelf: &CutShelf) -> Option<Lookup> {
        Some(Lookup::Command { program: self.program.clone(), bundle: shelf.bundle() })
    }
}

impl Outgoing {
    /// Takes in the reply, and says whether that is the end of drawing for this conversation.
    pub fn hear(&self, reply: &Reply) -> bool {
        if let Some(usage) = reply.usage.filter(|_| self.is_turn) {
            self.conversation.bill(usage.prompt());
        }
        reply.is_refusal && self.effect.frames > 0 && self.conversation.refused()
    }
}
