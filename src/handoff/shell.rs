//! Shell calls in, what they ran and how it went out.
//!
//! This is no shell parser. It finds the programs of a command line well enough to tell a test run
//! from a search, and errs towards saying nothing.

use super::prose::{WordSet, clip, key};
use crate::transcript::{Action, Turn, TurnNo, numbered};

/// How much of the end of a result is read for a verdict on the run.
const SUMMARY_BYTES: usize = 1500;

static READERS: WordSet =
    WordSet::new("grep rg ag cat sed nl head tail less ls find wc sort uniq cut tree stat jq awk");
static WRAPPERS: WordSet =
    WordSet::new("env time sudo timeout npx bunx uv uvx poetry exec run do then nice");
static RUNNERS: WordSet = WordSet::new(
    "cargo go npm pnpm yarn bun deno make just mise task gradle gradlew mvn dotnet swift mix rake \
     bundle python python3 node bash sh nix zig xcodebuild cmake bazel flutter dart composer php",
);
static CHECKERS: WordSet = WordSet::new(
    "pytest jest vitest mocha tsc eslint ruff mypy pyright rspec phpunit ctest tox golangci-lint \
     biome playwright shellcheck",
);
static CHECKS: WordSet = WordSet::new(
    "test tests pytest unittest nextest vitest jest rspec lint clippy vet check typecheck tsc \
     build compile verify ci e2e",
);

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
            if !is_prefix && !WRAPPERS.has(key(word)) {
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
        program => READERS.has(key(program)),
    };
    !line.contains("<<") && !line.contains("> ") && commands(line).all(reads)
}

/// Whether a line prints only its own arguments, or runs `snap`.
pub fn only_repeats(line: &str) -> bool {
    commands(line).all(|command| matches!(program(command), "echo" | "printf"))
        || commands(line).any(|command| matches!(program(command), "snap" | "snapctx"))
}

/// The file that a line prints, as agents without a tool for reading do.
pub fn printed_file(line: &str) -> Option<&str> {
    let first = commands(line).next().filter(|_| only_reads(line))?;
    let path = first.split_whitespace().next_back()?.trim_matches(['"', '\'']);
    let prints = matches!(program(first), "cat" | "sed" | "nl" | "head");
    (prints && path.contains('.') && !path.contains(['*', '>', '$'])).then_some(path)
}

/// The paths whose edits a line throws away. The empty path stands for all.
pub fn restored_paths(line: &str) -> impl Iterator<Item = &str> {
    let restores = commands(line).filter(|command| !command.contains("--staged"));
    let paths = restores.filter_map(|command| {
        command.strip_prefix("git restore ").or(command.strip_prefix("git checkout "))
    });
    let paths = paths.flat_map(str::split_whitespace).filter(|word| word.contains('.'));
    paths.map(|path| if path == "." { "" } else { path.trim_start_matches("./") })
}

/// The test, build and lint commands of a line, without their redirections.
fn checks_in(line: &str) -> impl Iterator<Item = &str> {
    let checks = commands(line).filter(|command| {
        let program = program(command);
        let is_script = program.ends_with(".sh") && program.contains("test");
        let arguments = command.split(' ').skip(1).take(4);
        let mut words = arguments.flat_map(|word| word.split([':', '_', '-']));
        is_script
            || CHECKERS.has(key(program))
            || RUNNERS.has(key(program))
                && words.any(|word| CHECKS.has(key(word)))
                && !command.contains(" -c ")
                && !command.contains(" -e ")
    });
    checks.map(|check| {
        check.split_once('>').map_or(check, |(it, _)| it.trim_end_matches(" 2")).trim()
    })
}

/// One finished run of a command.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The turn of its result.
    pub turn: TurnNo,
    pub passed: bool,
    command: &'a str,
    output: &'a str,
}

impl<'a> Run<'a> {
    /// The run that a result reports, if it is one of a shell command that ran to its end.
    pub fn of(turn: TurnNo, result: &'a Turn, turns: &'a [Turn]) -> Option<Self> {
        let Action::Shell(command) = call_of(result, turns)?.action() else { return None };
        let output = result.text.as_str();
        let head = &output[..output.floor_char_boundary(200)];
        let unfinished =
            ["Process running", "running in background", "doesn't want to", "nterrupted"];
        let finished = !unfinished.iter().any(|words| head.contains(words));
        finished.then_some(Self { turn, passed: !result.failed(), command, output })
    }

    /// The start of the command, fit to stand between backticks.
    pub fn command(&self) -> String {
        let fits = |(at, word): &(usize, &str)| *at == 0 || *at < 7 && word.len() <= 48;
        let words = self.command.split_whitespace().enumerate().take_while(fits).count();
        let kept: Vec<&str> = self.command.split_whitespace().take(words).collect();
        let mark = if self.command.split_whitespace().nth(words).is_some() { " …" } else { "" };
        (clip(&kept.join(" "), 8) + mark).replace('`', "'")
    }

