use std::path::PathBuf;

use anyhow::Context;
use clap::value_parser;
use serde_json::json;

use crate::cli::Output;
use crate::cli::output::note;
use crate::eval::{self, EvalFolder, EvalSource, Script, Spec, Squad};
use crate::model::{Profile, Size};
use crate::numbers::thousands;
use crate::settings::Settings;
use crate::{files, formats};

/// Whose frame size and token counts a test gets when nothing names a model.
const REFERENCE_MODEL: &str = "claude-fable-5-2";

/// Draw a transcript with random values planted in it, and write pages, questions and a key
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap eval make session.jsonl --profile dense --seed 7 -o test")]
pub struct Args {
    /// The transcript to plant in [default: a made-up session]
    file: Option<PathBuf>,
    /// The folder to write [default: eval-PROFILE-SEED]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The reader [default: the transcript's own, else claude-fable-5-2]
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// The type to test: large, medium, balanced, dense or classic
    #[arg(long, value_name = "NAME", default_value = "balanced")]
    profile: Profile,
    /// The size of a page [default: the model's]
    #[arg(long, value_name = "WxH")]
    frame: Option<Size>,
    /// How many pages to fill
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u16).range(1..=100))]
    pages: u16,
    /// Decides every value and place
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many exact values to plant; half are hex ids or numbers
    #[arg(long, value_name = "N", default_value_t = 48, value_parser = value_parser!(u16).range(..=2000))]
    values: u16,
    /// How many of the transcript's own lines to ask for; folded ones have their natural share
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = value_parser!(u16).range(..=2000))]
    lines: u16,
    /// How many folded lines to ask for besides
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=2000))]
    folded: u16,
    /// How many words to plant in the narrowest type, each with a look-alike on the page
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u16).range(..=2000))]
    look_alikes: u16,
    /// How many questions of each other kind: turn, role, indent, line, fold, changed, absent
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(..=200))]
    structure: u16,
    /// Also plant phrases in these scripts
    #[arg(long, value_name = "SCRIPTS", value_delimiter = ',')]
    script: Vec<Script>,
    /// How many phrases in each script
    #[arg(long, value_name = "N", default_value_t = 12, requires = "script")]
    phrases: u8,
    /// Draw the paragraphs of a SQuAD file instead, and ask --values of its questions
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "lines", "folded", "look_alikes", "structure", "script"])]
    squad: Option<PathBuf>,
}

impl Args {
    fn source(&self) -> anyhow::Result<EvalSource> {
        Ok(match (&self.file, &self.squad) {
            (Some(file), _) => EvalSource::Transcript(Box::new(formats::read_file(file, None)?)),
            (_, Some(file)) => {
                let squad = Squad::parse(&files::read_text(file)?);
                EvalSource::Squad(squad.with_context(|| file.display().to_string())?)
            }
            _ => EvalSource::Filler,
        })
    }
}

pub fn run(args: Args, out: Output) -> anyhow::Result<()> {
    let source = args.source()?;
    let own_model = match &source {
        EvalSource::Transcript(transcript) => transcript.session.model.as_deref(),
        _ => None,
    };
    let id = args.model.as_deref().or(own_model).unwrap_or(REFERENCE_MODEL);
    let model = Settings::load()?.model(Some(id));
    crate::cli::summary::warn_if_unknown(&model);
    let spec = Spec {
        profile: args.profile,
        frame: args.frame.unwrap_or(model.frame),
        pages: args.pages.into(),
        seed: args.seed,
        values: args.values.into(),
        lines: args.lines.into(),
        folded: args.folded.into(),
        look_alikes: args.look_alikes.into(),
        structure: args.structure.into(),
        scripts: args.script,
        phrases: args.phrases.into(),
    };
    let path = args.output.unwrap_or_else(|| format!("eval-{}-{}", spec.profile, spec.seed).into());
    let folder = EvalFolder::create(&path, &eval::make(&spec, source, &model)?)?;

    let (key, reader) = (&folder.key, folder.reader());
    let lines = key.questions.iter().filter(|question| question.kind.is_line()).count();
    if args.squad.is_none() && lines < spec.lines + spec.folded {
        note(&format!("note: these pages have only {lines} such lines to ask for"));
    }
    let figures = json!({
        "folder": path, "reader": reader, "model": key.model, "profile": key.profile,
        "frame": key.frame, "seed": key.seed, "pages": key.pages, "questions": key.questions.len(),
        "chars": key.chars, "tokens": key.tokens, "chars_per_token": key.chars_per_token(),
    });
    out.result(&figures, || {
        [
            format!("pages      {} of {} in `{}`", key.pages, key.frame, key.profile),
            format!("questions  {}", key.questions.len()),
            format!(
                "density    {:.1} drawn characters per token ({} in {} on {})",
                key.chars_per_token(),
                thousands(key.chars),
                thousands(key.tokens),
                key.model
            ),
            format!("next       snap eval run {}", path.display()),
            format!(
                "           or show a reader only {}, and save its reply as {}",
                reader.display(),
                folder.answers_file().display()
            ),
        ]
        .join("\n")
    })
}
