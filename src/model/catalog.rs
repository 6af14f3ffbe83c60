//! A model id in, a [`Model`] out: the built-in entries of `models.toml`, with the user's on top.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::image::Rule;
use super::name::Name;
use super::{Model, Prices, Tier, Vocabulary};
use crate::model::{Profile, Size};

const BUILT_IN: &str = include_str!("models.toml");

/// The id of the reader when neither the transcript nor the user names one.
pub const UNNAMED: &str = "unknown";

/// What one entry says about a model or a family. What it leaves out comes from earlier entries.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CatalogEntry {
    like: Option<String>,
    vision: Option<bool>,
    profile: Option<Profile>,
    misreads: Option<bool>,
    window: Option<u64>,
    image: Option<String>,
    frame: Option<Size>,
    text: Option<Vocabulary>,
    pub route: Option<String>,
    prices: Option<Prices>,
    tiers: Option<Vec<Tier>>,
    min_cached: Option<u64>,
    binds_thinking: Option<bool>,
    breakpoints: Option<bool>,
}

/// What a route accepts in one request. Bytes are counted as base64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// The most images.
    pub images: u64,
    /// The longest side of an image, in pixels.
    pub edge: u32,
    /// The most bytes in one image.
    pub image_bytes: u64,
    /// The most bytes in all.
    pub request_bytes: u64,
}

/// The user's changes to a route's [`Limits`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteEntry {
    images: Option<u64>,
    edge: Option<u32>,
    image_bytes: Option<u64>,
    pub request_bytes: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ImageRules {
    frame: Size,
    rule: Rule,
}

/// The built-in entries, seen through the user's.
#[derive(Clone, Copy)]
pub struct Catalog<'a> {
    pub models: &'a BTreeMap<String, CatalogEntry>,
    pub routes: &'a BTreeMap<String, RouteEntry>,
}

impl Catalog<'_> {
    pub fn model(self, id: Option<&str>) -> Model {
        let id = id.unwrap_or(UNNAMED);
        let name = Name::parse(id);
        let own = self.own_entry(&name);
        let like = own.like.as_deref().map(Name::parse);
        let (listed, mut entry) = built_in_entry(like.as_ref().unwrap_or(&name));
        entry.route = name.route.map(str::to_owned).or(entry.route);
        entry.window = name.long_window.then_some(1_000_000).or(entry.window);
        let known = listed || own.image.is_some() || own.vision == Some(false);
        let entry = own.over(entry);

        let complete = "the `*` entry sets every key, and settings are checked when read";
        let images: ImageRules = find("images", &entry.image.expect(complete)).expect(complete);
        let (route, window) = (entry.route.expect(complete), entry.window.expect(complete));
        Model {
            id: id.to_owned(),
            known,
            vision: entry.vision.expect(complete),
            profile: entry.profile.expect(complete),
            misreads: entry.misreads.unwrap_or_default(),
            frame: entry.frame.unwrap_or(images.frame),
            window,
            limits: self.limits(&route, images.rule, window),
            route,
            prices: entry.prices,
            tiers: entry.tiers.unwrap_or_default(),
            min_cached: entry.min_cached.expect(complete),
            binds_thinking: entry.binds_thinking.unwrap_or_default(),
            breakpoints: entry.breakpoints.unwrap_or_default(),
            vocabulary: entry.text.expect(complete),
            rule: images.rule,
        }
    }

    /// Every model with an entry of its own, the built-in ones first.
    pub fn ids(self) -> Vec<String> {
        let mut ids: Vec<&str> = Vec::new();
        let own = self.models.keys().map(String::as_str);
        for id in table("models").map(|(key, _)| key).chain(own) {
            let full = Name::parse(id).full;
            if !id.ends_with('*') && !ids.iter().any(|seen| Name::parse(seen).full == full) {
                ids.push(id);
            }
        }
        ids.into_iter().map(str::to_owned).collect()
    }

    /// Whether the user's entries say what type this model reads.
    #[cfg(feature = "cli")]
    pub fn decides_profile(self, id: &str) -> bool {
        let own = self.own_entry(&Name::parse(id));
        own.profile.is_some() || own.misreads.is_some()
    }

    /// Says what is wrong with the user's entries, if anything is.
    pub fn check(self) -> Result<(), String> {
        self.models.iter().try_for_each(|(name, entry)| {
            self.check_entry(entry).map_err(|fault| format!("model \"{name}\": {fault}"))
        })
    }

    fn check_entry(self, entry: &CatalogEntry) -> Result<(), String> {
        let names = |name| table(name).map(|(key, _)| key);
        let routes = names("routes").chain(self.routes.keys().map(String::as_str));
        one_of("route", entry.route.as_deref(), routes.collect())?;
        one_of("image", entry.image.as_deref(), names("images").collect())?;
        if let Some(like) = &entry.like
            && !built_in_entry(&Name::parse(like)).0
        {
            return Err(format!("`like` names \"{like}\", which is not a built-in model"));
        }
        let factors = entry.tiers.iter().flatten().flat_map(|tier| [tier.input, tier.output]);
        let mut amounts = entry.prices.iter().flat_map(Prices::amounts).chain(factors);
        if amounts.any(|amount| !amount.is_finite() || amount < 0.0) {
            return Err("a price must be a number, zero or more".to_owned());
        }
        if entry.window == Some(0) {
            return Err("`window` must be more than zero".to_owned());
        }
        Ok(())
    }

    /// The user's entries for a model, the more particular over the more general.
    fn own_entry(self, name: &Name) -> CatalogEntry {
        let mut own: Vec<_> = self.models.iter().filter(|(key, _)| name.matches(key)).collect();
        // Of two spellings, the one with dashes wins: it is the one under which snap saves.
        own.sort_by_key(|(key, _)| (!key.ends_with('*'), key.len(), **key == name.plain));
        own.into_iter().fold(CatalogEntry::default(), |under, (_, entry)| entry.clone().over(under))
    }

    fn limits(self, route: &str, rule: Rule, window: u64) -> Limits {
        let limits = find("routes", route).or_else(|| find("routes", "other"));
        let mut limits: Limits = limits.expect("the route `other` is built in");
        // Anthropic's limit is lower, on every route, for the models with the smaller window.
        if matches!(rule, Rule::Claude { .. }) && window <= 200_000 {
            limits.images = limits.images.min(100);
        }
        let own = self.routes.get(route).copied().unwrap_or_default();
        Limits {
            images: own.images.unwrap_or(limits.images),
            edge: own.edge.unwrap_or(limits.edge),
            image_bytes: own.image_bytes.unwrap_or(limits.image_bytes),
            request_bytes: own.request_bytes.unwrap_or(limits.request_bytes),
        }
    }
}

