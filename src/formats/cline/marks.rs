//! The client's own wording: what marks a result, a failure, and words that the user typed.
//!
//! A file or a program's output can hold the same tags, so a tag counts only where the client puts it.

use super::{ENVIRONMENT, spoken};
use crate::transcript::json::Json;
use crate::turn::{Role, ToolKind, job};

const TAGS: [&str; 5] = ["task", "user_message", "feedback", "answer", "user_input"];

/// How a block opens whose tagged words are a new request.
const REQUESTS: [&str; 8] = [
    "[TASK RESUMPTION]",
    "New instructions for task continuation",
    "New message to respond to with plan_mode_respon",
    "The user has provided feedback on the results",
    "You seem to be having trouble proceeding",
    "[The user has switched to ACT MODE",
    "<explicit_instructions",
    "<mode_notice",
];
/// How one opens whose tagged words came with the user's yes or no to a call.
const REMARKS: [&str; 4] = [
    "The user provided the following feedback",
    "The user provided feedback",
    "The user denied this operation",
    APPROVAL,
];
const APPROVAL: &str = "The user approved this operation";
/// A command's result opens so if the user spoke while it ran. Their words then end it.
const STILL_RUNNING: &str = "Command is still running in";

const FAILURES: [&str; 9] = [
    "The tool execution failed",
    "The user denied this operation",
    "Missing value for required parameter",
    "Command failed with exit code",
    "Unable to apply",
    "File does not exist at path",
    "Task was interrupted before this tool call",
    r#"{"status":"error""#,
    r#"{"status":"denied""#,
];

/// A text, parted into what the user typed and the rest.
pub(super) struct Typed {
    pub role: Role,
    pub words: String,
    pub rest: String,
}

/// The tool and the output of a block that opens `[read_file for 'a.py'] Result:`.
pub(super) fn result_heading(text: &str) -> Option<(&str, &str)> {
    let (about, output) = text.strip_prefix('[')?.split_once("] Result:")?;
    let tool = about.split(' ').next()?;
    let is_name = tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    (is_name && !about.starts_with("TASK RESUMPTION"))
        .then(|| (tool, output.strip_prefix(['\n', ' ']).unwrap_or(output)))
}

/// The user's words in a block that the client wrote.
pub(super) fn in_block(text: &str) -> Option<Typed> {
    let text = text.trim();
    let opens = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let role = if opens(&REMARKS) { Role::Answer } else { Role::User };
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let later = lines.take(if opens(&REMARKS) || opens(&REQUESTS) { usize::MAX } else { 0 });
    let (at, tag) = [0].into_iter().chain(later).find_map(|at| Some((at, tag(&text[at..])?)))?;
    part(text, at, tag, role)
}

/// The user's words in the result of a call of `tool`.
pub(super) fn in_result(tool: &str, text: &str) -> Option<Typed> {
    let answer = |typed| Typed { role: Role::Answer, ..typed };
    match job(tool) {
        _ if spoken(tool).is_some() => in_block(text),
        Some(ToolKind::Ask) => in_block(text).map(answer),
        Some(ToolKind::Shell)
            if text.starts_with(STILL_RUNNING) && text.ends_with("</feedback>") =>
        {
            part(text, text.rfind("<feedback>")?, "feedback", Role::Answer)
        }
        // An MCP server words its own results, and could pass one off as a refusal.
        None if !matches!(tool, "condense" | "report_bug" | "switch_mode") => None,
        _ if REMARKS.iter().any(|opening| text.starts_with(opening)) => in_block(text),
        _ => in_status(text),
    }
}

fn tag(text: &str) -> Option<&'static str> {
    let name = text.strip_prefix('<')?;
    TAGS.into_iter().find(|tag| name.strip_prefix(tag).is_some_and(|it| it.starts_with(['>', ' '])))
}

/// Files that the words mention follow the closing tag, so the first one counts.
fn part(text: &str, at: usize, tag: &str, role: Role) -> Option<Typed> {
    let (words, after) = text[at..].split_once('>')?.1.split_once(&format!("</{tag}>"))?;
    let rest = format!("{}\n{}", text[..at].trim_end(), after.trim_start());
    Some(Typed { role, words: words.trim().to_owned(), rest: rest.trim().to_owned() })
}

/// With native calls, Roo Code opens a result with `{"status":"denied","feedback":"..."}`.
fn in_status(text: &str) -> Option<Typed> {
    let (line, output) = text.split_once('\n').unwrap_or((text, ""));
    let status = line.starts_with(r#"{"status":""#).then(|| Json::parse(line).ok())??.object();
    let rest = match status.word("status") {
        "denied" => "The user denied this operation.",
        "approved" if output.is_empty() => APPROVAL,
        "approved" => output.trim_start_matches('\n'),
        _ => return None,
    };
    let words = status.get("feedback").str().into_owned();
    Some(Typed { role: Role::Answer, words, rest: rest.to_owned() })
}

pub(super) fn is_only_approval(output: &str) -> bool {
    output.starts_with(APPROVAL) && !output.contains('\n')
}

pub(super) fn is_failure(tool: &str, text: &str) -> bool {
    let mut heading = text.lines().take(3).take_while(|line| !line.starts_with("Output:"));
    let has_failed = |line: &str| {
        let code = line.rsplit_once("Exit code: ").and_then(|(_, code)| code.parse::<i64>().ok());
        code.is_some_and(|code| code != 0)
    };
    FAILURES.iter().any(|opening| text.starts_with(opening))
        || text.starts_with("Access to ") && text.contains("ignore file settings")
        || job(tool) == Some(ToolKind::Shell) && heading.any(has_failed)
}

pub(super) fn working_directory(block: &str) -> Option<String> {
    let mut lines = block.strip_prefix(ENVIRONMENT)?.lines();
    let heading = lines.find_map(|line| line.strip_prefix("# Current Work"))?;
    Some(heading.split_once('(')?.1.rsplit_once(')')?.0.to_owned())
}
