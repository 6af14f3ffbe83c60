//! The programs on `PATH`: each client against the version that is tested, and Ubuntu's `snap`.

use std::io::{self, ErrorKind};
use std::thread;

use super::Diagnosis;
use crate::client::launch::command_for;
use crate::client::version::{Version, statement};

struct TestedClient {
    command: &'static str,
    package: &'static str,
    /// A test holds this to `tests/e2e/package.json` and the docs.
    version: &'static str,
    /// The variable that moves its settings and login.
    home: &'static str,
}

#[rustfmt::skip]
const TESTED: [TestedClient; 5] = [
    TestedClient { command: "claude", package: "@anthropic-ai/claude-code", version: "2.1.358", home: "CLAUDE_CONFIG_DIR" },
    TestedClient { command: "codex", package: "@openai/codex", version: "0.177.4", home: "CODEX_HOME" },
    TestedClient { command: "pi", package: "@earendil-works/pi-coding-agent", version: "1.11.0", home: "PI_CODING_AGENT_DIR" },
    TestedClient { command: "gemini", package: "@google/gemini-cli", version: "0.72.0", home: "GEMINI_CLI_HOME" },
    TestedClient { command: "opencode", package: "opencode-ai", version: "1.19.5", home: "OPENCODE_CONFIG_DIR" },
];

/// The findings, and the commands of the clients that are there.
pub fn examine() -> (Vec<Diagnosis>, Vec<&'static str>) {
    thread::scope(|scope| {
        let asked = TESTED.each_ref().map(|client| scope.spawn(|| client.ask()));
        let (other_snap, mut found, mut present) = (other_snap(), Vec::new(), Vec::new());
        for (client, asked) in TESTED.iter().zip(asked) {
            let answer = asked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            present.extend(answer.is_some().then_some(client.command));
            found.push(client.judge(answer));
        }
        found.extend(other_snap);
        (found, present)
    })
}

impl TestedClient {
    /// `None` if it is not on `PATH`.
    fn ask(&self) -> Option<io::Result<Version>> {
        // Some write to their home whatever they are asked, and none needs its login for this.
        let home = match tempfile::tempdir() {
            Ok(home) => home,
            Err(cause) => return Some(Err(cause)),
        };
        let mut command = command_for(self.command.as_ref());
        command.env(self.home, home.path());
        Some(Version::of(command))
            .filter(|answer| !answer.as_ref().is_err_and(|it| it.kind() == ErrorKind::NotFound))
    }

    fn judge(&self, answer: Option<io::Result<Version>>) -> Diagnosis {
        let Self { command, package, version: tested, .. } = *self;
        let about = |message: String| Diagnosis::ok("client", command, message);
        match answer {
            None => about("not on PATH".into()),
            Some(Err(cause)) => about(format!("its version is unknown: {cause}"))
                .warning(format!("see what `{command} --version` says")),
            Some(Ok(version)) => match Some(version).cmp(&Version::within(tested)) {
                std::cmp::Ordering::Equal => about(format!("{version}, as tested")),
                std::cmp::Ordering::Less => {
                    about(format!("{version}, older than the tested {tested}"))
                        .warning(format!("update it, as with `npm install -g {package}@{tested}`"))
                }
                std::cmp::Ordering::Greater => {
                    about(format!("{version}, newer than the tested {tested}")).warning(format!(
                        "if something fails, update snap or go back to {package}@{tested}"
                    ))
                }
            },
        }
    }
}

/// What is installed names its program by path, so this matters only to what the user types.
fn other_snap() -> Option<Diagnosis> {
    let said = statement(command_for("snap".as_ref())).ok()?;
    let found =
        Diagnosis::ok("command", "snap", "the first `snap` on PATH is snapd's package manager");
    said.contains("snapd").then(|| found.warning("type `snapctx` wherever `snap` is named"))
}
