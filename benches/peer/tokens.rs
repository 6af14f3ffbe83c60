//! Tokens and money for one uncached read of each transcript in a folder, carried in each way.
//!
//! Both tools get the same cleaned turns, and both messages are counted whole, text included, by the
//! same rules.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use snapctx::internals::Counter;
use snapctx::internals::Models;
use snapctx::internals::model::Model;
use snapctx::internals::transcript::Transcript;
use snapctx::internals::turn::numbered;
use snapctx::{Format, Images, Input, LossKind, Options, Profile, Role, Size, Turn, TurnNo};

use crate::{driver, heading, row};

const MODELS: [&str; 3] = ["claude-fable-5-2", "claude-opus-5-6", "gpt-6.2-sol"];

/// The published shape: 40,000 characters to a frame of 1568x1568, with nothing folded or added.
const PUBLISHED_CHARS: u64 = 40_000;
const PUBLISHED_EDGE: u32 = 1568;

/// The tokens of one way of carrying a transcript, and what it cut.
type Cell = (u64, String);

pub fn run(folder: &Path, models: &[&str]) -> anyhow::Result<()> {
    let transcripts = read_all(folder)?;
    for id in if models.is_empty() { &MODELS[..] } else { models } {
        let options = Options { model: Some(id.to_string()), ..Options::default() };
        let model = options.settings.model(Some(id));
        println!("\n## {id}, whose profile is {}\n", model.profile);
        let ways = ["File", "text", "published 6x10", "snapcompact"];
        heading(&[&ways[..], &Profile::ALL.map(Profile::name)].concat());
        let mut totals = [(0, Some(0.0)); 3 + Profile::ALL.len()];
        for (name, transcript) in &transcripts {
            let mut line = vec![name.clone()];
            for ((tokens, cut), total) in
                cells(transcript, &model, &options)?.iter().zip(&mut totals)
            {
                let dollars = model.input_price(*tokens);
                *total = (total.0 + tokens, total.1.zip(dollars).map(|(sum, more)| sum + more));
                line.push(priced((*tokens, dollars)) + cut);
            }
            row(&line);
        }
        row(&[&["All".to_owned()][..], &totals.map(priced)].concat());
    }
    Ok(())
}

fn priced((tokens, dollars): (u64, Option<f64>)) -> String {
    format!("{tokens}{}", dollars.map(|dollars| format!(" ${dollars:.2}")).unwrap_or_default())
}

fn read_all(folder: &Path) -> anyhow::Result<Vec<(String, Transcript)>> {
    let mut transcripts = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        match snapctx::internals::cleaned(Input::Path(&entry.path())) {
            Ok(loaded) if loaded.format != Format::Text => {
                transcripts.push((name, loaded));
            }
            _ => eprintln!("{name}: skipped, not a session"),
        }
    }
    transcripts.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(transcripts)
}

fn cells(transcript: &Transcript, model: &Model, options: &Options) -> anyhow::Result<Vec<Cell>> {
    let counter = Counter::exact_if_possible(model);
    let turns = &transcript.turns;
    let mut cells = vec![
        (turns.iter().map(|turn| counter.text(&turn.text)).sum(), String::new()),
        (published(turns, model), String::new()),
        snapcompact(turns, model)?,
    ];
    for profile in Profile::ALL {
        let options = Options { profile: Some(profile), images: Images::Always, ..options.clone() };
        let manifest = snapctx::internals::prepare(transcript, &options)?.manifest;
        let cut = match manifest.losses.count(LossKind::CutTurn) {
            0 => String::new(),
            turns => format!(", {turns} turns cut"),
        };
        cells.push((manifest.tokens.message(), cut));
    }
    Ok(cells)
}

fn published(turns: &[Turn], model: &Model) -> u64 {
    let chars: u64 = turns.iter().map(|turn| turn.text.chars().count() as u64).sum();
    let tokens = |chars: u64| {
        let height = (chars * u64::from(PUBLISHED_EDGE)).div_ceil(PUBLISHED_CHARS) as u32;
        model.frame_tokens(Size { width: PUBLISHED_EDGE, height: height.max(1) })
    };
    chars / PUBLISHED_CHARS * tokens(PUBLISHED_CHARS) + tokens(chars % PUBLISHED_CHARS)
}

fn snapcompact(turns: &[Turn], model: &Model) -> anyhow::Result<Cell> {
    #[derive(Deserialize)]
    struct Described {
        text: String,
        frames: Vec<(u32, u32)>,
        cut_share: f64,
    }
    let session = tempfile::NamedTempFile::new()?;
    let records = numbered(turns).map(|(no, turn)| json!({"message": pi_message(no, turn)}));
    std::fs::write(&session, records.map(|record| format!("{record}\n")).collect::<String>())?;
    let Described { text, frames, cut_share } =
        driver::ask("describe", session.path(), driver::target(model))?;
    let sizes = frames.into_iter().map(|(width, height)| Size { width, height });
    let tokens =
        sizes.map(|size| model.frame_tokens(size)).sum::<u64>() + model.estimate_tokens(&text);
    Ok((tokens, format!(", {:.0}% cut", cut_share * 100.0)))
}

/// A turn as pi stores it, which is the one format that snapcompact takes.
fn pi_message(no: TurnNo, turn: &Turn) -> Value {
    let content = json!([{"type": "text", "text": turn.text}]);
    match turn.role {
        Role::Assistant => json!({"role": "assistant", "content": content}),
        Role::Call => {
            let arguments: Value = turn.args().collect();
            let name = turn.tool_name();
            let call = json!({"type": "toolCall", "id": no, "name": name, "arguments": arguments});
            json!({"role": "assistant", "content": [call]})
        }
        Role::Result => {
            let call = turn.call_turn().unwrap_or(no);
            json!({"role": "toolResult", "toolCallId": call, "content": content})
        }
        _ => json!({"role": "user", "content": content}),
    }
}
