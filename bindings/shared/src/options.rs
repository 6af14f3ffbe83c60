//! Options as the packages spell them, which is as the command does.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use snapctx::compact::CompactOptions;
use snapctx::{
    Api, Error, Format, Images, Manifest, Options, Profile, Result, Settings, Size, Wishes,
};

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
    lean: Option<bool>,
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    // By way of a value, so that the message has no position in a text that the caller never saw.
    let parsed = serde_json::from_str(json).and_then(serde_json::from_value);
    parsed.map_err(|cause| Error::Options(format!("bad option: {cause}")))
}

pub fn rendering(json: &str) -> Result<Options> {
    rendering_as(None, json)
}

/// What is not given is as it was for the `rendered` bundle, if there is one.
pub fn rendering_as(rendered: Option<&Manifest>, json: &str) -> Result<Options> {
    let given: Rendering = parse(json)?;
    let usual = rendered.map(|it| Options::of(it, given.model.as_deref()));
    over(given, usual.unwrap_or_default())
}

fn over(given: Rendering, usual: Options) -> Result<Options> {
    let (pins, focus) = (given.pins.unwrap_or_default(), given.focus.or(usual.wishes.focus));
    Ok(Options {
        model: given.model.or(usual.model),
        profile: given.profile.or(usual.profile),
        frame: given.frame.or(usual.frame),
        images: given.images.unwrap_or(usual.images),
        tail_tokens: given.tail.unwrap_or(usual.tail_tokens),
        budget_tokens: given.budget.or(usual.budget_tokens),
        wishes: Wishes { goal: given.goal, done: given.done, pins, focus },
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
    let Compacting { api, step, keep_thinking, lean } = parse(json)?;
    Ok(CompactOptions {
        render: over(parse(render)?, CompactOptions::default().render)?,
        api,
        step_tokens: step,
        keep_thinking: keep_thinking.unwrap_or_default(),
        lean: lean.unwrap_or_default(),
        ..CompactOptions::default()
    })
}
