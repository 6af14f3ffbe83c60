//! The thread that does what no request should wait for: records, measuring and pruning.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use hyper::body::Bytes;

use super::conversations::{Conversations, Outgoing};
use super::route::Asked;
use crate::error::Result;
use crate::settings::Settings;
use crate::stats::{self, Exchange, RunLog, Tally};
use crate::transcript::json::Json;

const TIDY_EVERY: Duration = Duration::from_secs(10 * 60);
/// Each holds its request's body, so clients wait rather than get further ahead.
const MOST_WAITING: usize = 8;
const NO_TRAFFIC: &str = "no traffic seen: no request to a model came through the proxy. \
    A client on Bedrock, Vertex or Foundry, or with a base URL in its own settings, goes around it";

/// A request whose reply has ended.
pub(super) struct Answered {
    pub asked: Asked,
    /// The body as the client sent it, decoded.
    pub json: Bytes,
    pub prepared: Option<Outgoing>,
    pub exchange: Exchange,
}

enum AccountsJob {
    Enter(Box<Answered>),
    Report(String),
    Close(Sender<String>),
}

pub(super) struct Accounts {
    name: String,
    jobs: SyncSender<AccountsJob>,
}

struct Books {
    log: RunLog,
    tally: Tally,
    conversations: Arc<Conversations>,
    faults: BTreeSet<String>,
}

impl Accounts {
    pub fn open(settings: Settings, conversations: Arc<Conversations>) -> Result<Self> {
        let log = RunLog::new()?;
        let name = log.name.clone();
        let tally = Tally::new(settings);
        let mut books = Books { log, tally, conversations, faults: BTreeSet::new() };
        let (jobs, queue) = mpsc::sync_channel(MOST_WAITING);
        let work = move || {
            let mut tidy_at = Instant::now();
            loop {
                if Instant::now() >= tidy_at {
                    stats::prune();
                    books.conversations.tidy();
                    tidy_at = Instant::now() + TIDY_EVERY;
                }
                match queue.recv_timeout(TIDY_EVERY) {
                    Ok(AccountsJob::Enter(answered)) => books.enter(*answered),
                    Ok(AccountsJob::Report(fault)) => _ = books.faults.insert(fault),
                    Ok(AccountsJob::Close(to)) => _ = to.send(books.closing_line()),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        std::thread::spawn(work);
        Ok(Self { name, jobs })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn enter(&self, answered: Answered) {
        _ = self.jobs.send(AccountsJob::Enter(answered.into()));
    }

    /// Keeps a failure for the closing line. The session goes on.
    pub fn report(&self, outcome: Result<()>) {
        if let Err(fault) = outcome {
            _ = self.jobs.send(AccountsJob::Report(fault.to_string()));
        }
    }

    pub fn closing_line(&self) -> String {
        let (to, line) = mpsc::channel();
        _ = self.jobs.send(AccountsJob::Close(to));
        format!("snap: {}", line.recv().unwrap_or_else(|_| "the accounts were lost".into()))
    }
}

impl Books {
    fn enter(&mut self, Answered { asked, json, mut prepared, mut exchange }: Answered) {
        exchange.measuring = self.conversations.is_measuring();
        if exchange.measuring {
            prepared = self.conversations.prepare(&asked, &json);
        }
        let named = || Some(Json::parse(str::from_utf8(&json).ok()?).ok()?.get("model").str());
        let model = asked.endpoint.model.or_else(|| named().map(Into::into)).unwrap_or_default();
        exchange.model = model.chars().take(stats::MAX_MODEL_CHARS).collect();
        if let Some(Outgoing { conversation, effect, .. }) = prepared {
            if exchange.refused && effect.frames > 0 && !exchange.measuring {
                self.faults.extend(conversation.save().err().map(|fault| fault.to_string()));
            }
            (exchange.conversation, exchange.effect) = (conversation.shelf.name(), effect);
        }
        self.faults.extend(self.log.append(&exchange).err().map(|fault| fault.to_string()));
        self.tally.add(&exchange);
    }

    fn closing_line(&self) -> String {
        let totals = &self.tally.totals;
        let line = if totals.requests == 0 { NO_TRAFFIC.into() } else { totals.sentence() };
        self.faults.iter().take(1).fold(line, |line, fault| format!("{line}; {fault}"))
    }
}
