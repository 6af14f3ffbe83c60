//! Installs snapcompact, and runs `driver.ts`.

use std::path::Path;
use std::process::Command;

use serde::de::DeserializeOwned;
use snapctx::internals::model::Model;

use crate::support::output;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peer");

/// The command for one job of the driver.
pub fn command(job: &str, input: &Path, args: [&str; 2]) -> anyhow::Result<Command> {
    let folder = Path::new(FOLDER);
    let bun = folder.join("node_modules/.bin/bun");
    // Until its install script has run, `bun` is a stub that fails.
    if output(Command::new(&bun).arg("--version")).is_err() {
        output(
            Command::new("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(folder),
        )?;
    }
    let mut command = Command::new(bun);
    command.arg(folder.join("driver.ts")).arg(job).arg(input).args(args);
    Ok(command)
}

/// What one job of the driver prints.
pub fn ask<T: DeserializeOwned>(job: &str, input: &Path, args: [&str; 2]) -> anyhow::Result<T> {
    Ok(serde_json::from_slice(&output(&mut command(job, input, args)?)?)?)
}

/// The API and the id by which snapcompact chooses its shape for a model.
pub fn target(model: &Model) -> [&str; 2] {
    let api = match model.route.as_str() {
        "openai" => "openai-responses",
        "gemini" => "google-generative-ai",
        _ => "anthropic-messages",
    };
    [api, &model.id]
}
