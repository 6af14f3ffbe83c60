//! One render of the handoff: new wishes and a new draft join the earlier ones, the sheet is composed,
//! and a person's edits are put back.

use serde::{Deserialize, Serialize};

use super::compose::compose;
use super::draft::{Draft, Given, Scope};
use super::edits;
use super::markdown::{Entry, Markdown};
use super::notebook::Notebook;
use super::project::Project;
use super::sheet::Section;
use super::stored::{Handoff, State};
use super::text::{redacted, squeezed};
use crate::transcript::Transcript;

/// What the user asks of the handoff, beyond what the transcript says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wishes {
    /// The goal, in the user's words. It lasts through later renders.
    pub goal: Option<String>,
    /// What must be true for the work to be finished. It lasts too.
    pub done: Option<String>,
    /// Rules to add under Constraints. They last too.
    pub pins: Vec<String>,
    /// What the next session is for. Turns, files and leads are ranked by it, in this render only.
    pub focus: Option<String>,
}

/// What a handoff is written from, beside the transcript.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub wishes: &'a Wishes,
    /// A writer's new draft.
    pub draft: Option<&'a str>,
    /// The handoff of the bundle being rendered again, or of the bundle that this session opened
    /// with. Its pins, drafts and edits last.
    pub earlier: Option<&'a Handoff>,
    pub project: Option<&'a Project>,
}

/// Writes the handoff of a cleaned transcript.
pub fn write(transcript: &Transcript, inputs: Inputs, notebook: &mut Notebook) -> Handoff {
    let Inputs { wishes, draft, earlier, project } = inputs;
    let mut state = earlier.map(|it| it.state.clone()).unwrap_or_default();
    let old = std::mem::take(&mut state.generated);
    // An emptied file is a request to start afresh, not to delete every line for good.
    let edited = earlier.map(|it| &*it.markdown).filter(|markdown| !markdown.trim().is_empty());
    let edited = edited.filter(|markdown| *markdown != old || !state.deleted.is_empty());
    let mut theirs = Markdown::parse(&redacted(edited.unwrap_or_default()));
    let mut old = Markdown::parse(edited.map_or("", |_| &old));
    for content in pin(wishes, &mut state, &mut theirs) {
        old.parts.iter_mut().for_each(|part| part.entries.retain(|it| it.content() != content));
        state.deleted.remove(&content);
    }

    take(draft, &mut state, transcript, notebook);
    let focus = wishes.focus.as_deref().filter(|focus| !focus.trim().is_empty()).map(redacted);
    let sheet = compose(transcript, notebook, &state.pinned, focus.as_deref(), project);
    // Names from git and text of a lost bundle have not been through the cleaner.
    state.generated = redacted(&sheet.to_string()).into_owned();
    let markdown = if edited.is_some() {
        edits::merge(&old, theirs, Markdown::parse(&state.generated), &mut state.deleted)
            .to_string()
    } else {
        state.deleted.clear();
        state.generated.clone()
    };
    Handoff { markdown, state }
}

/// Adds the wishes to the pins, and returns what is newly pinned.
fn pin(wishes: &Wishes, state: &mut State, theirs: &mut Markdown) -> Vec<String> {
    let line = |wish: &String| {
        let words = squeezed(&redacted(wish));
        (!words.is_empty()).then(|| format!("- \"{words}\" (pinned)"))
    };
    let (pinned, mut renewed) = (&mut state.pinned, Vec::new());
    for (wish, pin, section) in [
        (&wishes.goal, &mut pinned.goal, Section::Goal),
        (&wishes.done, &mut pinned.done, Section::DoneMeans),
    ] {
        let Some(line) = wish.as_ref().and_then(line) else { continue };
        // The same wish again, as from a script, is no reason to undo an edit.
        if pin.replace(vec![line.clone()]).is_none_or(|earlier| earlier != [&*line]) {
            theirs.section_mut(section).clear();
            renewed.push(line);
        }
    }
    for line in wishes.pins.iter().filter_map(line) {
        if !pinned.rules.contains(&line) {
            pinned.rules.push(line.clone());
            renewed.push(line);
        }
    }
    renewed.into_iter().map(|line| Entry::new(line).content()).collect()
}

/// Checks all drafts, and keeps the new one if any of its lines holds.
fn take(draft: Option<&str>, state: &mut State, transcript: &Transcript, notebook: &mut Notebook) {
    let new = draft.map(|draft| {
        let new = Given::new(&redacted(draft), &transcript.turns);
        // The same draft again has seen no more than it had.
        let same = state.drafts.iter().position(|old| old.markdown == new.markdown);
        same.map_or(new, |at| state.drafts.remove(at))
    });
    let last = new.as_ref().map(|new| Draft::parse(&new.markdown, Scope::Whole, new.saw));
    notebook.read(transcript, &state.drafts, last);
    let latest = notebook.ledger.latest.as_ref();
    state.drafts.extend(new.filter(|_| latest.is_some_and(|it| it.accepted > 0)));
    state.refused = latest.iter().flat_map(|it| &it.refused).map(ToString::to_string).collect();
    state.saw = notebook.ledger.saw;
}
