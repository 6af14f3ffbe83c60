//! A model id in any gateway's spelling in; the model's plain name and the route to it out.

/// Words that gateways put before a model's name: regions, makers and hosts.
const PREFIXES: [&str; 13] = [
    "global",
    "us",
    "gov",
    "eu",
    "au",
    "jp",
    "apac",
    "anthropic",
    "openai",
    "google",
    "qwen",
    "databricks",
    "azure",
];

const BEDROCK_MAKERS: [&str; 3] = ["anthropic.", "openai.", "qwen."];

/// How Claude Code marks a session that has the long context window.
const LONG_WINDOW: &str = "[1m]";

/// What a model id says.
#[derive(Debug, PartialEq, Eq)]
pub struct Name {
    /// The whole id, as [`uniform`] spells it.
    pub full: String,
    /// The same without gateway, region, date or revision.
    pub plain: String,
    /// The route that the spelling belongs to, unless it is the maker's own.
    pub route: Option<&'static str>,
    /// Whether the id asks for a window of a million tokens.
    pub long_window: bool,
}

impl Name {
    pub fn parse(id: &str) -> Self {
        let id = id.trim().to_ascii_lowercase();
        let bare = id.trim_end_matches(LONG_WINDOW);
        Self {
            full: uniform(bare),
            plain: plain(bare),
            route: route(bare),
            long_window: bare.len() < id.len(),
        }
    }

    /// Whether an entry of this name applies: it names the model, or its family with a `*`.
    pub fn matches(&self, key: &str) -> bool {
        let key = uniform(key);
        let Some(family) = key.strip_suffix('*') else {
            return key == self.plain || key == self.full;
        };
        // `gpt-5*-chat*` is those of a family that have this word later on.
        let (family, later) = family.split_once('*').unwrap_or((family, ""));
        // `gpt-4*` is not the family of `gpt-4o`: a family ends where a word does.
        let ends_word = !family.ends_with(char::is_alphanumeric);
        [&self.plain, &self.full]
            .iter()
            .filter_map(|name| name.strip_prefix(family))
            .filter(|rest| rest.contains(later))
            .any(|rest| ends_word || !rest.starts_with(char::is_alphanumeric))
    }
}

/// Gateways swap dots for dashes in both directions, so names are compared with dashes alone.
fn uniform(name: &str) -> String {
    name.to_ascii_lowercase().replace(['.', '_'], "-")
}

fn plain(id: &str) -> String {
    let last = id.rsplit('/').next().unwrap_or(id);
    // Whatever Bedrock puts before the maker is a region, and it keeps adding them.
    let last =
        BEDROCK_MAKERS.iter().find_map(|maker| Some(&last[last.find(maker)?..])).unwrap_or(last);
    // `anthropic:claude-opus-5` puts a maker before the colon; elsewhere a variant follows it.
    let name = last.split([':', '@']).find(|part| !PREFIXES.contains(part)).unwrap_or(last);
    let name = uniform(name);
    let words: Vec<&str> = name.split('-').skip_while(|word| PREFIXES.contains(word)).collect();
    let digits =
        |word: &str, count| word.len() == count && word.bytes().all(|byte| byte.is_ascii_digit());
    let mut words = words.as_slice();
    loop {
        words = match words {
            [rest @ .., "v1" | "v2" | "latest"] => rest,
            [rest @ .., date] if digits(date, 8) => rest,
            [rest @ .., y, m, d] if digits(y, 4) && digits(m, 2) && digits(d, 2) => rest,
            [rest @ .., "0"] => rest,
            [] => return name,
            _ => return words.join("-"),
        };
    }
}

fn route(id: &str) -> Option<&'static str> {
    let host = id.split_once('/').map(|(host, _)| host);
    let has = |marks: &[&str]| marks.iter().any(|mark| id.contains(mark));
    match host {
        Some("openrouter" | "anthropic" | "openai" | "google" | "qwen") => Some("openrouter"),
        _ if has(&["bedrock"]) || has(&BEDROCK_MAKERS) => Some("bedrock"),
        _ if has(&["vertex", "publishers/", "@"]) => Some("vertex"),
        Some("gemini" | "models" | "openai-codex") => None,
        Some(_) => Some("other"),
        None => id.starts_with("databricks").then_some("other"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gateway_spelling_gives_the_plain_name_and_its_route() {
        for (id, plain, route) in [
            ("claude-haiku-4-5-20251001", "claude-haiku-4-5", None),
            (" GPT-5.5-2026-04-23", "gpt-5-5", None),
            ("claude-opus-4-0", "claude-opus-4", None),
            ("claude-opus-4-6[1m]", "claude-opus-4-6", None),
            ("anthropic:claude-opus-5", "claude-opus-5", None),
            ("models/gemini-4-neon", "gemini-4-neon", None),
            (
                "us-gov.anthropic.claude-haiku-4-5-20251001-v1:0",
                "claude-haiku-4-5",
                Some("bedrock"),
            ),
            ("openai.gpt-6.2-sol", "gpt-6-2-sol", Some("bedrock")),
            ("claude-haiku-4-5@20251001", "claude-haiku-4-5", Some("vertex")),
            ("anthropic/claude-opus-5.6:batch", "claude-opus-5-6", Some("openrouter")),
            ("github_copilot/claude-opus-5.5", "claude-opus-5-5", Some("other")),
            ("azure/eu/gpt-6.2-sol", "gpt-6-2-sol", Some("other")),
            ("databricks-gemini-3-8-flash", "gemini-3-8-flash", Some("other")),
            ("latest", "latest", None),
            ("", "", None),
        ] {
            let name = Name::parse(id);
            assert_eq!((name.plain.as_str(), name.route), (plain, route), "{id}");
        }
    }

    #[test]
    fn a_family_ends_where_a_word_does() {
        let name = Name::parse("azure/gpt-4o-mini");
        for key in ["*", "gpt*", "gpt-4o*", "gpt-4o-mini*", "gpt-4o-mini", "azure/*"] {
            assert!(name.matches(key), "{key}");
        }
        for key in ["gpt-4*", "gpt-4o", "openai/gpt-4o-mini"] {
            assert!(!name.matches(key), "{key}");
        }
    }
}
