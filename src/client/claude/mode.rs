//! Claude Code's permission modes.

use std::path::Path;

use serde_json::Value;

use crate::client::restrictions::{Reach, Restrictions};
use crate::client::saved::SavedSession;

/// A permission mode, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PermissionMode {
    Plan,
    DontAsk,
    Manual,
    AcceptEdits,
    Auto,
    Bypass,
}

impl PermissionMode {
    /// The last mode that a session recorded.
    pub fn of(saved: &SavedSession) -> Option<Self> {
        let records = saved.records(["\"permissionMode\"", "\"plan_mode"]);
        let mut left_plan = false;
        for record in records.rev().filter(|record| record["isSidechain"] != true) {
            // The agent also enters and leaves plan mode between prompts.
            let mode = match (record["attachment"]["type"].as_str(), &record["permissionMode"]) {
                (Some("plan_mode"), _) => Self::Plan,
                (_, Value::String(name)) => Self::named(name),
                (kind, _) => {
                    left_plan |= kind == Some("plan_mode_exit");
                    continue;
                }
            };
            return Some(if left_plan && mode == Self::Plan { Self::Manual } else { mode });
        }
        None
    }

    /// A mode of a later release may be as narrow as any.
    fn named(name: &str) -> Self {
        let all = [Self::DontAsk, Self::Manual, Self::AcceptEdits, Self::Auto, Self::Bypass];
        let name = if name == "manual" { "default" } else { name };
        all.into_iter().find(|mode| mode.name() == name).unwrap_or(Self::Plan)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::DontAsk => "dontAsk",
            Self::Manual => "default",
            Self::AcceptEdits => "acceptEdits",
            Self::Auto => "auto",
            Self::Bypass => "bypassPermissions",
        }
    }

    /// Only plan mode sets the user's allow rules for edits aside, and `auto` has no sandbox.
    pub fn within(reach: Reach) -> Self {
        match reach {
            Reach::Plan | Reach::Read => Self::Plan,
            Reach::Ask => Self::Manual,
            _ => Self::AcceptEdits,
        }
    }

    /// A mode that acts unasked is given only as far as the settings for `cwd` would give it.
    pub fn granted(self, cwd: &Path) -> Self {
        let set = super::settings::setting(cwd, "/permissions/defaultMode");
        let set = set.as_ref().and_then(Value::as_str).map(Self::named);
        set.map_or(self, |set| self.min(set.max(Self::Manual)))
    }
}

impl Restrictions for PermissionMode {
    fn reach(&self) -> Reach {
        match self {
            Self::Plan => Reach::Plan,
            Self::DontAsk => Reach::Read,
            Self::Manual => Reach::Ask,
            Self::AcceptEdits => Reach::Edit,
            Self::Auto => Reach::Guarded,
            Self::Bypass => Reach::All,
        }
    }
}