impl CatalogEntry {
    fn over(self, under: Self) -> Self {
        Self {
            like: self.like.or(under.like),
            vision: self.vision.or(under.vision),
            profile: self.profile.or(under.profile),
            // To name a profile is to say that the model reads it.
            misreads: self.misreads.or(self.profile.map(|_| false)).or(under.misreads),
            window: self.window.or(under.window),
            image: self.image.or(under.image),
            frame: self.frame.or(under.frame),
            text: self.text.or(under.text),
            route: self.route.or(under.route),
            prices: self.prices.or(under.prices),
            tiers: self.tiers.or(under.tiers),
            min_cached: self.min_cached.or(under.min_cached),
            binds_thinking: self.binds_thinking.or(under.binds_thinking),
            breakpoints: self.breakpoints.or(under.breakpoints),
        }
    }
}

fn one_of(key: &str, value: Option<&str>, choices: Vec<&str>) -> Result<(), String> {
    match value {
        Some(value) if !choices.contains(&value) => {
            Err(format!("`{key}` is \"{value}\"; choose one of {}", choices.join(", ")))
        }
        _ => Ok(()),
    }
}

/// The built-in entries for a model in one, and whether they settle what the model is.
fn built_in_entry(name: &Name) -> (bool, CatalogEntry) {
    // A gateway that is called `gemini/` or `openai/` says nothing about the family.
    let name = Name::parse(&name.plain);
    let (mut listed, mut entry) = (false, CatalogEntry::default());
    for (key, value) in table("models").filter(|(key, _)| name.matches(key)) {
        entry = parse::<CatalogEntry>(value).over(entry);
        listed |= !key.ends_with('*') || entry.vision == Some(false);
    }
    if let Some(prices) = &mut entry.prices {
        prices.date = lines(BUILT_IN).next().map(|(_, date)| parse(date));
    }
    (listed, entry)
}

/// The entries of a built-in table, unparsed. Parsing them all would slow every command down.
fn table(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    lines(BUILT_IN.split_once(&format!("[{name}]")).map_or("", |(_, rest)| rest))
}

fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines()
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| (key.trim_matches([' ', '"']), value.trim()))
}

fn find<T: DeserializeOwned>(name: &str, key: &str) -> Option<T> {
    table(name).find(|(found, _)| *found == key).map(|(_, value)| parse(value))
}

fn parse<T: DeserializeOwned>(value: &str) -> T {
    let parsed = toml::de::ValueDeserializer::parse(value).and_then(T::deserialize);
    parsed.expect("a test parses every line of models.toml")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_entry_is_on_one_line_and_valid() {
        let whole: toml::Table = BUILT_IN.parse().unwrap();
        for name in ["images", "routes", "models"] {
            assert_eq!(table(name).count(), whole[name].as_table().unwrap().len(), "{name}");
        }
        for (key, value) in table("images") {
            let ImageRules { frame, rule } = parse(value);
            assert!(rule.keeps(frame, rule.detail(frame)), "{key} resamples its own frame");
        }
        assert!(table("routes").all(|(_, value)| parse::<Limits>(value).images > 0));
        let models = table("models").map(|(key, value)| (key.to_owned(), parse(value))).collect();
        assert_eq!(Catalog { models: &models, routes: &BTreeMap::new() }.check(), Ok(()));
    }
}
