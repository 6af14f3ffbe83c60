//! An export in, its headings, prose, reasoning and calls out. Together they are all of its text.

use crate::slice::offset_in;

#[derive(Clone, Copy)]
pub(super) enum Block<'t> {
    Heading(Heading<'t>),
    Prose(&'t str),
    Reasoning(&'t str),
    Call(&'t str),
}

impl<'t> Block<'t> {
    pub fn text(&self) -> &'t str {
        match *self {
            Self::Heading(Heading { line: text, .. })
            | Self::Prose(text)
            | Self::Reasoning(text)
            | Self::Call(text) => text,
        }
    }
}

/// A line such as `_**Agent - sidechain (gpt-5 2027-01-02 09:00:00Z)**_`.
#[derive(Clone, Copy)]
pub(super) struct Heading<'t> {
    pub line: &'t str,
    pub is_users: bool,
    pub is_subagents: bool,
    /// Whether a rule comes just before it.
    pub is_ruled: bool,
}

impl<'t> Heading<'t> {
    fn parse(line: &'t str, is_ruled: bool) -> Option<Self> {
        let inner = line.strip_prefix("_**")?.strip_suffix("**_")?;
        let (speaker, about) = inner.split_once(' ').unwrap_or((inner, ""));
        let is_known = matches!(speaker, "User" | "Agent" | "Assistant" | "")
            && (about.is_empty() || about.starts_with(['(', '-']));
        let (is_users, is_subagents) = (speaker == "User", about.contains("sidechain"));
        is_known.then_some(Self { line, is_users, is_subagents, is_ruled })
    }

    pub fn model(&self) -> Option<&'t str> {
        let about = self.line.split_once('(')?.1.trim_start_matches("model ");
        let name = about.split([' ', ',', ')']).next()?;
        let is_name = name.starts_with(char::is_alphabetic) && name != "sidechain";
        (is_name && name != "mode").then_some(name)
    }
}

pub(super) fn of(text: &str) -> Vec<Block<'_>> {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let offset = |at: usize| lines.get(at).map_or(text.len(), |line| offset_in(text, line));
    let (mut blocks, mut prose, mut at) = (Vec::new(), 0, 0);
    let mut speaker: Option<Heading> = None;
    while let Some(rest @ [line, ..]) = lines.get(at..) {
        let is_ruled = matches!(lines[..at], [.., "---", ""] | [.., "---"]);
        let in_reply = speaker.is_some_and(|heading| !heading.is_users);
        let is_set_off = || is_ruled || lines[prose..at].iter().rev().all(|line| line.is_empty());
        let heading = Heading::parse(line, is_ruled)
            .filter(|new| speaker.is_none_or(|old| old.is_users == new.is_users || is_set_off()));
        let span = |count: usize| &text[offset(at)..offset(at + count)];
        let (block, count) = if let Some(heading) = heading {
            speaker = Some(heading);
            (Block::Heading(heading), 1)
        } else if in_reply && line.starts_with("<think>") {
            let count = through(rest, |line| line.ends_with("</think>"));
            (Block::Reasoning(span(count)), count)
        } else if let Some(count) = in_reply.then(|| call(rest)).flatten() {
            (Block::Call(span(count)), count)
        } else {
            at += fenced(rest).unwrap_or(1);
            continue;
        };
        blocks.extend([Block::Prose(&text[offset(prose)..offset(at)]), block]);
        at += count;
        prose = at;
    }
    blocks.push(Block::Prose(&text[offset(prose)..]));
    blocks
}

/// How many lines there are up to and with the first that `ends` accepts.
fn through(lines: &[&str], mut ends: impl FnMut(&str) -> bool) -> usize {
    lines.iter().position(|line| ends(line)).map_or(lines.len(), |at| at + 1)
}

/// The length of the fence that this line opens with.
pub(super) fn fence(line: &str) -> Option<usize> {
    let length = line.bytes().take_while(|&byte| byte == b'`').count();
    (length >= 3 && !line[length..].contains('`')).then_some(length)
}

/// How many lines the code block takes that opens here. `None` if it was left open.
fn fenced(lines: &[&str]) -> Option<usize> {
    // Just before a heading, it ends output that held a fence of its own.
    let is_stray = matches!(lines, ["```", "", next, ..] if *next == "---" || is_heading(next));
    let length = fence(lines[0]).filter(|_| !is_stray)?;
    let ends = |line: &str| {
        fence(line).is_some_and(|other| other >= length)
            || length == 3 && line.starts_with("<tool-use ")
    };
    let last = through(&lines[1..], ends);
    (last > 0 && fence(lines[last]) == Some(lines[last].len())).then_some(last + 1)
}

/// How many lines the call takes that opens here.
fn call(lines: &[&str]) -> Option<usize> {
    let details = |lines: &[&str]| through(lines, |line| line.ends_with("</details>"));
    match lines[0] {
        line if line.starts_with("<tool-use ") => Some(element(lines)),
        line if line.starts_with("<details><summary>Edit file: ") => Some(details(lines)),
        // Older exports have nothing around a call, which ends where prose begins.
        line if line.starts_with("Tool use: **") => {
            let mut count = result_label(lines).unwrap_or(1);
            while let Some(rest @ [line, ..]) = lines.get(count..) {
                count += match *line {
                    "" | "Result:" | "Error:" => 1,
                    _ if line.starts_with("<details") => return Some(count + details(rest)),
                    _ if line.starts_with("```") => {
                        fenced(rest).unwrap_or_else(|| to_last_fence(rest))
                    }
                    _ if line.starts_with('`') && line.ends_with('`') => 1,
                    _ if line.starts_with("Read file: ") => 1,
                    _ => break,
                };
            }
            Some(count)
        }
        _ => None,
    }
}

/// Where the result of such a call is announced, if it is before the next message or call.
fn result_label(lines: &[&str]) -> Option<usize> {
    let mut at = 1;
    while let Some(rest @ [line, ..]) = lines.get(at..) {
        match rest {
            ["Result:" | "Error:", "", next, ..] if fence(next).is_some() => return Some(at),
            _ if is_heading(line) || line.starts_with("Tool use: **") => break,
            _ => at += fenced(rest).unwrap_or(1),
        }
    }
    None
}

/// How many lines output takes that holds fences of its own: up to the last in its message.
fn to_last_fence(lines: &[&str]) -> usize {
    let end = through(lines, |line| is_heading(line) || line.starts_with("Tool use: **"));
    lines[..end].iter().rposition(|line| fence(line).is_some()).map_or(1, |at| at + 1)
}

fn is_heading(line: &str) -> bool {
    Heading::parse(line, false).is_some()
}

/// Output can quote the closing tag. Recent releases then fence it with more marks than it holds;
/// in older ones a quoted fence looks like the end, so a tag just after any fence is believed.
fn element(lines: &[&str]) -> usize {
    let (mut open, mut after_fence) = (None, false);
    through(lines, |line| {
        if line == "</tool-use>" && open.is_none_or(|length| length == 3)
            || line == "</details></tool-use>" && (open.is_none() || after_fence)
        {
            return true;
        }
        let mark = fence(line).filter(|&length| open.is_none_or(|open| length >= open));
        after_fence = mark.is_some() || after_fence && line.is_empty();
        if mark.is_some() {
            open = if open.is_some() { None } else { mark };
        }
        false
    })
}
