//! Turns in, the shell commands that came to their end out, with what their output reports.

use super::shell::ShellLine;
use super::{Action, Turn, TurnNo, numbered};

/// How a client opens the result of a command that did not run to its end.
const UNFINISHED: [&str; 5] = [
    "Process running",
    "running in background",
    "doesn't want to",
    "nterrupted",
    "aborted by user",
];

/// One run of a command line that came to its end.
pub(crate) struct ShellRun<'a> {
    /// The turn of its result.
    pub turn: TurnNo,
    pub line: ShellLine<'a>,
    pub result: &'a Turn,
}

impl<'a> ShellRun<'a> {
    /// The commit that it made, as git prints it: the hash and the subject.
    pub fn commit(&self) -> Option<(&'a str, &'a str)> {
        (self.line.0.contains("git ") && self.line.0.contains("commit")).then_some(())?;
        self.result.text.lines().find_map(|line| {
            let (branch, subject) = line.strip_prefix('[')?.split_once("] ")?;
            let (_, hash) = branch.rsplit_once(' ')?;
            (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
                .then_some((hash, subject))
        })
    }

    /// The address of the pull request or issue that it opened.
    pub fn opened(&self) -> Option<&'a str> {
        let opens = ["gh pr create", "gh issue create"].iter().any(|it| self.line.0.contains(it));
        let mut lines = self.result.text.lines().filter(|_| opens && !self.result.failed());
        let is_new = |line: &&str| line.contains("/pull/") || line.contains("/issues/");
        lines.rfind(|line| line.starts_with("https://") && !line.contains(' ') && is_new(line))
    }
}

/// Every finished shell command after turn `since`, in order.
pub(crate) fn runs(turns: &[Turn], since: TurnNo) -> impl DoubleEndedIterator<Item = ShellRun<'_>> {
    numbered(turns).skip(since as usize).filter_map(|(turn, result)| {
        let Action::Shell(line) = result.call_in(turns)?.action() else { return None };
        let head = &result.text[..result.text.floor_char_boundary(200)];
        (!UNFINISHED.iter().any(|words| head.contains(words))).then_some(ShellRun {
            turn,
            line: ShellLine(line),
            result,
        })
    })
}
