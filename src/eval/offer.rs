//! The eye test as a question on the terminal, put once for each model. Only a yes spends tokens.

use std::io::{self, IsTerminal};

use super::{Examinee, EyeOutcome, EyeTest};
use crate::client::launch::Launch;
use crate::client::{Client, marker, resume};
use crate::conversation::Options;
use crate::error::Result;
use crate::files;
use crate::model::{Images, Model, plain_name};
use crate::settings::Settings;

/// With one of these a client has nobody to talk to, or (Codex's `-p`) settings that are not read here.
const UNATTENDED: [&str; 8] = ["-p", "--print", "--mode", "-h", "--help", "-v", "-V", "--version"];

/// Offers the test for `model`, unless it was offered before or `options` leave it nothing to decide.
/// A result is saved, and put in `options`. A failure is told and stops nothing.
pub fn offer_eye_test(
    client: Client,
    model: &str,
    options: &mut Options,
    tell: fn(&str),
) -> Option<EyeOutcome> {
    let model = options.settings.model(Some(model));
    let is_decided = options.profile.is_some()
        || options.images == Images::Never
        || options.settings.decides_profile(&model.id);
    if is_decided || !is_attended() || EyeTest::admit(&model).is_err() {
        return None;
    }
    let failed = |error| tell(&format!("The eye test stopped: {error}"));
    let outcome = ask(client, model, tell).map_err(failed).ok().flatten();
    options.settings = Settings::load().map_err(failed).ok()?;
    outcome
}

/// The same for a client that is about to start, whose model is the one on its command line, in its
/// settings or in its last session. It also says if that model gets no frames.
pub fn offer_at_launch(
    client: Option<Client>,
    launch: &Launch,
    options: &mut Options,
    tell: fn(&str),
) {
    let is_interactive =
        is_attended() && !launch.has(&UNATTENDED) && !launch.opens_with(&["exec", "e"]);
    let client = client.filter(|_| is_interactive && launch.snap.is_some());
    let named = launch.values(&["--model", "-m"]).pop();
    let usual = || resume::usual_model(client?, &options.settings).ok()?;
    let id = match named {
        Some(id) if EyeTest::admit(&options.settings.model(Some(&id))).is_ok() => Some(id),
        // An alias, such as `opus`, most likely stands for what it stood for last time.
        Some(alias) => usual().filter(|id| id.contains(&plain_name(&alias))),
        None => usual(),
    };
    let Some(id) = id else { return };
    if let Some(warning) = options.settings.model(Some(&id)).misreading() {
        tell(&format!("snap: {warning}."));
    }
    client.and_then(|client| offer_eye_test(client, &id, options, tell));
}

/// Keeps the test from being offered for this model, here or by `/snap`. False if it already was.
pub fn note_offered(model: &str) -> Result<bool> {
    let path = marker("eye-test-offered", model)?;
    Ok(!path.exists() && files::put(&path, model).map(|()| true)?)
}

/// Puts a question to which anything but a yes is a no.
pub fn agrees(question: &str, tell: fn(&str)) -> bool {
    tell(&format!("{question} [y/N]"));
    let answer = io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default();
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal()
}

fn ask(client: Client, model: Model, tell: fn(&str)) -> Result<Option<EyeOutcome>> {
    if !note_offered(&model.id)? {
        return Ok(None);
    }
    let (id, name) = (&model.id, client.name());
    let own = if model.misreads { "no".into() } else { format!("`{}`", model.profile) };
    tell(&format!(
        "{id} gets {own} frames. An eye test through {name} finds the densest type that it reads, \
         in at most {}.\nYou are asked once. To take it later: snap eval run --with {name}",
        EyeTest::estimate(&model)?
    ));
    if !agrees("Take the eye test now?", tell) {
        return Ok(None);
    }
    let outcome = EyeTest::new(model)?.take(&Examinee::Client(client), None, tell)?;
    tell(&outcome.save()?.1);
    Ok(Some(outcome))
}
