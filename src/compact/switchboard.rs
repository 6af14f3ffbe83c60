//! A request in; the conversation that it continues, and the body to send for it, out.
//!
//! Subagents, titles and forks share a client's session id, a resumed session may get a new one, and
//! an SDK sends none. So it is the history that finds a cut, in memory or where cuts are kept.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::compactor::Compactor;
use super::figures::Figures;
use super::live::{CutKeeper, LiveSession, guarded, lock};
use super::setup::CompactOptions;
use crate::api::{Endpoint, Purpose};
use crate::error::Error;
use crate::transcript::json::Json;

/// How long a conversation is held in memory after its last request.
const MAX_IDLE: Duration = Duration::from_secs(60 * 60);
/// How many are held unless another number is asked for.
pub const MAX_CONVERSATIONS: usize = 32;

pub(crate) struct Switchboard<K: CutKeeper> {
    pub keeper: K,
    options: CompactOptions,
    capacity: usize,
    /// Each with the time of its last request, the latest last.
    live: Mutex<Vec<(Arc<LiveSession<K>>, Instant)>>,
}

/// What is known of a request beside its body.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub endpoint: &'a Endpoint,
    /// Requests in different scopes never share a cut.
    pub scope: &'a str,
    /// The client's names for its session and agent, as far as it gives them.
    pub agent: blake3::Hash,
    /// Whether its route refuses cache marks.
    pub is_unmarked: bool,
}

/// What became of a request.
pub(crate) struct Switched<K: CutKeeper> {
    /// `None` if the original goes.
    pub body: Option<String>,
    pub conversation: Arc<LiveSession<K>>,
    pub figures: Option<Figures>,
    /// Why compacting failed. The last good cut goes all the same, if there is one.
    pub failure: Option<Error>,
}

impl<K: CutKeeper> Switchboard<K> {
    pub fn new(options: CompactOptions, capacity: usize, keeper: K) -> Self {
        Self { keeper, options, capacity, live: Mutex::default() }
    }

    /// `None` if the request is no conversation's, and so goes as it is.
    pub fn prepare(&self, caller: Caller, json: &Bytes) -> Option<Switched<K>> {
        let (whole, endpoint) = (str::from_utf8(json).ok()?, caller.endpoint);
        let (body, model) = match endpoint.wrapper {
            Some(field) => {
                let fields = Json::parse(whole).ok()?.object();
                // A count names its model only inside.
                let inner = || fields.get(field).get("model").word().trim_start_matches("models/");
                let model = Some(fields.word("model")).filter(|it| !it.is_empty());
                (fields.get(field).raw(), Some(model.unwrap_or_else(inner)))
            }
            None => (whole, endpoint.model.as_deref()),
        };
        let conversation = guarded(|| self.find(caller, model, body, json))??;
        let (compacted, failure) =
            conversation.compact(body, json, endpoint.purpose == Purpose::Turn);
        let (request, figures) = compacted.map(|it| (it.request, it.figures)).unzip();
        let changed = request.filter(|_| figures.as_ref().is_some_and(|it| it.unchanged.is_none()));
        let body = changed.map(|changed| match endpoint.wrapper {
            Some(_) => whole.replacen(body, &changed, 1),
            None => changed,
        });
        Some(Switched { body, conversation, figures, failure })
    }

    /// Lets go of what has been idle.
    pub fn tidy(&self) {
        lock(&self.live)
            .retain(|(it, used)| Arc::strong_count(it) > 1 || used.elapsed() < MAX_IDLE);
    }

    /// How many conversations that were cut have had a request within this time.
    pub fn busy(&self, within: Duration) -> usize {
        let live = lock(&self.live);
        live.iter().filter(|(it, used)| it.replaced() > 0 && used.elapsed() < within).count()
    }

    fn find(
        &self,
        caller: Caller,
        model: Option<&str>,
        body: &str,
        json: &Bytes,
    ) -> Option<Arc<LiveSession<K>>> {
        let Caller { endpoint, scope, agent, is_unmarked } = caller;
        // A model that the body does not name is fixed when a compactor is made.
        let opening = Compactor::conversation_id(body, endpoint.api)?;
        let id = [&opening, scope, model.unwrap_or_default()].join(" ");
        let id = &blake3::hash(id.as_bytes()).to_hex()[..12];
        let live = lock(&self.live);
        let alike = live.iter().rev().filter(|(it, _)| it.id == id);
        let mut alike: Vec<_> = alike.map(|(it, _)| it.clone()).collect();
        drop(live);
        // A cut from before two conversations parted fits both, so each one's own later cut goes first.
        alike.sort_by_cached_key(|it| Reverse(it.replaced()));

        let open = |shelf| {
            let mut options = self.options.clone();
            options.unmarked |= is_unmarked;
            options.api = Some(endpoint.api);
            options.render.model = options.render.model.or(model.map(str::to_owned));
            options.lookup = self.keeper.lookup(&shelf).or(options.lookup);
            Arc::new(LiveSession::<K>::new(id, agent, options, shelf))
        };
        let fits = |it: &Arc<LiveSession<K>>| it.replaced() > 0 && it.fits(body, json);
        let stored = || self.keeper.unclaimed(id).map(open).inspect(|it| it.load()).find(fits);
        // Two may open alike, and what one of them was sent says nothing of the other.
        let uncut = || {
            let own = alike.iter().filter(|it| it.replaced() == 0 && it.agent == agent);
            let continued = own.rev().filter_map(|it| Some((it.length_continued_by(body)?, it)));
            continued.max_by_key(|(length, _)| *length).map(|(_, it)| it)
        };
        let known = alike.iter().find(|it| fits(it)).or_else(uncut).cloned().or_else(stored);
        let is_kept = known.is_some() || endpoint.purpose == Purpose::Turn;
        let found = known.unwrap_or_else(|| open(self.keeper.new_shelf(id)));
        if is_kept {
            self.keep(&found);
        }
        Some(found)
    }

    fn keep(&self, conversation: &Arc<LiveSession<K>>) {
        let mut live = lock(&self.live);
        live.retain(|(it, _)| !Arc::ptr_eq(it, conversation));
        live.push((conversation.clone(), Instant::now()));
        if live.len() > self.capacity {
            // Titles and other single requests are many, and should not push out a session.
            let idle = live.iter().enumerate().filter(|(_, (it, _))| Arc::strong_count(it) == 1);
            let least = idle.min_by_key(|(_, (it, _))| it.replaced() > 0).map(|(at, _)| at);
            least.map(|at| live.remove(at));
        }
    }
}
