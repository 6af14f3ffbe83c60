//! The stored records: a file for each run of a proxy, with a version line and then a line for each
//! request. They hold counts and model names, and no text, header or address.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::api::reply::BilledUsage;
use crate::compact::{Figures, Unchanged};
use crate::error::{Error, IoContext, Result};
use crate::private_files;
use crate::stored::later_version;

const VERSION: u32 = 1;
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);
pub const MAX_MODEL_CHARS: usize = 200;

/// A request to a model, and its reply.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    /// When it was sent, in seconds since 1970.
    pub time: i64,
    /// Empty for a side request that continues none.
    pub conversation: String,
    pub model: String,
    /// `None` if no reply came.
    pub status: Option<u16>,
    pub first_byte_ms: Option<u64>,
    /// `None` if the reply gave none.
    pub usage: Option<BilledUsage>,
    /// The original was sent, and `effect` is what compacting would have done.
    pub measuring: bool,
    pub effect: Effect,
    pub refused: bool,
    pub stopped_drawing: bool,
    pub lookups: u64,
    /// Whether the login is a subscription.
    pub on_plan: bool,
    /// The share of the plan's usage window that the provider says is spent.
    pub plan_used: Option<f64>,
}

/// What compacting did to a request. Tokens are estimates.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Effect {
    pub tokens_before: u64,
    pub tokens_after: u64,
    /// The system prompt and tools, which no cut changes.
    pub fixed_tokens: u64,
    pub frames: usize,
    pub is_cut: bool,
    /// Compacting failed, and the last good cut or the original went instead.
    pub failed: bool,
}

impl Effect {
    pub fn of(figures: &Figures) -> Self {
        Self {
            tokens_before: figures.tokens_before,
            tokens_after: figures.tokens_after,
            fixed_tokens: figures.fixed_tokens,
            frames: figures.frames,
            is_cut: figures.is_new_cut,
            failed: matches!(figures.unchanged, Some(Unchanged::CannotDraw(_))),
        }
    }
}

/// The file of one run. It is made by the first request.
pub struct RunLog {
    pub name: String,
    folder: PathBuf,
}

impl RunLog {
    pub fn new() -> Result<Self> {
        let (time, random) = (jiff::Timestamp::now(), uuid::Uuid::new_v4().as_fields().1);
        let name = format!("{}-{random:04x}", time.strftime("%Y%m%d-%H%M%S"));
        Ok(Self { name, folder: folder()? })
    }

    pub fn append(&self, exchange: &Exchange) -> Result<()> {
        private_files::create_folder(&self.folder)?;
        let path = self.folder.join(&self.name).with_extension("jsonl");
        let mut file: File = private_files::open(&path)?;
        let is_new = file.metadata().cannot("read", &path)?.len() == 0;
        let opening = if is_new { format!("{{\"version\":{VERSION}}}\n") } else { String::new() };
        let line = serde_json::to_string(exchange).expect("a record is plain data");
        file.write_all([&opening, &line, "\n"].concat().as_bytes()).cannot("write", path)
    }
}

/// The files of all runs, in the order in which they began.
pub fn runs() -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder()?).into_iter().flatten().flatten();
    let is_log = |path: &PathBuf| path.extension().is_some_and(|it| it == "jsonl");
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_log).collect();
    paths.sort();
    Ok(paths)
}

/// A run's records, and how many lines were damaged.
pub fn read(path: &Path) -> Result<(Vec<Exchange>, u64)> {
    let bytes = fs::read(path).cannot("read", path)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines();
    if let Some(version) = later_version(lines.next().unwrap_or_default(), VERSION) {
        let path = path.display();
        return Err(Error::Input(format!(
            "{path} has version {version}, which needs a newer snap"
        )));
    }
    let exchanges: Vec<_> = lines.clone().filter_map(|it| serde_json::from_str(it).ok()).collect();
    let damaged = lines.count() - exchanges.len();
    Ok((exchanges, damaged as u64))
}

pub fn prune() {
    let old = runs().into_iter().flatten().filter(|path| private_files::age(path) > Some(KEPT_FOR));
    // What cannot be removed now is tried again.
    old.for_each(|path| _ = fs::remove_file(path));
}

fn folder() -> Result<PathBuf> {
    Ok(crate::client::data_folder()?.join("stats"))
}
