//! Codex's sandbox, approval policy and plan mode: read from a rollout, and put on a new thread.

use serde_json::{Map, Value, json};

use crate::client::restrictions::{Reach, Restrictions};
use crate::client::saved::SavedSession;

/// The approval policy under which Codex asks before every edit and nearly every command.
const UNTRUSTED: &str = "untrusted";

/// What a thread may do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    plan: bool,
    /// In Codex's own words, or null.
    approval: Value,
    /// Whether requests for approval go to the user, and not to a model.
    asks_user: bool,
    sandbox: Sandbox,
    /// The user's own permission profile, which can say more than a [`Sandbox`].
    profile: Option<String>,
    /// Whether there are files that it cannot read.
    hides_files: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Sandbox {
    writes: Writes,
    network: bool,
    /// Writable places besides the project.
    roots: Vec<Value>,
    tmpdir: bool,
    slash_tmp: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Writes {
    #[default]
    Nowhere,
    Workspace,
    Anywhere,
}

impl Restrictions for Policy {
    /// Files stay hidden only in Codex, under a profile that has a name.
    fn can_be_kept(&self, in_codex: bool) -> bool {
        !self.hides_files || (in_codex && self.profile.is_some())
    }

    fn reach(&self) -> Reach {
        match self.sandbox.writes {
            _ if self.plan => Reach::Plan,
            _ if self.profile.is_some() => Reach::Read,
            Writes::Nowhere => Reach::Read,
            _ if self.approval == UNTRUSTED => Reach::Ask,
            Writes::Anywhere if self.sandbox.network => Reach::All,
            _ => Reach::Guarded,
        }
    }
}

impl Policy {
    /// The last that a session recorded, for a turn or on a change between turns.
    pub fn of(saved: &SavedSession) -> Option<Self> {
        let words = ["\"turn_context\"", "\"thread_settings\"", "\"history_base\""];
        let mut has_turns = false;
        saved.records(words).rev().find_map(|record| match record["type"].as_str()? {
            "turn_context" => {
                has_turns = true;
                Self::recorded(&record["payload"])
            }
            "event_msg" => Self::recorded(&record["payload"]["thread_settings"]),
            // A fork that has recorded nothing yet may have inherited any.
            "session_meta" if !has_turns && record["payload"]["history_base"].is_object() => {
                Some(Self::within(Reach::Plan))
            }
            _ => None,
        })
    }

    fn recorded(settings: &Value) -> Option<Self> {
        let (profile, legacy) = (&settings["permission_profile"], &settings["sandbox_policy"]);
        let sandbox = match (legacy.is_null(), profile.is_null()) {
            (false, _) => Sandbox::of_policy(legacy),
            (_, false) => Sandbox::of_profile(profile, &settings["cwd"]),
            _ => return None,
        };
        let entries = profile["file_system"]["entries"].as_array();
        let name = settings["active_permission_profile"]["id"].as_str();
        Some(Self {
            plan: settings["collaboration_mode"]["mode"] == "plan",
            approval: match &settings["approval_policy"] {
                retired if retired == "on-failure" => json!("on-request"),
                approval => approval.clone(),
            },
            asks_user: settings["approvals_reviewer"].as_str().is_none_or(|who| who == "user"),
            sandbox,
            // The names of the built-in profiles start with a colon.
            profile: name.filter(|name| !name.starts_with(':')).map(str::to_owned),
            hides_files: entries.is_some_and(|entries| {
                entries.iter().any(|entry| entry["access"] != "read" && entry["access"] != "write")
                    || !entries.iter().any(|entry| entry["path"]["value"]["kind"] == "root")
            }),
        })
    }

    pub fn within(reach: Reach) -> Self {
        let (writes, approval) = match reach {
            Reach::Plan | Reach::Ask => (Writes::Nowhere, "on-request"),
            Reach::Read => (Writes::Nowhere, "never"),
            Reach::Edit => (Writes::Workspace, UNTRUSTED),
            Reach::Guarded | Reach::All => (Writes::Workspace, "on-request"),
        };
        Self {
            plan: reach == Reach::Plan,
            approval: json!(approval),
            asks_user: true,
            sandbox: Sandbox { writes, tmpdir: true, slash_tmp: true, ..Sandbox::default() },
            ..Self::default()
        }
    }

    /// The settings that bring a thread within this policy, given how it was `started`. Where
    /// the user's configuration is narrower, that stands.
    pub fn changes(&self, started: &Value) -> Map<String, Value> {
        let mut changes = Map::new();
        let mut change = |key: &str, value| changes.insert(key.into(), value);
        let given = Sandbox::of_policy(&started["sandbox"]);
        let roots = started["runtimeWorkspaceRoots"].as_array().into_iter().flatten();
        let built_in = Sandbox {
            roots: roots.filter(|root| **root != started["cwd"]).cloned().collect(),
            ..Self::within(Reach::Guarded).sandbox
        };
        // When Codex opens a thread it restores a profile by its name, or a read-only sandbox.
        // Any other gives way to the configuration.
        match &self.profile {
            Some(name) => change("permissions", json!(name)),
            None if self.sandbox.covers(&given) => None,
            None if self.sandbox.covers(&built_in) && given.writes > Writes::Nowhere => {
                change("permissions", json!(":workspace"))
            }
            None => change("sandboxPolicy", json!({"type": "readOnly"})),
        };
        let writes = given.writes.min(self.sandbox.writes);
        let given = &started["approvalPolicy"];
        let asks_more = given == UNTRUSTED && writes > Writes::Nowhere;
        if !self.approval.is_null() && self.approval != *given && !asks_more {
            change("approvalPolicy", self.approval.clone());
        }
        if self.asks_user && started["approvalsReviewer"].as_str().is_some_and(|who| who != "user")
        {
            change("approvalsReviewer", json!("user"));
        }
        if self.plan {
            let settings =
                json!({"model": started["model"], "reasoning_effort": started["reasoningEffort"]});
            change("collaborationMode", json!({"mode": "plan", "settings": settings}));
        }
        changes
    }

    pub fn describe(&self) -> String {
        let sandbox = match (&self.profile, self.sandbox.writes) {
            (Some(name), _) => format!("the permission profile {name:?}"),
            (_, Writes::Nowhere) => "read-only".into(),
            (_, Writes::Workspace) => "workspace-write".into(),
            (_, Writes::Anywhere) => "full access".into(),
        };
        let approval =
            self.approval.as_str().map(|word| format!("approval {}", word.escape_debug()));
        let plan = self.plan.then(|| "plan mode".into());
        [Some(sandbox), approval, plan].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Sandbox {
    const NONE: Self = Self {
        writes: Writes::Anywhere,
        network: true,
        roots: Vec::new(),
        tmpdir: true,
        slash_tmp: true,
    };

    /// Rollouts and the app server spell the same policy differently. An unknown kind, or another
    /// program's sandbox, may be as narrow as any.
    fn of_policy(policy: &Value) -> Self {
        let field = |names: [&str; 2]| policy.get(names[0]).unwrap_or(&policy[names[1]]);
        let network = field(["network_access", "networkAccess"]) == true;
        match field(["type", "mode"]).as_str().or(policy.as_str()) {
            Some("danger-full-access" | "dangerFullAccess") => Self::NONE,
            Some("workspace-write" | "workspaceWrite") => Self {
                writes: Writes::Workspace,
                network,
                roots: field(["writable_roots", "writableRoots"])
                    .as_array()
                    .cloned()
                    .unwrap_or_default(),
                tmpdir: field(["exclude_tmpdir_env_var", "excludeTmpdirEnvVar"]) != true,
                slash_tmp: field(["exclude_slash_tmp", "excludeSlashTmp"]) != true,
            },
            _ => Self { network, ..Self::default() },
        }
    }

    fn of_profile(profile: &Value, cwd: &Value) -> Self {
        let (files, network) = (&profile["file_system"], profile["network"] == "enabled");
        let entries = files["entries"].as_array().into_iter().flatten();
        let writable =
            entries.filter(|entry| entry["access"] == "write").map(|entry| &entry["path"]);
        let has = |kind: &str| writable.clone().any(|path| path["value"] == json!({"kind": kind}));
        let roots: Vec<Value> =
            writable.clone().filter_map(|path| path.get("path").cloned()).collect();
        if profile["type"] == "disabled" {
            Self::NONE
        } else if files["type"] == "unrestricted" {
            Self { network, ..Self::NONE }
        } else if roots.contains(cwd) || has("project_roots") || has("current_working_directory") {
            let (tmpdir, slash_tmp) = (has("tmpdir"), has("slash_tmp"));
            Self { writes: Writes::Workspace, network, roots, tmpdir, slash_tmp }
        } else {
            Self { network, ..Self::default() }
        }
    }

    /// Whether it allows all that `other` does.
    fn covers(&self, other: &Self) -> bool {
        let has_places = self.tmpdir >= other.tmpdir
            && self.slash_tmp >= other.slash_tmp
            && other.roots.iter().all(|root| self.roots.contains(root));
        self.network >= other.network
            && (self.writes == Writes::Anywhere || (self.writes >= other.writes && has_places))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(settings: Value, started: Value) -> Value {
        Policy::recorded(&settings).unwrap().changes(&started).into()
    }

    #[test]
    fn a_thread_is_narrowed_and_never_widened() {
        let policy = json!({"type": "workspace-write", "writable_roots": ["/a"]});
        let session = json!({"approval_policy": "never", "sandbox_policy": policy});
        let workspace = |root, network| json!({"type": "workspaceWrite", "writableRoots": [root], "networkAccess": network});
        let (built_in, read_only) =
            (json!({"permissions": ":workspace"}), json!({"sandboxPolicy": {"type": "readOnly"}}));
        for (sandbox, root, approval, expected) in [
            (json!({"type": "readOnly"}), "/", "never", &json!({})),
            (workspace("/a", false), "/a", UNTRUSTED, &json!({})),
            (workspace("/a", false), "/a", "on-request", &json!({"approvalPolicy": "never"})),
            (workspace("/a", true), "/a", "never", &built_in),
            (workspace("/b", false), "/b", "never", &read_only),
            (json!({"type": "dangerFullAccess"}), "/", "never", &built_in),
        ] {
            let started = json!({"sandbox": sandbox, "approvalPolicy": approval, "cwd": "/", "runtimeWorkspaceRoots": ["/", root]});
            assert_eq!(changes(session.clone(), started), *expected, "{sandbox}");
        }
    }

    #[test]
    fn what_the_user_approved_is_not_left_to_a_model() {
        let session =
            json!({"sandbox_policy": {"type": "read-only"}, "approvals_reviewer": "user"});
        let started = json!({"sandbox": {"type": "readOnly"}, "approvalsReviewer": "auto_review"});
        assert_eq!(changes(session, started), json!({"approvalsReviewer": "user"}));
    }
}
