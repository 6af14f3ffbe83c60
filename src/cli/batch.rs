//! Many transcripts at once: a bundle for each, one table, and no file's failure stops the rest.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use serde::Serialize;

use super::failure::with_flags;
use super::options::file_or_session;
use super::output::{Output, note, table};
use crate::bundle::Manifest;
use crate::clean;
use crate::cli::writer;
use crate::conversation::Options;
use crate::numbers::thousands;
use crate::store::{self, Input};
use crate::turn::{LossKind, Losses};

#[derive(Serialize)]
struct Outcome {
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    bundle: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    manifest: Option<Manifest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Whether this is a folder of transcripts, as opposed to a transcript or a bundle.
pub fn is_collection(path: &Path) -> bool {
    path.is_dir() && !store::is_bundle(path)
}

/// `NAME.snap` for a transcript `NAME.jsonl`. The message names its bundle, so the name is UTF-8
/// and holds no secret.
pub fn bundle_name(file: &Path) -> PathBuf {
    let stem = file.file_stem().unwrap_or(file.as_os_str()).to_string_lossy();
    let stem = clean::text(&stem, &mut Losses::default()).replace(char::REPLACEMENT_CHARACTER, "_");
    Path::new(&stem).with_added_extension("snap")
}

pub fn run(
    paths: &[PathBuf],
    parent: &Path,
    options: &Options,
    writer: &writer::Args,
    out: Output,
) -> anyhow::Result<ExitCode> {
    let mut files = BTreeSet::new();
    for path in paths {
        collect(&file_or_session(path)?, &mut files)?;
    }
    ensure!(!files.is_empty(), "there is no file to render in {}", paths[0].display());
    let jobs: Vec<_> = files
        .iter()
        .zip(bundle_names(&files))
        .map(|(file, name)| (file, parent.join(name)))
        .collect();
    let mut outcomes = render_all(&jobs, options);
    if writer.writer.is_some() {
        outcomes.iter_mut().for_each(|outcome| add_draft(outcome, writer, options));
    }
    for Outcome { bundle, manifest, .. } in &outcomes {
        if let (Some(bundle), Some(manifest)) = (bundle, manifest) {
            super::summary::note_refusals(manifest, bundle);
        }
    }

    out.result(&outcomes, || table(HEADINGS, outcomes.iter().map(row)))?;
    let errors: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.error.as_ref()).collect();
    errors.iter().for_each(|error| note(&format!("error: {error}")));
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Adds a file, or the files below a folder, leaving out hidden ones, bundles and linked folders.
fn collect(path: &Path, files: &mut BTreeSet<PathBuf>) -> anyhow::Result<()> {
    // A folder that cannot be listed fails as a file does, in its own row.
    let Some(entries) = is_collection(path).then(|| path.read_dir().ok()).flatten() else {
        files.insert(path.to_owned());
        return Ok(());
    };
    for entry in entries {
        let entry = entry.with_context(|| format!("cannot list {}", path.display()))?;
        let (path, name) = (entry.path(), entry.file_name());
        let hidden = name.as_encoded_bytes().starts_with(b".") && name != ".aider.chat.history.md";
        if !hidden && (path.is_file() || (entry.file_type()?.is_dir() && is_collection(&path))) {
            collect(&path, files)?;
        }
    }
    Ok(())
}

/// Files that share a name are told apart by their whole paths, so each keeps its bundle next time.
fn bundle_names(files: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut uses = HashMap::<_, usize>::new();
    files.iter().for_each(|file| *uses.entry(bundle_name(file)).or_default() += 1);
    let name = |file: &PathBuf| match bundle_name(file) {
        name if uses[&name] == 1 => name,
        name => {
            let hash = blake3::hash(file.as_os_str().as_encoded_bytes()).to_hex();
            name.with_extension(format!("{}.snap", &hash[..8]))
        }
    };
    files.iter().map(name).collect()
}

/// Plain threads take the files in turn. Pool threads would not do: one that waits inside a render
/// takes up another file meanwhile, and so piles up open transcripts and locks.
fn render_all(jobs: &[(&PathBuf, PathBuf)], options: &Options) -> Vec<Outcome> {
    let progress = ProgressBar::new(jobs.len() as u64);
    let queue = Mutex::new(jobs.iter());
    let outcomes = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads().min(jobs.len()) {
            scope.spawn(|| {
                while let Some((file, bundle)) =
                    queue.lock().ok().and_then(|mut queue| queue.next())
                {
                    let outcome = render_one(file, bundle, options);
                    outcomes.lock().expect("pushing does not panic").push(outcome);
                    progress.inc(1);
                }
            });
        }
    });
    progress.finish_and_clear();
    let mut outcomes = outcomes.into_inner().expect("pushing does not panic");
    outcomes.sort_by(|a, b| a.file.cmp(&b.file));
    outcomes
}

fn render_one(file: &Path, bundle: &Path, options: &Options) -> Outcome {
    let rendered = store::render_into(Input::Path(file), bundle, options);
    let file = file.display().to_string();
    let error = rendered.as_ref().err().map(|error| match with_flags(error) {
        named if named.contains(&file) => named,
        unnamed => format!("{file}: {unnamed}"),
    });
    let bundle = rendered.is_ok().then(|| bundle.display().to_string());
    Outcome { file, bundle, manifest: rendered.ok(), error }
}

/// Writers take turns, so that each one's cost and progress can be read.
fn add_draft(outcome: &mut Outcome, writer: &writer::Args, options: &Options) {
    let Some(bundle) = &outcome.bundle else { return };
    note(&format!("{bundle}:"));
    let Some(drafted) = writer.consult(bundle.as_ref(), options) else { return };
    match store::save(&drafted.loaded, bundle.as_ref(), &drafted.options) {
        Ok(manifest) => outcome.manifest = Some(manifest),
        Err(error) => outcome.error = Some(format!("{bundle}: {}", with_flags(&error))),
    }
}

const HEADINGS: [&str; 9] =
    ["bundle", "format", ">turns", ">frames", ">~as text", ">~now", ">cut", ">skipped", ">secrets"];

fn row(outcome: &Outcome) -> [String; HEADINGS.len()] {
    let (Some(bundle), Some(manifest)) = (&outcome.bundle, &outcome.manifest) else {
        return [&outcome.file, "failed", "", "", "", "", "", "", ""].map(str::to_owned);
    };
    let lost = |kind| manifest.losses.count(kind);
    [
        bundle.clone(),
        manifest.source.format.name().into(),
        thousands(manifest.source.turns as u64),
        thousands(manifest.frames.len() as u64),
        thousands(manifest.tokens.as_text),
        thousands(manifest.tokens.message()),
        thousands(lost(LossKind::CutTurn)),
        thousands(lost(LossKind::DamagedRecord) + lost(LossKind::UnknownRecord)),
        thousands(lost(LossKind::Secret)),
    ]
}
