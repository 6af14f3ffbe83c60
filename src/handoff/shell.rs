//! Shell calls in, what they ran and how it went out.
//!
//! This is no shell parser. It finds the programs of a command line well enough to tell a test run
//! from a search, and errs towards saying nothing.

use crate::turn::{Action, Turn, TurnNo, numbered};

const READERS: &str =
    "grep rg ag cat sed nl head tail less ls find wc sort uniq cut tree stat jq awk";
const WRAPPERS: &str = "env time sudo timeout npx bunx uv uvx poetry exec run do then nice";
const RUNNERS: &str = "cargo go npm pnpm yarn bun deno make just mise task gradle gradlew mvn dotnet \
    swift mix rake bundle python python3 node nix zig xcodebuild cmake bazel flutter dart composer php";
const CHECKERS: &str = "pytest jest vitest mocha tsc eslint ruff mypy pyright rspec phpunit ctest \
    tox golangci-lint biome playwright shellcheck";
const CHECKS: &str = "test tests pytest unittest nextest vitest jest rspec lint clippy vet check \
    typecheck tsc build compile verify ci e2e";
/// How a client opens the result of a command that did not run to its end.
const UNFINISHED: [&str; 5] = [
    "Process running",
    "running in background",
    "doesn't want to",
    "nterrupted",
    "aborted by user",
];

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The call that a result answers.
pub fn call_of<'a>(result: &Turn, turns: &'a [Turn]) -> Option<&'a Turn> {
    turns.get((result.call_turn()? as usize).checked_sub(1)?)
}

/// The simple commands of a line, each from its program on, up to any here-document.
fn commands(line: &str) -> impl Iterator<Item = &str> {
    let line = line.split_once("<<").map_or(line, |(before, _)| before);
    let mut quote = None;
    let is_separator = move |c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        quote.is_none() && matches!(c, ';' | '|' | '&' | '\n')
    };
    line.split(is_separator).filter_map(|command| {
        let mut rest = command.trim().trim_start_matches('(');
        loop {
            let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
            let is_prefix = word.contains('=') || word.starts_with(char::is_numeric);
            if !is_prefix && !has(WRAPPERS, word) {
                return Some(rest).filter(|_| !matches!(word, "" | "cd" | "export" | "source"));
            }
            rest = after.trim_start();
        }
    })
}

fn program(command: &str) -> &str {
    let word = command.split(' ').next().unwrap_or(command);
    word.rsplit('/').next().unwrap_or(word)
}

/// Whether a line only lists, searches or prints files.
pub fn only_reads(line: &str) -> bool {
    let reads = |command: &str| match program(command) {
        "git" => ["grep", "diff", "show", "log"].contains(&command.split(' ').nth(1).unwrap_or("")),
        "sed" => !command.contains(" -i"),
        program => has(READERS, program),
    };
    !line.contains("<<") && !line.contains("> ") && commands(line).all(reads)
}

/// Whether a line prints only its own arguments, or runs `snap`.
pub fn only_repeats(line: &str) -> bool {
    commands(line).all(|command| matches!(program(command), "echo" | "printf"))
        || commands(line).any(|command| matches!(program(command), "snap" | "snapctx"))
}

/// Whether a simple command runs tests, a build or a linter.
fn is_check(command: &str) -> bool {
    let program = program(command);
    let arguments = || command.split(' ').skip(1).take(3);
    let only_prepares = |word| has("-c -e install add ci --version --help", word);
    let is_script = program.ends_with(".sh") && program.contains("test");
    let names_check = || arguments().flat_map(|it| it.split([':', '_'])).any(|it| has(CHECKS, it));
    (is_script || has(CHECKERS, program) || has(RUNNERS, program) && names_check())
        && !arguments().take(1).any(only_prepares)
}

/// One run of a command line that came to its end.
pub struct Run<'a> {
    /// The turn of its result.
    pub turn: TurnNo,
    pub line: &'a str,
    pub result: &'a Turn,
}

impl<'a> Run<'a> {
    /// The last of its commands that runs tests, a build or a linter, without its redirections.
    pub fn check(&self) -> Option<&'a str> {
        let check = commands(self.line).filter(|command| is_check(command)).last()?;
        Some(check.split_once('>').map_or(check, |(it, _)| it.trim_end_matches(" 2")).trim())
    }

    /// Whether a failure of `check` would be the whole line's: nothing but `&&` follows it.
    pub fn reports(&self, check: &str) -> bool {
        let after = &self.line[crate::slice::offset_in(self.line, check) + check.len()..];
        let after = after.trim_end().replace("&&", "").replace(">&", "").replace("&>", "");
        !after.contains(['|', ';', '&', '\n'])
    }

    /// Whether the line runs no program but one, so that its failure is that program's.
    pub fn is_single(&self) -> bool {
        commands(&self.line.replace(">&", ">")).count() == 1
    }

    /// The commit that it made, as git prints it: the hash and the subject.
    pub fn commit(&self) -> Option<(&'a str, &'a str)> {
        (self.line.contains("git ") && self.line.contains("commit")).then_some(())?;
        self.result.text.lines().find_map(|line| {
            let (branch, subject) = line.strip_prefix('[')?.split_once("] ")?;
            let (_, hash) = branch.rsplit_once(' ')?;
            (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
                .then_some((hash, subject))
        })
    }

    /// The address of the pull request or issue that it opened.
    pub fn opened(&self) -> Option<&'a str> {
        let opens = ["gh pr create", "gh issue create"].iter().any(|it| self.line.contains(it));
        let mut lines = self.result.text.lines().filter(|_| opens && !self.result.failed());
        let is_new = |line: &&str| line.contains("/pull/") || line.contains("/issues/");
        lines.rfind(|line| line.starts_with("https://") && !line.contains(' ') && is_new(line))
    }
}

/// Every finished shell command after turn `since`, in order.
pub fn runs(turns: &[Turn], since: TurnNo) -> impl DoubleEndedIterator<Item = Run<'_>> {
    numbered(turns).skip(since as usize).filter_map(|(turn, result)| {
        let Action::Shell(line) = call_of(result, turns)?.action() else { return None };
        let head = &result.text[..result.text.floor_char_boundary(200)];
        (!UNFINISHED.iter().any(|words| head.contains(words))).then_some(Run { turn, line, result })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The check in a line, and whether the line's status is its own.
    fn check_in(line: &str) -> Option<(&str, bool)> {
        static RESULT: std::sync::LazyLock<Turn> =
            std::sync::LazyLock::new(|| Turn::result("Bash", None, false, ""));
        let run = Run { turn: 1, line, result: &RESULT };
        run.check().map(|check| (check, run.reports(check)))
    }

    #[test]
    fn checks_are_told_from_commands_that_only_mention_tests() {
        let piped = "cd a && CI=1 npm run test:unit 2>&1 | tail";
        assert_eq!(check_in(piped), Some(("npm run test:unit", false)));
        let quoted = "timeout 60 .venv/bin/pytest -k 'a|b' 2>&1 && echo ok";
        assert_eq!(check_in(quoted), Some((".venv/bin/pytest -k 'a|b'", true)));
        for line in
            ["grep -r test src", "git commit -m 'x; cargo test'", "cat <<E\nnpm test\nE", "npm ci"]
        {
            assert_eq!(check_in(line), None, "{line}");
        }
    }
}
