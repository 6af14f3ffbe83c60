//! A handoff and the working tree in, where they disagree out.

use foldhash::HashSet;
use jiff::Timestamp;

use super::finding::{Finding, Problem, Standing};
use crate::handoff::facts::files::{Edited, FROM_GIT, HEAD, position};
use crate::handoff::markdown::Markdown;
use crate::handoff::project::Project;
use crate::handoff::sheet::Section;
use crate::handoff::text::{code, list};
use crate::transcript::Transcript;
use crate::turn::Action;

const NAMED: usize = 8;

/// Warns of each verdict that names a file, or rests on reading one, that has changed since.
pub fn stale(
    verdicts: &[Standing],
    transcript: &Transcript,
    project: Option<&Project>,
) -> Vec<Finding> {
    let edited = Edited::of(transcript);
    let edited = edited.in_order();
    let ended = transcript.session.updated.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
    let stale = verdicts.iter().filter_map(|Standing { line, verdict, .. }| {
        let evidence = verdict.turn?;
        let call = transcript.turns[evidence as usize - 1].call_in(&transcript.turns);
        let source = match call.map(|call| call.action()) {
            Some(Action::Read(text) | Action::Shell(text)) => text,
            _ => "",
        };
        let mut paths = [&verdict.claim, &verdict.quote, source].into_iter().flat_map(paths_in);
        let change = paths.find_map(|path| {
            let path = transcript.relative(path);
            let last_edit = edited.iter().rfind(|(_, known)| is_same_file(known, path));
            let path = last_edit.map_or(path, |(_, known)| known);
            let name = code(path);
            if let Some((turn, _)) = last_edit.filter(|(turn, _)| *turn > evidence) {
                return Some(format!("{name} was edited after this evidence, in turn {turn}"));
            }
            let is_newer = project?.modified(path)? > ended?;
            is_newer.then(|| format!("{name} has changed since the session's last turn"))
        });
        Some(Problem::Stale.at(*line, change?))
    });
    stale.collect()
}

/// The words of a text that look like the name of a file.
fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"/\\._-".contains(c));
    words.map(|word| word.trim_end_matches('.')).filter(|word| {
        word.rsplit_once('.')
            .is_some_and(|(_, extension)| extension.starts_with(char::is_alphabetic))
    })
}

fn is_same_file(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|folder| folder.is_empty() || folder.ends_with(['/', '\\']))
}

/// Holds Files changed against the edit calls, the folder and git.
pub fn files(sheet: &Markdown, transcript: &Transcript, project: Option<&Project>) -> Vec<Finding> {
    let edited = Edited::of(transcript);
    let edited: Vec<&str> = edited.in_order().into_iter().map(|(_, path)| path).collect();
    let git = project.and_then(|it| it.git.as_ref());
    let from_git = git.iter().flat_map(|git| &git.changed).map(String::as_str);
    let changed: HashSet<&str> = edited.iter().copied().chain(from_git).collect();
    let mut findings = Vec::new();
    let mut is_cut = false;
    for entry in sheet.section(Section::Files) {
        let content = entry.content();
        is_cut |= content.ends_with("manifest.json.")
            || content.starts_with(FROM_GIT) && content.ends_with(" more");
        let quoted = content.strip_prefix('`').and_then(|rest| rest.split('`').next());
        let named = quoted.or(paths_in(&content).next().filter(|path| content.starts_with(path)));
        let problem = match (named.map(|path| transcript.relative(path)), git) {
            (Some(path), _) if project.is_some_and(|it| it.modified(path).is_none()) => {
                format!("{} is not in the working tree", code(path))
            }
            (Some(path), _) if !changed.iter().any(|known| is_same_file(known, path)) => {
                format!("nothing shows that {} was changed", code(path))
            }
            (None, Some(git))
                if content.starts_with(HEAD)
                    && !(content.contains(&git.head) && content.contains(&code(&git.branch))) =>
            {
                format!("the working tree is now on {}", position(git))
            }
            _ => continue,
        };
        findings.push(Problem::Files.at(entry.number, problem));
    }
    let text = sheet.to_string();
    let is_named = |path: &&str| text.contains(path.rsplit(['/', '\\']).next().unwrap_or(path));
    let mut missing: Vec<&str> =
        changed.into_iter().filter(|path| !is_cut && !is_named(path)).collect();
    missing.sort_unstable();
    if !missing.is_empty() {
        let names = list(&missing, NAMED);
        findings.push(Problem::Files.at(None, format!("leaves out changed files: {names}")));
    }
    findings
}
