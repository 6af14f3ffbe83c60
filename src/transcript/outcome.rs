//! What a result means once its call is known: whether it failed, which files it changed, and
//! which of its words are the user's.

use super::json::Json;
use super::{Action, Role, Turn, TurnNo};

/// How Claude Code words a refusal, and what it puts before the user's reason.
const REFUSAL: &str = "The user doesn't want to";
const REASON: &str = "the user said:";
/// A reason that the client writes when the user only picks a menu item.
const CANNED_REASON: &str = "The user wants to clarify these questions";

/// Through these, recent Codex models run a script that calls the other tools.
pub(crate) const SCRIPT_TOOLS: [&str; 3] = ["exec", "wait", "js_repl"];

/// How the status line of a command starts, in the formats that have no error flag.
const EXIT_CODE: [&str; 5] =
    ["Process exited with code ", "Exit code: ", "Exit code ", "<returncode>", "Exit Code: "];
/// How any tool's failure starts in those formats.
const FAILURE: [&str; 8] = [
    "apply_patch verification failed",
    "<tool_use_error>",
    "exec_command failed",
    "write_stdin failed",
    "failed to parse function arguments",
    "aborted by user",
    "exec command rejected",
    "patch rejected",
];
/// How an edit's failure starts. Output of other tools can start like this and be a success.
const FAILED_EDIT: [&str; 14] = [
    "error",
    "failed",
    "invalid",
    "no replacement was performed",
    "file already exists",
    "the path ",
    "parameter `",
    "ran into ",
    "unrecognized command",
    "usage:",
    "your proposed edit has introduced",
    "your edit was not applied",
    "no file open",
    "no edit history",
];

/// The result's turn and, if the user spoke through it, a turn with their words.
pub(crate) fn settle(
    call: Option<(TurnNo, &Turn)>,
    mut text: String,
    failed: Option<bool>,
) -> (Turn, Option<Turn>) {
    let name = call.map_or("", |(_, call)| call.tool_name());
    let action = call.map_or(Action::Other, |(_, call)| call.action());
    let mut changes = action.changes();
    // SWE-agent's older editor works on the open file, which only the result names.
    if changes.is_empty() && matches!(name, "edit" | "insert") {
        changes.extend(open_file(&text));
    }
    let failed = failed.unwrap_or_else(|| {
        SCRIPT_TOOLS.contains(&name) && text.starts_with("Script failed\n")
            || reads_as_failure(&text, action, !changes.is_empty())
    });
    let changed = changes.into_iter().filter(|_| !failed).map(str::to_owned).collect();
    let answer = match call {
        // An MCP server words its own errors, and could pass one off as a refusal.
        Some(_) if failed && !name.starts_with("mcp__") => split_off_reason(&mut text),
        Some((_, call)) if action == Action::Ask => answers(call, &text),
        _ => None,
    };
    let result = Turn::result(name, call.map(|(number, _)| number), failed, text);
    (result.with_changed(changed), answer.map(|words| Turn::new(Role::Answer, words)))
}

/// The number on a line that gives a command's exit status.
pub(crate) fn exit_code(line: &str) -> Option<i64> {
    let rest = EXIT_CODE.iter().find_map(|opening| line.strip_prefix(opening))?;
    rest.trim_end().trim_end_matches("</returncode>").parse().ok()
}

fn reads_as_failure(text: &str, action: Action, edits: bool) -> bool {
    let text = text.strip_prefix("OBSERVATION:").unwrap_or(text).trim_start();
    if !matches!(action, Action::Read(_))
        && let Some(code) = header(text).filter_map(exit_code).last()
    {
        return code != 0;
    }
    let starts = |opening: &&str| {
        text.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening))
    };
    FAILURE.iter().any(|opening| text.starts_with(opening))
        || (edits && FAILED_EDIT.iter().any(starts))
}

/// The lines that a client puts before a command's own output.
fn header(text: &str) -> impl Iterator<Item = &str> {
    // These two open a header of several lines; the first repeats the whole command.
    let is_long = text.starts_with("Command: ") || text.starts_with("Chunk ID: ");
    let is_timed = text.starts_with("Wall time: ") || text.starts_with("<exception>");
    let ends = |line: &str| matches!(line, "Output:" | "<output>");
    // A command can print such an opening itself. Gemini CLI's status follows the output.
    let is_header = || {
        text.lines().any(|line| line.starts_with("Output:") || ends(line)) || text.starts_with('<')
    };
    let lines =
        text.lines().take(if (is_long || is_timed) && is_header() { usize::MAX } else { 1 });
    lines.take_while(move |line| !ends(line))
}

fn open_file(text: &str) -> Option<&str> {
    let line = text.lines().find_map(|line| line.strip_prefix("[File: "))?;
    line.rsplit_once(" (").map(|(path, _)| path)
}

fn split_off_reason(text: &mut String) -> Option<String> {
    let at = text.starts_with(REFUSAL).then(|| text.find(REASON))?? + REASON.len();
    let reason = text[at..].trim().to_owned();
    if reason.is_empty() || reason.starts_with(CANNED_REASON) {
        return None;
    }
    text.truncate(at);
    Some(reason)
}

/// The user's answers, a line each, without the questions, which are the agent's words.
fn answers(call: &Turn, text: &str) -> Option<String> {
    let answers = match Json::parse(text) {
        Ok(result) => listed_answers(result.get("answers")),
        Err(_) => quoted_answers(call, text),
    };
    Some(answers.join("\n")).filter(|words| !words.trim().is_empty())
}

/// Codex and Gemini CLI answer in JSON, with a string or a list of them for each question.
fn listed_answers(answers: Json) -> Vec<String> {
    let answers = answers.object();
    let each = answers.fields().iter().flat_map(|&(_, answer)| match answer.is_string() {
        true => vec![answer],
        false => answer.get("answers").items(),
    });
    each.map(|answer| answer.str().into_owned()).collect()
}

/// Claude Code and OpenCode answer `"question"="answer", ...` with no escapes.
fn quoted_answers(call: &Turn, text: &str) -> Vec<String> {
    let mut rest = text.rsplit_once(". You can now continue").map_or(text, |(list, _)| list);
    let mut answers = Vec::new();
    for question in call.questions().into_iter().take(32).rev() {
        let Some((before, answer)) = rest.rsplit_once(&format!("\"{question}\"=\"")) else {
            continue;
        };
        rest = before.trim_end_matches(", ");
        let (answer, notes) = answer.split_once(" user notes: ").unwrap_or((answer, ""));
        let answer = answer.split_once(" selected preview:").map_or(answer, |(answer, _)| answer);
        let answer = answer.strip_suffix('"').unwrap_or(answer);
        answers.extend((!notes.is_empty() && notes != answer).then(|| notes.to_owned()));
        answers.push(answer.to_owned());
    }
    answers.reverse();
    answers
}
