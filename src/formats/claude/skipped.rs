//! What Claude Code writes that holds nothing of the conversation.

const RECORDS: [&str; 45] = [
    // State of the session and of its screen.
    "agent-color",
    "agent-name",
    "agent-setting",
    "artifact-autoreact-ledger",
    "artifact-comment-monitor",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "continued-in",
    "cost-state",
    "file-history-delta",
    "file-history-snapshot",
    "fork-context-ref",
    "fork-request",
    "frame-link",
    "history-suppression",
    "host-row",
    "hybrid-organization",
    "mode",
    "permission-mode",
    "pr-link",
    "relocated",
    "session-owner",
    "tag",
    "task-summary",
    "tools-used",
    "worktree-state",
    // Second copies of what other records hold.
    "api-request",
    "api-request-blob",
    "api-request-resumed",
    "api-request-route",
    "api-request-shape",
    "call-started",
    "content-replacement",
    "last-prompt",
    "progress",
    // The stream's own.
    "auth_status",
    "control_request",
    "control_response",
    "keep_alive",
    "rate_limit_event",
    "result",
    "stream_event",
    "tool_progress",
    "tool_use_summary",
];

/// Attachments that set the model up, which any fresh session gets anew, or that only the screen shows.
const ATTACHMENTS: [&str; 18] = [
    "auto_mode",
    "auto_mode_rules",
    "budget_usd",
    "command_permissions",
    "date",
    "date_change",
    "dynamic_skill",
    "environment",
    "hook_permission_decision",
    "hook_system_message",
    "instructions",
    "invoked_skills",
    "model_call",
    "nested_memory",
    "output_style",
    "remote_session_change",
    "session_context",
    "token_usage",
];
/// How the names of the others end: lists of tools, skills and agents, and recurring nudges.
const ATTACHMENT_ENDINGS: [&str; 5] = ["_delta", "_listing", "_record", "_reminder", "_snapshot"];

pub(super) fn is_record(kind: &str) -> bool {
    RECORDS.contains(&kind)
}

pub(super) fn is_attachment(kind: &str) -> bool {
    ATTACHMENTS.contains(&kind) || ATTACHMENT_ENDINGS.iter().any(|ending| kind.ends_with(ending))
}
