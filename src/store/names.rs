//! The files of a bundle.

pub const MANIFEST: &str = "manifest.json";
pub const HANDOFF: &str = "HANDOFF.md";
pub const SOURCE: &str = "source.jsonl";
pub const SUBAGENTS: &str = "subagents.json";
pub const ATTACHMENTS: &str = "attachments";
pub const STATE: &str = "handoff.json";
pub const WORDING: &str = "message.json";
pub const REPORT: &str = "report.html";
pub const GITIGNORE: &str = ".gitignore";
pub const LOCK: &str = ".lock";
pub const STAGING: &str = ".staging";
pub const READY: &str = ".ready";
