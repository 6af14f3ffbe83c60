//! A call as SpecStory displays it in, the call and its result out.
//!
//! The display is for people and differs with the client. The command, the paths and the output are
//! picked out, and all else stays with the call as its `input`.

use super::blocks::fence;
use crate::transcript::events::{Event, Events};
use crate::turn::{ToolKind, Turn, job};

/// What stands before and after the path in a line that names a call's file.
const PATHS: [(&str, &str); 7] = [
    ("Edit file: ", ""),
    ("Read file: ", ""),
    ("Apply patch for ", ""),
    ("**Add: `", "`**"),
    ("**Update: `", "`**"),
    ("**Delete: `", "`**"),
    ("`", "`"),
];
/// The same for Claude Code's edits, whose file only the result names.
const RESULT_PATHS: [(&str, &str); 2] =
    [("The file ", " has been "), ("File created successfully at: ", " (file state")];
const ENTITIES: [(&str, &str); 6] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&#39;", "'"),
    ("&#96;", "`"),
    ("&amp;", "&"),
];

pub(super) fn read(block: &str, out: &mut Events) {
    // Cursor's calls, which alone are shown so, have their text escaped for HTML.
    let is_escaped = block.contains("** • ") || block.contains("<summary>Edit file: ");
    let unescape =
        |text: String, (entity, character): &(&str, &str)| text.replace(entity, character);
    let unescaped = |lines: &[&str]| {
        let text = lines.join("\n").trim_matches('\n').to_owned();
        if is_escaped { ENTITIES.iter().fold(text, unescape) } else { text }
    };
    let name = between(block, "data-tool-name=\"", "\"")
        .filter(|_| block.starts_with("<tool-use "))
        .or_else(|| between(block.lines().next()?, "Tool use: **", "**"))
        .unwrap_or("edit_file");
    let job = job(name);
    let edits = matches!(job, Some(ToolKind::Edit | ToolKind::Write));
    let mut input = content(block);
    let output = take_output(&mut input).map(|lines| unescaped(&lines));
    let failed = matches!(input.last(), Some(&("Error:" | "**Error:**")));
    input.pop_if(|line| is_label(line));

    let mut args = Vec::new();
    if job == Some(ToolKind::Shell) {
        args.extend(take_command(&mut input).map(|lines| ("command", unescaped(&lines))));
    } else if edits || job == Some(ToolKind::Read) {
        let mut paths = take_paths(&mut input);
        if paths.is_empty() && edits {
            paths.extend(output.as_deref().and_then(path_in_result));
        }
        args.extend(paths.into_iter().map(|path| ("path", unescaped(&[path]))));
    }
    args.extend(Some(("input", unescaped(&input))).filter(|(_, text)| !text.trim().is_empty()));
    // A command that shows no output may never have run.
    let result = output.or((job != Some(ToolKind::Shell)).then(String::new));
    let id = if result.is_some() { "shown" } else { "" };
    out.list.push(Event::Call { id, turn: Turn::call(name, args) });
    if let Some(text) = result {
        let failed = failed || text.starts_with("The user doesn't want to");
        out.result(id, text, failed.then_some(true));
    }
}

fn between<'t>(text: &'t str, before: &str, after: &str) -> Option<&'t str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

/// The block's lines, without the tags around them and the tool's name.
fn content(block: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = block.lines().collect();
    let is_closing = |line: &mut &str| {
        matches!(line.trim(), "" | "</details>" | "</tool-use>" | "</details></tool-use>")
    };
    while lines.pop_if(is_closing).is_some() {}
    let body =
        lines.split_off(lines.iter().position(|line| fence(line).is_some()).unwrap_or(lines.len()));
    let bare = lines.into_iter().filter(|line| !line.starts_with("<tool-use ")).map(|line| {
        let line = line.trim_start_matches("<details>");
        let line = line.trim_start().strip_prefix("<summary>").unwrap_or(line);
        let line = line.trim_end_matches("</summary>");
        let named = line.strip_prefix("Tool use: **").and_then(|rest| rest.split_once("**"));
        named.map_or(line, |(_, rest)| rest.trim_start_matches([' ', '•']))
    });
    bare.chain(body).collect()
}

/// Takes the code block that ends the lines, unless it shows what the call was given.
fn take_output<'t>(lines: &mut Vec<&'t str>) -> Option<Vec<&'t str>> {
    let (&closing, before) = lines.split_last()?;
    fence(closing)?;
    let opens_output =
        |line: &str| fence(line).is_some_and(|length| matches!(&line[length..], "" | "text"));
    let first = before.iter().position(|line| fence(line).is_some())?;
    // Either block can hold fences of its own, so the output starts where one follows on another.
    let follows = |&at: &usize| {
        let closes =
            |line: &str| fence(line) == Some(line.len()) && fence(line) >= fence(before[first]);
        let mut earlier =
            before[first + 1..at].iter().rev().filter(|line| !is_label(line) && !line.is_empty());
        opens_output(before[at]) && earlier.next().is_some_and(|line| closes(line))
    };
    let opening = match opens_output(before[first]) {
        true => first,
        false => (first + 1..before.len()).find(follows)?,
    };
    let output = before[opening + 1..].to_vec();
    lines.truncate(opening);
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    Some(output)
}

fn take_command<'t>(lines: &mut Vec<&'t str>) -> Option<Vec<&'t str>> {
    // The summary gives it again, in brief.
    let summary = lines.iter().position(|line| line.starts_with("Run command: "));
    let summary = summary.map(|at| &lines.remove(at)["Run command: ".len()..]);
    if let Some(first) = lines.iter().position(|line| fence(line).is_some()) {
        let last = lines.iter().rposition(|line| fence(line).is_some()).filter(|&at| at > first)?;
        let block: Vec<_> = lines.drain(first..=last).collect();
        return Some(block[1..block.len() - 1].to_vec());
    }
    let quoted = |line: &'t str| line.trim().strip_prefix('`')?.strip_suffix('`');
    let at = lines.iter().rposition(|line| quoted(line).is_some());
    Some(vec![at.and_then(|at| quoted(lines.remove(at))).or(summary)?])
}

fn take_paths<'t>(lines: &mut Vec<&'t str>) -> Vec<&'t str> {
    let (mut paths, mut in_code) = (Vec::new(), false);
    lines.retain(|&line| {
        in_code ^= fence(line).is_some();
        let inside = |(before, after): &(&str, &str)| {
            line.trim().strip_prefix(before)?.strip_suffix(after).map(|it| it.trim_matches('`'))
        };
        // A patch's headings stay, since they say which file each part is for.
        let is_heading = line.starts_with("**");
        let may_be = !in_code && !line.starts_with("```") && (paths.is_empty() || is_heading);
        let path = PATHS.iter().find_map(inside).filter(|_| may_be);
        paths.extend(path);
        path.is_none() || is_heading
    });
    paths
}

fn path_in_result(result: &str) -> Option<&str> {
    let line = result.lines().next()?;
    RESULT_PATHS.iter().find_map(|(before, after)| {
        let rest = line.strip_prefix(before)?;
        rest.split_once(after).map(|(path, _)| path).or(before.ends_with(": ").then_some(rest))
    })
}

fn is_label(line: &str) -> bool {
    matches!(line, "Result:" | "Error:" | "**Result:**" | "**Error:**")
}
