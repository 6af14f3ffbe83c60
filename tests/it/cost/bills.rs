//! What providers billed for the turns of real sessions. `benches/calibrate.rs` uses this too.

use std::path::Path;

use snapctx::internals::Models;
use snapctx::internals::formats;
use snapctx::internals::model::{Model, Vocabulary};
use snapctx::internals::transcript::Transcript;
use snapctx::{Format, Role, Settings, Turn};

/// The only sessions on this model seem to have passed through a proxy that rewrites requests:
/// they are billed less than `o200k_base` counts, and a multiple of the usual for each call.
const UNTRUSTED_MODEL: &str = "claude-opus-5";

pub struct Session {
    pub name: String,
    pub model: Model,
    pub transcript: Transcript,
}

/// The turns between two requests, and how much longer they made the prompt.
pub struct Billed<'a> {
    pub turns: &'a [Turn],
    pub tokens: u64,
}

/// The sessions of a folder, in name order.
pub fn sessions(folder: &Path) -> Vec<Session> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let session = |path: &Path| {
        let transcript = formats::read_file(path, None).ok()?;
        let model = Settings::default().model(transcript.session.model.as_deref());
        let name = path.file_name()?.display().to_string();
        (transcript.format != Format::Text).then_some(Session { name, model, transcript })
    };
    paths.iter().filter_map(|path| session(path)).collect()
}

/// The billed sessions of one vocabulary: those to fit on, and every second one, held out.
pub fn halves(sessions: &[Session], vocabulary: Vocabulary) -> [Vec<&Session>; 2] {
    let billed = sessions.iter().filter(|session| {
        let Model { id, .. } = &session.model;
        session.model.vocabulary == vocabulary
            && id != UNTRUSTED_MODEL
            && session.bills().count() > 0
    });
    [0, 1].map(|half| billed.clone().skip(half).step_by(2).collect())
}

/// How many bills there are, and the estimate's relative error at the median and 90th percentile.
pub fn errors(sessions: &[&Session]) -> Option<(usize, [f64; 2])> {
    let mut errors = Vec::new();
    for session in sessions {
        let ratio =
            |bill: Billed| session.model.estimate_turns(bill.turns) as f64 / bill.tokens as f64;
        errors.extend(session.bills().map(|bill| (ratio(bill) - 1.0).abs()));
    }
    errors.sort_by(f64::total_cmp);
    let at = |percent: usize| errors.get(errors.len() * percent / 100).copied();
    Some((errors.len(), [at(50)?, at(90)?]))
}

impl Session {
    /// Leaves out the pairs of requests with reasoning or a compaction between them, since those
    /// change the prompt by more than the turns show.
    pub fn bills(&self) -> impl Iterator<Item = Billed<'_>> {
        self.transcript.usage.array_windows().filter_map(|[before, after]| {
            let turns = self.transcript.turns.get(before.turns_before..after.turns_before)?;
            let tokens = after.prompt_tokens.checked_sub(before.prompt_tokens)?;
            let plain = !before.reasoned && turns.iter().all(|turn| turn.role != Role::Summary);
            (plain && tokens > 0 && !turns.is_empty()).then_some(Billed { turns, tokens })
        })
    }
}
