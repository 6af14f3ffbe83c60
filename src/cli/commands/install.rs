use std::process::ExitCode;

use serde_json::json;

use crate::cli::Output;
use crate::client::Client;
use crate::client::install::{Change, Changes, FileAction};

/// Add /snap, the switch at a threshold and the lookup tools to a client
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap install claude --dry-run")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Target {
    /// The client to change
    pub client: Client,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(Args { target }: Args, out: Output) -> anyhow::Result<ExitCode> {
    let changes = Changes::install(target.client)?;
    target.carry_out(&changes, changes.next_step, "Already installed.", out)
}

impl Target {
    /// Makes or previews the changes, and ends with what to say when they are `done` or there are `none`.
    pub fn carry_out(
        &self,
        changes: &Changes,
        done: &str,
        none: &str,
        out: Output,
    ) -> anyhow::Result<ExitCode> {
        if !self.dry_run {
            changes.apply()?;
        }
        let files = changes.files.iter().map(|change| (change.action(), &change.path));
        let all = changes.program.iter().map(|(action, path)| (*action, path)).chain(files);
        let all = all.map(|(action, path)| (verb(action), path.to_string_lossy()));
        let files = all.clone().map(|(action, path)| json!({"path": path, "action": action}));
        let value = json!({"client": self.client, "dry_run": self.dry_run, "changes": files.collect::<Vec<_>>()});
        out.result(&value, || {
            let lines: String = all.map(|(action, path)| format!("{action:<7} {path}\n")).collect();
            match self.dry_run {
                _ if lines.is_empty() => none.to_owned(),
                true => {
                    changes.files.iter().map(diff).collect::<String>()
                        + "\n"
                        + &lines
                        + "This was a dry run: nothing was changed."
                }
                false => lines + done,
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn verb(action: FileAction) -> &'static str {
    match action {
        FileAction::Create => "create",
        FileAction::Change => "change",
        FileAction::Remove => "remove",
    }
}

/// Without context lines, since the settings around ours may hold the user's keys.
fn diff(change: &Change) -> String {
    let [before, after] = [&change.before, &change.after].map(|text| text.as_deref().unwrap_or(""));
    let name = change.path.to_string_lossy();
    similar::TextDiff::from_lines(before, after)
        .unified_diff()
        .context_radius(0)
        .header(&name, &name)
        .to_string()
}
