//! Lines of the source that match a pattern, with their turn and role.

use std::fmt::Write;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::thread::{Thread, address};
use crate::error::{Error, Remedy, Result};
use crate::turn::{Role, Turn, TurnNo};

/// What to look for.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// A regular expression, matched against one line at a time.
    pub pattern: String,
    /// Take the pattern as plain text.
    pub fixed: bool,
    /// Let upper and lower case match each other.
    pub ignore_case: bool,
    /// How many lines to give before and after each match, within its turn.
    pub context: usize,
}

/// A line that matched, or one beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Line<'a> {
    /// The subagent whose turn holds it; `None` for the session's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<u32>,
    /// The turn that holds it.
    pub turn: TurnNo,
    /// Who that turn is from.
    pub role: Role,
    /// Its place in the turn, counted from 1.
    pub line: usize,
    /// False for a line of context.
    pub matched: bool,
    /// Its exact text.
    pub text: &'a str,
}

impl Search {
    /// The matching lines of a whole history, in order, with their context.
    pub fn run<'a>(&self, turns: &'a [Turn]) -> Result<Vec<Line<'a>>> {
        Ok(self.find(&self.regex()?, None, 1, turns))
    }

    /// The same for several histories, such as a session's and its subagents'.
    pub fn run_all<'a>(&self, threads: &'a [Thread]) -> Result<Vec<Line<'a>>> {
        let regex = self.regex()?;
        let each = threads.iter().map(|it| self.find(&regex, it.subagent, it.first, &it.turns));
        Ok(each.flatten().collect())
    }

    fn find<'a>(
        &self,
        regex: &Regex,
        subagent: Option<u32>,
        first: TurnNo,
        turns: &'a [Turn],
    ) -> Vec<Line<'a>> {
        let mut found = Vec::new();
        for (number, turn) in
            (first..=TurnNo::MAX).zip(turns).filter(|(_, turn)| regex.is_match(&turn.text))
        {
            let lines: Vec<&str> = turn.text.lines().collect();
            let matched: Vec<bool> = lines.iter().map(|line| regex.is_match(line)).collect();
            let mut given = 0;
            for at in (0..lines.len()).filter(|&at| matched[at]) {
                let end = at.saturating_add(self.context).min(lines.len() - 1) + 1;
                found.extend((at.saturating_sub(self.context).max(given)..end).map(|index| Line {
                    subagent,
                    turn: number,
                    role: turn.role,
                    line: index + 1,
                    matched: matched[index],
                    text: lines[index],
                }));
                given = end;
            }
        }
        found
    }

    /// The lines as grep prints them: `41:result:text` for a match, dashes for context.
    /// A subagent's turn is written `a2.41`.
    pub fn listing(&self, lines: &[Line]) -> String {
        let mut listing = String::new();
        let mut next = None;
        for line in lines {
            let turn = (line.subagent, line.turn);
            if self.context > 0 && next.is_some_and(|next| next != (turn, line.line)) {
                listing.push_str("--\n");
            }
            next = Some((turn, line.line.saturating_add(1)));
            let mark = if line.matched { ':' } else { '-' };
            let (turn, role) = (address(line.subagent, line.turn), line.role.name());
            let _ = writeln!(listing, "{turn}{mark}{role}{mark}{}", line.text);
        }
        listing
    }

    fn regex(&self) -> Result<Regex> {
        let pattern = if self.fixed { regex::escape(&self.pattern) } else { self.pattern.clone() };
        let built =
            RegexBuilder::new(&pattern).case_insensitive(self.ignore_case).multi_line(true).build();
        built.map_err(|error| Error::Avoidable(Remedy::FixedPattern.to(error.to_string())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grep(search: Search) -> String {
        let turns = [
            Turn::new(Role::User, "Pool?"),
            Turn::result("Bash", None, false, "a\npool (3)\npool\nb\nc\nd\npool"),
        ];
        search.listing(&search.run(&turns).unwrap())
    }

    #[test]
    fn overlapping_context_is_given_once() {
        let found = grep(Search { pattern: "^pool".into(), context: 1, ..Search::default() });
        assert_eq!(
            found,
            "2-result-a\n2:result:pool (3)\n2:result:pool\n2-result-b\n--\n2-result-d\n2:result:pool\n"
        );
    }

    #[test]
    fn fixed_text_and_case() {
        let search = Search { pattern: "pool?".into(), fixed: true, ignore_case: true, context: 0 };
        assert_eq!(grep(search), "1:user:Pool?\n");
    }

    #[test]
    fn a_match_does_not_cross_lines() {
        assert_eq!(grep(Search { pattern: r"b\sc".into(), ..Search::default() }), "");
    }
}
