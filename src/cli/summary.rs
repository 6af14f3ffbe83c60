//! What a person is told after a render: what was made, what it takes, what was lost, what next.

use std::fmt::Write;
use std::path::Path;

use crate::bundle::{History, Manifest};
use crate::client::Client;
use crate::handoff::Handoff;
use crate::message::shell_word;
use crate::model::Model;
use crate::numbers::thousands;
use crate::store::{Folder, names};

pub fn of(manifest: &Manifest, model: &Model, bundle: &Path) -> String {
    let (source, tokens) = (&manifest.source, &manifest.tokens);
    let mut text = format!(
        "{}: {} of {} for {}, {}\n\n",
        bundle.display(),
        counted(source.turns, "turn"),
        source.format.name(),
        manifest.model.as_deref().unwrap_or("an unnamed model"),
        carried(manifest, model),
    );
    let mut row = |label: &str, count: u64, remark: &str| {
        let price = model.input_price(count).map(|dollars| format!("  ${dollars:.3}"));
        let count = format!("~{}", thousands(count));
        let line = format!("  {label:<8}{count:>11} tokens{}  {remark}", price.unwrap_or_default());
        let _ = writeln!(text, "{}", line.trim_end());
    };
    row("as text", tokens.as_text, "");
    row("now", tokens.message(), &gain(manifest));
    let priced =
        if model.input_price(1).is_some() { "; prices are for one uncached read" } else { "" };
    let _ = writeln!(text, "  (~ text tokens are estimated{priced})\n");

    if manifest.is_whole() {
        text.push_str("  No turn was cut.\n");
    }
    for loss in manifest.losses.iter() {
        let names = if loss.names.is_empty() {
            String::new()
        } else {
            format!(" ({})", loss.names.join(", "))
        };
        let _ = writeln!(text, "  {}: {}{names}", loss.kind.describe(), thousands(loss.count));
    }
    if let Ok(handoff) = Folder::open(bundle).and_then(|folder| folder.handoff()) {
        text += &writer(&handoff, source.turns);
    }
    text
}

/// How far a writer has seen the session, and what was refused of its draft.
fn writer(handoff: &Handoff, turns: usize) -> String {
    let seen = match handoff.seen() {
        Some(saw) => format!("  A writer saw up to turn {saw} of {turns}.\n"),
        None => "  No writer has seen this session, so the handoff holds facts alone.\n  \
                 For its goal, rules and verdicts, add --writer claude, codex or pi, or use /snap.\n"
            .to_owned(),
    };
    handoff.refused().iter().fold(seen, |text, line| format!("{text}  In the draft, {line}\n"))
}

pub fn next_step(manifest: &Manifest, bundle: &Path) -> String {
    let (handoff, word) = (bundle.join(names::HANDOFF), shell_word(bundle));
    let step = match Client::of(manifest.source.format) {
        Some(_) => format!("carry on in a fresh session:\n  snap resume {word}"),
        None => {
            format!("make the message for a fresh session:\n  snap prompt {word} --api anthropic")
        }
    };
    let pays = manifest.tokens.message() < manifest.tokens.as_text;
    let caveat =
        if pays { "" } else { "This history is too short for a switch to free any tokens.\n" };
    format!("\n{caveat}Read {}, then {step}", handoff.display())
}

fn carried(manifest: &Manifest, model: &Model) -> String {
    match manifest.history {
        History::Frames => {
            let frames = counted(manifest.frames.len(), &format!("{} frame", manifest.profile));
            format!("in {frames} of {}", manifest.frame_size)
        }
        History::Text if !model.vision => "as text, since it cannot read images".into(),
        History::Text => "as text, since frames would not take fewer tokens".into(),
        History::Omitted => "as a handoff with no frames; the rest can be looked up".into(),
    }
}

fn gain(manifest: &Manifest) -> String {
    let tokens = &manifest.tokens;
    let change = match tokens.message().checked_sub(tokens.as_text) {
        Some(more) => format!("{} more than the text", thousands(more)),
        // A ratio would take credit for what was left out.
        None if !manifest.is_whole() => "part of the history".to_owned(),
        None => format!("{:.1}x fewer", tokens.as_text as f64 / tokens.message() as f64),
    };
    match tokens.frames {
        0 => change,
        frames => format!(
            "{change}: {} in frames, ~{} in text",
            thousands(frames),
            thousands(tokens.text)
        ),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count as u64), if count == 1 { "" } else { "s" })
}
