use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::cli::options::{GivenInput, RenderOptions, output_path};
use crate::cli::writer;
use crate::cli::{Output, batch, summary};
use crate::conversation::Options;
use crate::cost;
use crate::store::{self, Folder};

/// Turn a transcript into a bundle: frames, a handoff and the exact source
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap render session.jsonl
  snap render                       the current session
  snap render --writer claude       with rules and verdicts, written by Claude Code
  snap render logs/ -o bundles/     every transcript in a folder")]
pub struct Args {
    /// Transcripts, or folders of them; - is standard input [default: the current session]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The bundle's folder [default: NAME.snap]; for several transcripts, where their bundles go
    #[arg(short, long, value_name = "DIR", value_parser = output_path())]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: RenderOptions,
    #[command(flatten)]
    writer: writer::Args,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let stored = match &args.files[..] {
        // A damaged one is mended with the defaults.
        [bundle] => Folder::open(bundle).ok().map(|it| Options::asked_of(&it.manifest)),
        _ => None,
    };
    let options = args.options.over(stored.unwrap_or_default())?;
    if args.files.len() > 1 || args.files.iter().any(|path| batch::is_collection(path)) {
        let parent = args.output.unwrap_or_default();
        return batch::run(&args.files, &parent, &options, &args.writer, out);
    }
    super::join_the_pool()?;
    let given = GivenInput::new(args.files.first().map(PathBuf::as_path))?;
    let bundle = args.output.unwrap_or_else(|| match &given {
        GivenInput::Path(bundle) if store::is_bundle(bundle) => bundle.clone(),
        // A pipe's name, such as /dev/fd/63, says nothing about what is in it.
        GivenInput::Path(file) if file.is_file() => batch::bundle_name(file),
        _ => batch::bundle_name(Path::new("transcript")),
    });
    let loaded = store::load_beside(given.input(), options.format, Some(&bundle))?;
    let mut manifest = store::save(&loaded, &bundle, &options)?;
    if let Some(drafted) = args.writer.consult(&bundle, &options) {
        manifest = store::save(&drafted.loaded, &bundle, &drafted.options)?;
    }
    summary::warn_if_unknown(&options.settings.model(manifest.model.as_deref()));
    if out.json {
        summary::note_refusals(&manifest, &bundle.display().to_string());
    }
    out.result(&manifest, || {
        let outlook = cost::outlook(&loaded, &options, &manifest);
        let next = summary::next_step(&manifest, outlook.recommendation.choice, &bundle);
        summary::of(&manifest, &outlook, &bundle) + &next
    })?;
    Ok(ExitCode::SUCCESS)
}
