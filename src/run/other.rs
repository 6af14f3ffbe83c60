//! Any other command behind the proxy, through the variables that the providers' SDKs read.

use crate::client::launch::{Detour, Launch, Launcher, Reached, Upstream, variable};
use crate::error::Result;

/// An API's variables, the SDK's own first and then LiteLLM's, and its address without them.
const ADDRESSES: [(&[&str], &str); 3] = [
    (&["ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"], "https://api.anthropic.com"),
    (&["OPENAI_BASE_URL", "OPENAI_API_BASE"], "https://api.openai.com/v1"),
    (&["GOOGLE_GEMINI_BASE_URL"], "https://generativelanguage.googleapis.com"),
];

pub struct OtherLauncher;

impl Launcher for OtherLauncher {
    fn reach(&self, _: &Launch) -> Result<Reached> {
        let mut upstreams = Vec::new();
        for (names, url) in ADDRESSES {
            let before = upstreams.len();
            upstreams.extend(names.iter().filter_map(|it| Some(Upstream::new(it, &variable(it)?))));
            if upstreams.len() == before {
                upstreams.push(Upstream::new(names[0], url));
            }
        }
        Ok(Reached::Upstreams(upstreams))
    }

    fn point(&self, launch: &mut Launch, detours: &[Detour]) -> Result<()> {
        detours.iter().for_each(|it| launch.set(&it.upstream.name, &it.local));
        Ok(())
    }
}
