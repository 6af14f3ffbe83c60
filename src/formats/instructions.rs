//! Where the clients put a project's rule files and loaded skills in a conversation.

use crate::turn::{Action, Role, Turn};

/// How such a block of the client's own opens, or the text inside its reminder.
const OPENINGS: [&str; 8] = [
    "Contents of ",
    "Codebase and user instructions",
    "Base directory for this skill",
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<environment_context>",
    "<skill>",
    "<skill ",
];
/// Some clients add a folder's rules to the end of a tool's output, after one of these.
const IN_OUTPUT: [&str; 3] = [
    "--- Newly Discovered Project Context ---",
    "<system-reminder>\nInstructions from: ",
    "<system-reminder>\nContents of ",
];
const FILES: [&str; 4] = ["SKILL.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/// The rules or the skill that a turn among `turns` brings, if it brings any.
pub(crate) fn instructions_in<'a>(turn: &'a Turn, turns: &[Turn]) -> Option<&'a str> {
    let text = turn.text.as_str();
    if turn.role == Role::Context {
        let inner = text.strip_prefix("<system-reminder>").unwrap_or(text).trim_start();
        return OPENINGS.iter().any(|opening| inner.starts_with(opening)).then_some(text);
    }
    let call = turn.call_in(turns).filter(|_| !turn.failed())?;
    let is_one = |path: &&str| FILES.iter().any(|name| path.ends_with(name));
    if call.action() == Action::Skill || call.action().prints().iter().any(is_one) {
        return Some(text);
    }
    let starts =
        IN_OUTPUT.iter().filter_map(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()));
    starts.min().map(|start| &text[start..])
}
