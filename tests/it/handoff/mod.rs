//! The handoff: its sections, its verdicts, a person's edits, and `snap check`.

mod check;
mod drafts;
mod edits;
mod files;
mod sections;
mod verdicts;
mod words;

use snapctx::internals::transcript::Transcript;
use snapctx::internals::{formats, handoff};
use snapctx::{Format, Handoff, Role, Turn, Wishes};

use crate::support::{Sandbox, corpus, fixture};

/// A history built turn by turn.
#[derive(Clone)]
struct Talk(Transcript);

impl Talk {
    /// Opens with this message from the user.
    fn new(request: &str) -> Self {
        let mut transcript = formats::read(b"nothing", Some(Format::Text)).unwrap();
        transcript.turns.clear();
        Self(transcript).user(request)
    }

    fn say(mut self, role: Role, text: &str) -> Self {
        self.0.turns.push(Turn::new(role, text));
        self
    }

    fn user(self, text: &str) -> Self {
        self.say(Role::User, text)
    }

    fn reply(self, text: &str) -> Self {
        self.say(Role::Assistant, text)
    }

    /// A call and its result: two turns.
    fn call(mut self, tool: &str, args: &[(&str, &str)], failed: bool, output: &str) -> Self {
        self.0.turns.push(Turn::call(tool, args.iter().copied()));
        let call = self.0.turns.len() as u32;
        self.0.turns.push(Turn::result(tool, Some(call), failed, output));
        self
    }

    fn run(self, command: &str, output: &str) -> Self {
        self.call("Bash", &[("command", command)], false, output)
    }

    fn fail(self, command: &str, output: &str) -> Self {
        self.call("Bash", &[("command", command)], true, output)
    }

    fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let args = [("file_path", path), ("old_string", old), ("new_string", new)];
        let mut talk = self.call("Edit", &args, false, "ok");
        talk.0.turns.last_mut().unwrap().tool.as_mut().unwrap().changed = vec![path.into()];
        talk
    }

    fn write(&self, wishes: &Wishes, earlier: Option<&Handoff>) -> Handoff {
        snapctx::internals::write_handoff(
            &self.0,
            wishes,
            None,
            earlier,
            handoff::Project::inspect(&self.0).as_ref(),
        )
    }

    fn drafted(&self, draft: &str, earlier: Option<&Handoff>) -> Handoff {
        snapctx::internals::write_handoff(&self.0, &Wishes::default(), Some(draft), earlier, None)
    }

    fn handoff(&self) -> Handoff {
        self.write(&Wishes::default(), None)
    }

    fn items(&self, title: &str) -> Vec<String> {
        items(&self.handoff().markdown, title)
    }
}

/// The list items under a heading, without their bullets.
fn items(markdown: &str, title: &str) -> Vec<String> {
    let lines = markdown.lines().skip_while(|line| *line != format!("## {title}")).skip(1);
    let lines = lines.take_while(|line| !line.starts_with("## "));
    lines.filter_map(|line| line.strip_prefix("- ")).map(str::to_owned).collect()
}

/// Asserts that there is one line for each fragment, holding it.
#[track_caller]
fn assert_lines(lines: &[String], fragments: &[&str]) {
    let matches = lines.iter().zip(fragments).all(|(line, fragment)| line.contains(fragment));
    assert!(matches && lines.len() == fragments.len(), "{lines:#?} against {fragments:#?}");
}

#[test]
fn the_samples_verdict_lines_are_listed_with_their_evidence() {
    let sandbox = Sandbox::new();
    sandbox.stdout(&["render", &fixture("sample.jsonl"), "-o", "b.snap", "--images", "never"]);
    insta::assert_snapshot!("sample", sandbox.read("b.snap/HANDOFF.md"));
    assert!(sandbox.stdout(&["check", "b.snap"]).ends_with("7 evidenced, 0 faults\n"));
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn real_handoffs_pass_their_own_check_and_are_short() {
    let corpus = corpus();
    let facts = std::fs::read(corpus.join("facts.json")).unwrap();
    let facts: serde_json::Map<_, _> = serde_json::from_slice(&facts).unwrap();
    let checked = facts.keys().map(|name| {
        let mut transcript = formats::read_file(&corpus.join(name), None).unwrap();
        snapctx::internals::clean::transcript(&mut transcript);
        let handoff =
            snapctx::internals::write_handoff(&transcript, &Wishes::default(), None, None, None);
        let checked = handoff::check(&handoff, &transcript, None);
        assert!(checked.ok, "{name}: {:#?}", checked.findings);
        checked.words
    });
    let mut words: Vec<usize> = checked.collect();
    words.sort_unstable();
    assert!(words[words.len() - 1] <= 350, "{words:?}");
}
