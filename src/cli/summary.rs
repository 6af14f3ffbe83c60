//! What a person is told after a render: what was made, what it takes, what was lost, what next.

use std::fmt::Write;
use std::path::Path;

use super::output::note;
use crate::bundle::{History, Manifest, WriterProgress};
use crate::client::Client;
use crate::cost::{Choice, Outlook};
use crate::message::shell_word;
use crate::model::Model;
use crate::numbers::thousands;
use crate::store::names;

pub fn warn_if_unknown(model: &Model) {
    model.misreading().inspect(|warning| note(&format!("note: {warning}")));
    if let Some(doubt) = model.doubt() {
        note(&format!(
            "note: {doubt}. Name one of `snap models` with --model, or describe it in the settings"
        ));
    }
}

/// Shows the refused lines of the latest draft, where no summary does.
pub fn note_refusals(manifest: &Manifest, bundle: &str) {
    for refusal in &manifest.writer.refused {
        note(&format!("{bundle}: in the draft, {refusal}"));
    }
}

pub fn of(manifest: &Manifest, outlook: &Outlook, bundle: &Path) -> String {
    let Outlook { model, kept_tokens, fresh_tokens, recommendation } = outlook;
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
    text += &writer(&manifest.writer, source.turns);
    let advice = match recommendation.choice {
        Choice::CarryOn => "carry on, without frames",
        Choice::Snap => "snap",
        Choice::Handoff => "hand off alone",
    };
    format!(
        "{text}\nIn a window of {} tokens, the session takes ~{} and a fresh one ~{}.\n\
         Recommendation: {advice}. {}\n",
        thousands(model.window),
        thousands(*kept_tokens),
        thousands(*fresh_tokens),
        recommendation.reason,
    )
}

/// How far a writer has seen the session, and what was refused of its draft.
fn writer(progress: &WriterProgress, turns: usize) -> String {
    let seen = match progress.seen {
        Some(saw) => format!("  A writer saw up to turn {saw} of {turns}.\n"),
        None => "  No writer has seen this session, so the handoff holds facts alone.\n  \
                 For its goal, rules and verdicts, add --writer claude, codex or pi, or use /snap.\n"
            .to_owned(),
    };
    progress.refused.iter().fold(seen, |text, line| format!("{text}  In the draft, {line}\n"))
}

/// The command that follows the advice.
pub fn next_step(manifest: &Manifest, choice: Choice, bundle: &Path) -> String {
    let (handoff, word) = (bundle.join(names::HANDOFF), shell_word(bundle));
    let handoff = handoff.display();
    let must_shed = choice == Choice::Handoff && manifest.history != History::Omitted;
    let step = match (Client::of(manifest.source.format), must_shed) {
        _ if choice == Choice::CarryOn => {
            return format!(
                "\nThe handoff is in {handoff}. To compare the costs:\n  snap cost {word}"
            );
        }
        (Some(_), false) => format!("carry on in a fresh session:\n  snap resume {word}"),
        (Some(_), true) => {
            format!("carry on in a fresh session:\n  snap resume {word} --images never")
        }
        (None, false) => {
            format!("make the message for a fresh session:\n  snap prompt {word} --api anthropic")
        }
        (None, true) => {
            "render again with --images never, and send what `snap prompt` prints.".into()
        }
    };
    format!("\nRead {handoff}, then {step}")
}

fn carried(manifest: &Manifest, model: &Model) -> String {
    match manifest.history {
        History::Frames => {
            let frames = counted(manifest.frames.len(), &format!("{} frame", manifest.profile));
            format!("in {frames} of {}", manifest.frame_size)
        }
        History::Text if !model.vision => "as text, since it cannot read images".into(),
        History::Text if model.misreads => "as text".into(),
        History::Text => "as text, since frames would not take fewer tokens".into(),
        History::Omitted => {
            let why = match (model.vision, model.misreads) {
                (false, _) => "it cannot read images",
                (true, true) => "it misreads them",
                (true, false) => "none were asked for",
            };
            format!("as a handoff with no frames, since {why}; the rest can be looked up")
        }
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
