//! The turns that showed or changed files in, those whose text stays beside the frames out.
//!
//! An edit has to quote its file exactly, which small type cannot promise. So a file stays text while
//! it is being worked on: until the user has moved on, or the agent has long left it alone.

use std::fmt::Write;

use foldhash::HashMap;

use super::totals::Sums;
use crate::message::push_quoted;
use crate::model::Model;
use crate::turn::{Action, Argument, MARKER, Turn, heading, script};

/// The largest piece that stays, of a file that was only read and of one that was edited, in tokens.
const LARGEST: [f64; 2] = [8_000.0, 12_000.0];
/// What each later message of the user's leaves of that, if the file has not been touched since.
const AFTER_PROMPT: f64 = 0.05;
/// What each leaves of it for an older piece of a file that has, or while nothing has been edited:
/// between reading and editing, the user's messages are often about the same work.
const AFTER_REVISIT: f64 = 0.4;
/// A file that has not been touched for so many requests is not being worked on.
const IDLE_REQUESTS: u64 = 80;
/// Files that programs write, which are read and not edited.
const OUTPUTS: [&str; 7] = ["log", "out", "output", "jsonl", "csv", "lock", "diff"];

/// A turn that holds text of a file.
pub(super) struct Touch {
    pub entry: usize,
    /// Its index among all turns.
    turn: usize,
    path: String,
    pub tokens: u64,
    is_edit: bool,
    /// It holds the whole file, so that earlier turns are not needed.
    is_whole: bool,
    at: Sums,
}

impl Touch {
    /// What a result among `turns` shows. `at` counts all up to and with it.
    pub fn of(
        result: &Turn,
        turns: &[Turn],
        entry: usize,
        at: Sums,
        model: &Model,
    ) -> Option<Self> {
        let call = result.call_in(turns).filter(|_| !result.failed())?;
        let (line, patch) = (script::argument(call, "exec_command", "cmd"), script::patch(call));
        let patched = patch.as_deref().and_then(|it| Action::Patch(it).changes().first().copied());
        let (path, is_edit) = match result.changed().first().map(String::as_str).or(patched) {
            Some(path) => (path, true),
            None => {
                (*line.as_deref().map_or(call.action(), Action::Shell).prints().first()?, false)
            }
        };
        (is_edit || !OUTPUTS.contains(&path.rsplit('.').next()?)).then_some(())?;
        let is_whole = matches!(call.action(), Action::Write(_))
            || matches!(call.action(), Action::Read(_)) && call.args().count() == 1;
        let tokens = model.estimate_tokens(&quoted(0, result, turns)?);
        Some(Self {
            entry,
            turn: at.turns - 1,
            path: path.to_owned(),
            tokens,
            is_edit,
            is_whole,
            at,
        })
    }
}

/// Of the touches before the entry `cut`, those to keep within `tokens`, as things stand `now`.
pub(super) fn chosen(touches: &[Touch], cut: usize, now: Sums, tokens: u64) -> Vec<&Touch> {
    let recent = touches.iter().rev().skip_while(|touch| touch.at.turns > now.turns);
    let recent: Vec<_> =
        recent.take_while(|touch| now.requests - touch.at.requests <= 2 * IDLE_REQUESTS).collect();
    // For each file: its last touch, whether it was edited, and its last whole text.
    let mut files: HashMap<&str, (&Touch, bool, Option<usize>)> = HashMap::default();
    for touch in &recent {
        let (_, is_edited, whole) = files.entry(&touch.path).or_insert((touch, false, None));
        *is_edited |= touch.is_edit;
        *whole = whole.or(touch.is_whole.then_some(touch.turn));
    }
    let last_edit = recent.iter().copied().find(|it| it.is_edit && it.at.prompts < now.prompts);
    let worth = |touch: &&Touch| {
        let (last, is_edited, whole) = files[&*touch.path];
        let is_live = touch.entry < cut
            && whole <= Some(touch.turn)
            && now.requests - last.at.requests <= IDLE_REQUESTS;
        let has_acted = last_edit.is_some_and(|it| it.at.prompts >= last.at.prompts);
        let after = if has_acted { AFTER_PROMPT } else { AFTER_REVISIT };
        let left = after.powf((now.prompts - last.at.prompts) as f64)
            * AFTER_REVISIT.powf((last.at.prompts - touch.at.prompts) as f64);
        if is_live { LARGEST[usize::from(is_edited)] * left / touch.tokens as f64 } else { 0.0 }
    };
    let mut ranked: Vec<_> =
        recent.into_iter().map(|it| (worth(&it), it)).filter(|(worth, _)| *worth >= 1.0).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = tokens;
    let fits = |touch: &&Touch| left.checked_sub(touch.tokens).map(|it| left = it).is_some();
    let mut kept: Vec<_> = ranked.into_iter().map(|(_, touch)| touch).filter(fits).collect();
    kept.sort_by_key(|touch| touch.turn);
    kept
}

/// The part of a record that quotes them from its cleaned `turns`.
pub(super) fn text(kept: &[&Touch], turns: &[Turn]) -> Option<String> {
    let pieces: String =
        kept.iter().filter_map(|it| quoted(it.turn + 1, turns.get(it.turn)?, turns)).collect();
    (!pieces.is_empty()).then(|| {
        format!("{MARKER} the files being worked on, exactly as those turns showed or changed them; later turns may have changed them again]\n{pieces}")
    })
}

/// What a read showed without its line numbers, or what an edit wrote without what it replaced.
fn quoted(number: usize, result: &Turn, turns: &[Turn]) -> Option<String> {
    let call = result.call_in(turns)?;
    let mut text = format!(
        "{MARKER} {}]\n",
        heading(&number.to_string(), result.role, call.tool_name(), false)
    );
    for argument in call.arguments() {
        match argument {
            Argument::Subject(whole) | Argument::Other(whole) => push_quoted(&mut text, whole),
            Argument::Change { new, .. } => push_quoted(&mut text, &format!("new text:\n{new}")),
        }
    }
    if result.changed().is_empty() {
        let _ = writeln!(text, "{MARKER} it showed]");
        let is_numbered = matches!(call.action(), Action::Read(_))
            && result.text.lines().take(3).all(|it| unnumbered(it).is_some());
        for line in result.text.split_inclusive('\n') {
            push_quoted(&mut text, unnumbered(line).filter(|_| is_numbered).unwrap_or(line));
        }
    }
    Some(text)
}

fn unnumbered(line: &str) -> Option<&str> {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(['→', '\t']).filter(|_| rest.len() < number.len())
}
