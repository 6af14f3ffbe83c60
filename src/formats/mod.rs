//! Text in, a [`Transcript`] out, by the reader that its content calls for. A reader turns records
//! into events and knows nothing of the other readers' files.

mod aider;
mod atif;
mod bytes;
mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod detect;
mod file;
mod foreign;
mod gemini;
mod instructions;
mod opencode;
mod openhands;
mod pi;
mod qwen;
mod specstory;
pub(crate) mod subagents;
mod swe_agent;
mod text;
mod torn;

use crate::api;
use crate::error::{Error, Result};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, Object};
use crate::transcript::records::Records;
use crate::transcript::{Format, Transcript};
use crate::turn::{LossKind, Turn};
pub use bytes::read;
pub use file::{peek, read_file};
pub(crate) use instructions::instructions_in;
use specstory::subagents as specstory_subagents;

fn read_text(input: &str, format: Option<Format>) -> Result<Transcript> {
    read_whole(input, format).or_else(|error| {
        let mended = torn::mend(input).filter(|_| detect::is_cut_off(input));
        let mut transcript = mended.and_then(|text| read_whole(&text, format).ok()).ok_or(error)?;
        transcript.losses.add_named(LossKind::DamagedRecord, "the end of the file");
        Ok(transcript)
    })
}

fn read_whole(input: &str, format: Option<Format>) -> Result<Transcript> {
    let mut history = TurnLog::default();
    let is_prose = matches!(format, Some(Format::Text | Format::Aider | Format::Specstory));
    let (stray, json) =
        detect::find_document(input).filter(|_| !is_prose).unwrap_or((Vec::new(), input));
    history.read(|out| out.damaged = stray);
    let is_json = !is_prose && detect::starts_as_json(json);
    let items = if is_json { detect::open_document(json)? } else { None };
    let source = items.as_deref().map_or(Records::Text(json), Records::List);
    let format = format.map_or_else(|| detect::format(json, source), Ok)?;

    let (mut session, mut cwd) = (None, None);
    match format {
        Format::Text => text::read(input, &mut history),
        Format::Aider => session = Some(aider::read(input, &mut history)),
        Format::ClaudeCode | Format::ClaudeStream => claude::read(source, &mut history),
        Format::Codex => codex::read(source, &mut history),
        Format::Pi => pi::read(source, &mut history),
        Format::Gemini => gemini::read(source, &mut history),
        Format::Qwen => qwen::read(source, &mut history),
        Format::CopilotCli => copilot::read(source, &mut history),
        Format::Cursor => cursor::read(source, &mut history),
        Format::Cline => cwd = cline::read(source, &mut history),
        Format::Specstory => session = Some(specstory::read(input, &mut history)),
        Format::Openhands => openhands::read(source, &mut history),
        Format::Opencode => documents(source, &mut history, opencode::read),
        Format::Atif => documents(source, &mut history, atif::read),
        Format::SweAgent | Format::MiniSweAgent => documents(source, &mut history, swe_agent::read),
        Format::Anthropic | Format::OpenaiChat | Format::OpenaiResponses | Format::GeminiApi => {
            let first = source.records().flatten().next().unwrap_or_default().top;
            match api::read::is_request(&first) {
                true => documents(source, &mut history, api::read::read_request),
                false => api::read::read_list(source, &mut history),
            }
        }
    }
    let mut transcript = history.finish(format, input)?;
    transcript.session = session.unwrap_or(transcript.session);
    transcript.session.cwd = transcript.session.cwd.or(cwd);
    Ok(transcript)
}

/// Reads messages of a request, which must all be objects. Also returns where each one's turns
/// start, and after those the number of turns.
pub(crate) fn read_messages(items: &[Json], format: Format) -> Result<(Transcript, Vec<usize>)> {
    let pieces = Records::List(items).read(|record, out| {
        api::read::item(&record.top, out);
        foreign::of_entry(&record.top, format)
    });
    let pieces: Vec<_> = pieces.collect();
    if let Some(name) = pieces.iter().flat_map(|piece| &piece.records).find_map(|(name, _)| *name) {
        return Err(Error::Foreign(name));
    }
    let (mut history, mut starts) = (TurnLog::default(), Vec::new());
    history.read_some(pieces, |_, history| {
        starts.push(history.turns.len());
        true
    });
    starts.push(history.turns.len());
    Ok((history.finish(format, "")?, starts))
}

/// Reads a format whose file is one document. Any that follow it carry the conversation on.
fn documents<'a>(
    source: Records<'_, 'a>,
    history: &mut TurnLog<'a>,
    read: fn(&Object<'a>, &mut TurnLog<'a>),
) {
    for record in source.records() {
        match record {
            Ok(document) => read(&document.top, history),
            Err(place) => history.read(|out| out.damaged.push(place)),
        }
    }
}

/// Makes an edit that succeeded count for each `path` of its call, where a call can have several.
fn credit_every_path(turns: &mut [Turn]) {
    for at in 0..turns.len() {
        let Some(call) = turns[at].call_turn().filter(|_| !turns[at].changed().is_empty()) else {
            continue;
        };
        let paths = turns[call as usize - 1].args().filter(|&(name, _)| name == "path");
        let others: Vec<_> = paths.skip(1).map(|(_, path)| path.to_owned()).collect();
        turns[at].tool.get_or_insert_default().changed.extend(others);
    }
}