    /// The command in full, if it is short enough to be copied from a handoff.
    pub fn repeatable(&self) -> Option<&'a str> {
        Some(self.command).filter(|it| it.len() <= 300 && !it.contains(['`', '\n']))
    }

    /// Whether both run the same tool for the same purpose, whatever their arguments.
    pub fn is_like(&self, other: &Self) -> bool {
        self.kind() == other.kind()
    }

    /// The program and the first word that says what it checks.
    pub fn kind(&self) -> (&'a str, Option<&'a str>) {
        let mut words = self.command.split([' ', ':']).skip(1);
        (program(self.command), words.find(|word| CHECKS.has(key(word))))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.command == other.command
    }

    pub fn only_reads(&self) -> bool {
        only_reads(self.command)
    }

    /// The line that says best why it failed.
    pub fn telling_line(&self) -> Option<&'a str> {
        let is_frame = |line: &str| line.starts_with("at ") || line.starts_with("Traceback");
        let lines = self.summary().lines().map(str::trim);
        let mut lines = lines.filter(|line| line.len() > 8 && !is_frame(line) && !is_status(line));
        let named = lines.clone().find(|line| opens_with_failure(line) || line.contains("Error: "));
        named
            .or_else(|| lines.clone().find(|line| counts_failures(line)))
            .or_else(|| lines.next_back())
    }

    /// The commit that it made, as git prints it: the hash and the subject.
    pub fn commit(&self) -> Option<(&'a str, &'a str)> {
        (self.passed && self.command.contains("git ") && self.command.contains("commit"))
            .then_some(())?;
        self.output.lines().find_map(|line| {
            let (branch, subject) = line.strip_prefix('[')?.split_once("] ")?;
            let (_, hash) = branch.rsplit_once(' ')?;
            (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
                .then_some((hash, subject))
        })
    }

    fn summary(&self) -> &'a str {
        let start = self.output.len().saturating_sub(SUMMARY_BYTES);
        let tail = &self.output[self.output.floor_char_boundary(start)..];
        if start == 0 { tail } else { tail.split_once('\n').unwrap_or_default().1 }
    }
}

/// Every finished shell command, in order.
pub fn runs(turns: &[Turn]) -> impl DoubleEndedIterator<Item = Run<'_>> {
    numbered(turns).filter_map(|(number, result)| Run::of(number, result, turns))
}

/// The runs of tests, builds and linters, in order.
pub fn checks(turns: &[Turn]) -> Vec<Run<'_>> {
    let mut checks = Vec::new();
    for run in runs(turns) {
        let mut found: Vec<&str> = checks_in(run.command).collect();
        if found.is_empty() {
            continue;
        }
        // A pipe into `tail` hides the exit status, so the output is read too.
        let summary = run.summary();
        let says_passed = [" 0 fail", " passed", " passing"].iter().any(|it| summary.contains(it));
        let says_failed = summary
            .lines()
            .any(|line| counts_failures(line) || !says_passed && opens_with_failure(line));
        let is_alone = || commands(run.command).filter(|it| !only_reads(it)).count() == found.len();
        let passed = !says_failed && (run.passed || says_passed && !is_alone());
        if !passed {
            // Of several checks in one line, only the last is sure not to have passed.
            found.drain(..found.len() - 1);
        }
        checks.extend(found.into_iter().map(|command| Run { command, passed, ..run }));
    }
    checks
}

/// Whether a line is the client's own word on how a command ended.
pub fn is_status(line: &str) -> bool {
    const WORDS: &[&str] = &[
        "xit code",
        "xited with",
        "<returncode>",
        "[error]",
        "Wall time",
        "Chunk ID",
        "token count",
        "no output)",
    ];
    WORDS.iter().any(|words| line.contains(words))
}

fn opens_with_failure(line: &str) -> bool {
    const OPENINGS: &[&str] =
        &["FAIL", "--- FAIL", "error:", "error[", "ERROR", "not ok", "Traceback", "npm ERR"];
    OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening))
        || line.contains("error TS")
}

fn counts_failures(line: &str) -> bool {
    let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    line.match_indices(" fail").chain(line.match_indices(" error")).any(|(at, _)| {
        let before = line[..at].rsplit([' ', '(']).next();
        before.is_some_and(is_count) || line[at..].strip_prefix(" fail ").is_some_and(is_count)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_in(line: &str) -> Option<&str> {
        checks_in(line).next()
    }

    #[test]
    fn checks_are_told_from_commands_that_only_mention_tests() {
        assert_eq!(
            check_in("cd a && CI=1 npm run test:unit 2>&1 | tail"),
            Some("npm run test:unit")
        );
        assert_eq!(
            check_in("timeout 60 .venv/bin/pytest -k 'a|b'"),
            Some(".venv/bin/pytest -k 'a|b'")
        );
        for line in ["grep -r test src", "git commit -m 'x; cargo test'", "cat <<E\nnpm test\nE"] {
            assert_eq!(check_in(line), None, "{line}");
        }
    }

    #[test]
    fn a_count_of_zero_is_no_failure() {
        assert!(counts_failures("Tests: 2 failed, 40 passed") && counts_failures("# fail 1"));
        assert!(
            !counts_failures("test result: ok. 42 passed; 0 failed")
                && !counts_failures("# fail 0")
        );
    }
}
