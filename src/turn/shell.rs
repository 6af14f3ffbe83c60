//! A command line in, what kind of work it does out.
//!
//! This is no shell parser. It finds the programs of a command line well enough to tell a test run
//! from a search, and errs towards saying nothing.

use std::mem::take;

const READERS: &str =
    "grep rg ag cat sed nl head tail less ls find wc sort uniq cut tree stat jq awk";
const WRAPPERS: &str = "env time sudo timeout npx bunx uv uvx poetry exec run do then nice";
const RUNNERS: &str = "cargo go npm pnpm yarn bun deno make just mise task gradle gradlew mvn dotnet \
    swift mix rake bundle python python3 node nix zig xcodebuild cmake bazel flutter dart composer php";
const CHECKERS: &str = "pytest jest vitest mocha tsc eslint ruff mypy pyright rspec phpunit ctest \
    tox golangci-lint biome playwright shellcheck";
const CHECKS: &str = "test tests pytest unittest nextest vitest jest rspec lint clippy vet check \
    typecheck tsc build compile verify ci e2e";

/// A line that the agent gave to the shell.
#[derive(Clone, Copy)]
pub(crate) struct ShellLine<'a>(pub &'a str);

impl<'a> ShellLine<'a> {
    /// Whether it only lists, searches or prints files.
    pub fn only_reads(self) -> bool {
        !self.redirects() && commands(self.0).all(reads)
    }

    fn redirects(self) -> bool {
        self.0.contains("<<") || self.0.contains("> ")
    }

    /// The files that it prints, if it only reads.
    pub(super) fn prints(self) -> Vec<&'a str> {
        let only_reads = self.only_reads();
        commands(self.0).filter(|_| only_reads).flat_map(printed).collect()
    }

    /// Whether it runs `snap show` or `snap grep`, and nothing else but filters of their output.
    pub(super) fn only_looks_up(self) -> bool {
        let looks_up = |command| is_snap(command) && has("show grep", first_argument(command));
        let filters = |command| reads(command) && printed(command).is_empty();
        self.0.contains("snap")
            && !self.redirects()
            && commands(self.0).any(looks_up)
            && commands(self.0).all(|command| looks_up(command) || filters(command))
    }

    /// Whether it prints only its own arguments, or runs `snap`.
    pub fn only_repeats(self) -> bool {
        commands(self.0).all(|command| matches!(program(command), "echo" | "printf"))
            || commands(self.0).any(is_snap)
    }

    /// The last of its commands that runs tests, a build or a linter, without its redirections.
    pub fn check(self) -> Option<&'a str> {
        let check = commands(self.0).filter(|command| is_check(command)).last()?;
        Some(check.split_once('>').map_or(check, |(it, _)| it.trim_end_matches(" 2")).trim())
    }

    /// Whether a failure of `check` would be the whole line's: nothing but `&&` follows it.
    pub fn reports(self, check: &str) -> bool {
        let after = &self.0[crate::slice::offset_in(self.0, check) + check.len()..];
        let after = after.trim_end().replace("&&", "").replace(">&", "").replace("&>", "");
        !after.contains(['|', ';', '&', '\n'])
    }

    /// Whether it runs no program but one, so that its failure is that program's.
    pub fn is_single(self) -> bool {
        commands(&self.0.replace(">&", ">")).count() == 1
    }
}

fn split_outside_quotes(text: &str, separates: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut quote = None;
    text.split(move |c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        quote.is_none() && separates(c)
    })
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The simple commands of a line, each from its program on, up to any here-document.
fn commands(line: &str) -> impl Iterator<Item = &str> {
    let line = line.split_once("<<").map_or(line, |(before, _)| before);
    split_outside_quotes(line, |c| matches!(c, ';' | '|' | '&' | '\n')).filter_map(|command| {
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

/// Whether a simple command only lists, searches or prints files.
fn reads(command: &str) -> bool {
    match program(command) {
        "git" => has("grep diff show log", first_argument(command)),
        "sed" => !command.contains(" -i"),
        program => has(READERS, program),
    }
}

fn first_argument(command: &str) -> &str {
    command.split(' ').nth(1).unwrap_or_default()
}

fn is_snap(command: &str) -> bool {
    matches!(program(command), "snap" | "snapctx")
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

/// The files that a simple command prints.
fn printed(command: &str) -> Vec<&str> {
    let program = program(command);
    let takes_value: &[&str] = match program {
        "cat" | "less" => &[],
        "head" | "tail" => &["-n", "-c"],
        "nl" => &["-b", "-n", "-s", "-v", "-w"],
        "sed" => &["-e", "-f"],
        _ => return Vec::new(),
    };
    let mut words = split_outside_quotes(command, |c| c == ' ').filter(|it| !it.is_empty()).skip(1);
    let (mut files, mut awaits_script) = (Vec::new(), program == "sed");
    while let Some(word) = words.next() {
        if takes_value.contains(&word) {
            words.next();
            awaits_script = false;
        } else if !word.starts_with('-') && !word.contains('>') && !take(&mut awaits_script) {
            files
                .push(word.trim_start_matches('<').trim_end_matches(')').trim_matches(['"', '\'']));
        }
    }
    files.retain(|file| !file.is_empty());
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The check in a line, and whether the line's status is its own.
    fn check_in(line: &str) -> Option<(&str, bool)> {
        ShellLine(line).check().map(|check| (check, ShellLine(line).reports(check)))
    }

    #[test]
    fn a_line_prints_files_only_if_it_does_nothing_else() {
        for (line, files) in [
            ("cat a.rs 'b c.rs' 2>/dev/null", &["a.rs", "b c.rs"][..]),
            ("cd x && sed -n '1,20p;40p' a.rs; head -n 5 b.rs", &["a.rs", "b.rs"]),
            ("nl -ba a.rs | sed -n 1,9p", &["a.rs"]),
            ("sed -n -e 1p a.rs 2>&1", &["a.rs"]),
            ("rg x src | head -20", &[]),
            ("sed -i s/a/b/ a.rs", &[]),
            ("cat a.rs > b.rs", &[]),
            ("make && cat log", &[]),
        ] {
            assert_eq!(ShellLine(line).prints(), files, "{line}");
        }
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
