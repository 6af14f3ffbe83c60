//! Options as the packages spell them, which is as the command does.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use snapctx::compact::CompactOptions;
use snapctx::{Api, Error, Format, Images, Options, Profile, Result, Settings, Size, Wishes};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rendering {
    model: Option<String>,
    profile: Option<Profile>,
    frame: Option<Size>,
    images: Option<Images>,
    tail: Option<u64>,
    budget: Option<u64>,
    format: Option<Format>,
    goal: Option<String>,
    done: Option<String>,
    pins: Option<Vec<String>>,
    focus: Option<String>,
    draft: Option<String>,
    user_settings: Option<bool>,
}

#[derive(Deserialize)]
struct Compacting {
    api: Option<Api>,
    step: Option<u64>,
    keep_thinking: Option<bool>,
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    // By way of a value, so that the message has no position in a text that the caller never saw.
    let parsed = serde_json::from_str(json).and_then(serde_json::from_value);
    parsed.map_err(|cause| Error::Options(format!("bad option: {cause}")))
}

pub fn rendering(json: &str) -> Result<Options> {
    let (given, usual): (Rendering, _) = (parse(json)?, Options::default());
    let pins = given.pins.unwrap_or_default();
    Ok(Options {
        model: given.model,
        profile: given.profile,
        frame: given.frame,
        images: given.images.unwrap_or(usual.images),
        tail_tokens: given.tail.unwrap_or(usual.tail_tokens),
        budget_tokens: given.budget,
        wishes: Wishes { goal: given.goal, done: given.done, pins, focus: given.focus },
        draft: given.draft,
        format: given.format,
        settings: if given.user_settings == Some(true) {
            Settings::load()?
        } else {
            usual.settings
        },
        ..usual
    })
}

pub fn compacting(json: &str, render: &str) -> Result<CompactOptions> {
    let Compacting { api, step, keep_thinking } = parse(json)?;
    let keep_thinking = keep_thinking.unwrap_or_default();
    Ok(CompactOptions { render: rendering(render)?, api, step_tokens: step, keep_thinking })
}
