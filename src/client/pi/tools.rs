//! The tools that a pi session has. pi has no sandbox and asks for nothing, so these are its only limit.

use crate::client::restrictions::{Reach, Restrictions};
use crate::client::saved::SavedSession;

/// The names of the enabled tools.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnabledTools(Vec<String>);

impl EnabledTools {
    /// What a session's system messages have added and not removed.
    pub fn of(saved: &SavedSession) -> Option<Self> {
        let mut tools: Option<Vec<String>> = None;
        for record in saved.records(["\"system\""]) {
            let message = record.get("systemMessage").unwrap_or(&record["message"]);
            if message["role"] != "system" {
                continue;
            }
            let names = |key: &str| {
                let listed = message[key].as_array().into_iter().flatten();
                listed
                    .filter_map(|tool| Some(tool["name"].as_str()?.to_owned()))
                    .collect::<Vec<_>>()
            };
            let (added, removed) = (names("toolsAdded"), names("toolsRemoved"));
            let tools = tools.get_or_insert_default();
            tools.retain(|name| !removed.contains(name) && !added.contains(name));
            tools.extend(added);
        }
        // On the command line other signs make a list, a pattern or an option of a name.
        let is_plain = |name: &String| {
            !name.starts_with('-') && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
        };
        Some(Self(tools?.into_iter().filter(is_plain).collect()))
    }

    /// Naming snap's lookups also turns every other MCP tool off.
    pub fn for_reading() -> Self {
        Self(["read", "grep", "find", "ls", "mcp__snap__*"].map(String::from).into())
    }

    pub fn arguments(&self) -> Vec<String> {
        match self.0.is_empty() {
            true => vec!["--no-tools".into()],
            false => vec!["--tools".into(), self.0.join(",")],
        }
    }
}

impl Restrictions for EnabledTools {
    fn reach(&self) -> Reach {
        let has = |names: [&str; 2]| self.0.iter().any(|tool| names.contains(&tool.as_str()));
        match (has(["bash", "powershell"]), has(["edit", "write"])) {
            (true, true) => Reach::All,
            // With a shell it could do anything, but it was not meant to edit.
            (true, false) => Reach::Ask,
            (false, true) => Reach::Edit,
            (false, false) => Reach::Read,
        }
    }
}
