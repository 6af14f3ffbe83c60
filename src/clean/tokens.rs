//! Secrets that give themselves away by their shape. The prefixes are those that each vendor
//! publishes; the lengths are lower bounds, since vendors lengthen their tokens.

use std::ops::Range;

use super::{Finding, values};

/// What follows a prefix.
#[derive(Clone, Copy)]
enum Body {
    /// Letters and digits.
    Plain,
    /// Capitals and digits.
    Upper,
    Hex,
    /// Letters, digits, `-` and `_`.
    Url,
    /// The same with `.`, `+`, `/`, `=` and `~`.
    Wide,
}
use Body::{Hex, Plain, Upper, Url, Wide};

/// Prefixes, their body, its least length, and the kind. The first that fits wins.
#[rustfmt::skip]
const VENDORS: &[(&[&str], Body, usize, &str)] = &[
    (&["sk-ant-"], Url, 16, "Anthropic key"),
    (&["sk-or-"], Url, 20, "OpenRouter key"),
    (&["sk-proj-", "sk-svcacct-", "sk-admin-"], Url, 16, "OpenAI key"),
    (&["sk-"], Url, 20, "API key"),
    (&["gsk_"], Plain, 32, "Groq key"),
    (&["xai-"], Plain, 32, "xAI key"),
    (&["pplx-"], Plain, 32, "Perplexity key"),
    (&["r8_"], Plain, 30, "Replicate token"),
    (&["hf_", "api_org_"], Plain, 30, "Hugging Face token"),
    (&["nvapi-"], Url, 32, "NVIDIA key"),
    (&["pcsk_"], Url, 32, "Pinecone key"),
    (&["lsv2_pt_", "lsv2_sk_"], Url, 32, "LangSmith key"),
    (&["tvly-"], Url, 24, "Tavily key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Plain, 20, "GitHub token"),
    (&["github_pat_"], Url, 22, "GitHub token"),
    (&["glpat-", "glptt-", "glrt-", "gldt-", "glcbt-", "gloas-"], Wide, 20, "GitLab token"),
    (&["ATATT", "ATCTT", "ATBB"], Wide, 28, "Atlassian token"),
    (&["AKIA", "ASIA", "ABIA", "ACCA"], Upper, 16, "AWS key id"),
    (&["ABSK", "IQoJb3JpZ2lu", "FwoGZXIvYXdz"], Wide, 60, "AWS token"),
    (&["AIza"], Url, 30, "Google key"),
    (&["ya29.", "1//0"], Wide, 30, "Google token"),
    (&["GOCSPX-"], Url, 20, "Google client secret"),
    (&["LTAI"], Plain, 16, "Alibaba key id"),
    (&["dop_v1_", "doo_v1_", "dor_v1_"], Plain, 32, "DigitalOcean token"),
    (&["HRKU-"], Url, 32, "Heroku key"),
    (&["fo1_", "fm1a_", "fm1r_", "fm2_"], Wide, 40, "Fly.io token"),
    (&["nfp_"], Plain, 32, "Netlify token"),
    (&["vcp_", "vck_"], Plain, 24, "Vercel token"),
    (&["sbp_", "sb_secret_"], Url, 24, "Supabase key"),
    (&["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], Wide, 30, "PlanetScale token"),
    (&["dapi"], Hex, 32, "Databricks token"),
    (&["hvs.", "hvb.", "hvr."], Url, 24, "Vault token"),
    (&["atlasv1."], Wide, 40, "Terraform token"),
    (&["pul-"], Hex, 40, "Pulumi token"),
    (&["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], Wide, 32, "Doppler token"),
    (&["ops_eyJ"], Wide, 40, "1Password token"),
    (&["tskey-"], Url, 20, "Tailscale key"),
    (&["AGE-SECRET-KEY-1"], Plain, 40, "age key"),
    (&["npm_"], Plain, 30, "npm token"),
    (&["pypi-"], Url, 40, "PyPI token"),
    (&["rubygems_"], Plain, 40, "RubyGems key"),
    (&["oy2"], Plain, 43, "NuGet key"),
    (&["dckr_pat_", "dckr_oat_"], Url, 20, "Docker token"),
    (&["AKCp"], Plain, 60, "Artifactory key"),
    (&["CCIPAT_"], Url, 32, "CircleCI token"),
    (&["bkua_"], Plain, 32, "Buildkite token"),
    (&["squ_", "sqp_", "sqa_"], Hex, 40, "SonarQube token"),
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_"], Plain, 16, "Stripe key"),
    (&["whsec_"], Wide, 24, "webhook secret"),
    (&["sq0atp-", "sq0csp-"], Url, 22, "Square token"),
    (&["shpat_", "shpss_", "shpca_", "shppa_"], Plain, 32, "Shopify token"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-", "xoxc-", "xapp-"], Url, 16, "Slack token"),
    (&["SG."], Wide, 40, "SendGrid key"),
    (&["key-"], Hex, 32, "Mailgun key"),
    (&["xkeysib-"], Url, 40, "Brevo key"),
    (&["SK0", "SK1", "SK2", "SK3", "SK4", "SK5", "SK6", "SK7"], Hex, 31, "Twilio key"),
    (&["SK8", "SK9", "SKa", "SKb", "SKc", "SKd", "SKe", "SKf"], Hex, 31, "Twilio key"),
    (&["lin_api_"], Plain, 32, "Linear key"),
    (&["ntn_", "secret_"], Plain, 40, "Notion token"),
    (&["figd_"], Url, 32, "Figma token"),
    (&["PMAK-"], Url, 40, "Postman key"),
    (&["sntrys_", "sntryu_"], Wide, 40, "Sentry token"),
    (&["glsa_", "glc_"], Wide, 32, "Grafana token"),
    (&["NRAK-"], Plain, 27, "New Relic key"),
    (&["phx_"], Plain, 40, "PostHog key"),
    (&["sk.eyJ"], Wide, 40, "Mapbox token"),
];

/// No prefix opens this close to the end of the long run in its token.
const MIN_BODY_BYTES: usize = 8;
/// The most that a prefix, or a bot's number, has before the long run in a token.
const LOOK_BACK_BYTES: usize = 20;

/// Whether a token can open with three bytes, by their [`slot`].
static OPENINGS: [bool; 1 << 14] = {
    let mut openings = [false; 1 << 14];
    openings[slot(b"eyJ")] = true;
    openings[slot(b":AA")] = true;
    let mut vendor = 0;
    while vendor < VENDORS.len() {
        let mut prefixes = VENDORS[vendor].0;
        while let [prefix, rest @ ..] = prefixes {
            openings[slot(prefix.as_bytes())] = true;
            prefixes = rest;
        }
        vendor += 1;
    }
    openings
};

const fn slot(opening: &[u8]) -> usize {
    let key = u32::from_le_bytes([opening[0], opening[1], opening[2], 0]);
    (key.wrapping_mul(0x9e37_79b1) >> 18) as usize
}

impl Body {
    fn allows(self, byte: u8) -> bool {
        match self {
            Plain => byte.is_ascii_alphanumeric(),
            Upper => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Hex => byte.is_ascii_hexdigit(),
            Url => Plain.allows(byte) || matches!(byte, b'-' | b'_'),
            Wide => Url.allows(byte) || matches!(byte, b'.' | b'+' | b'/' | b'=' | b'~'),
        }
    }

    fn len(self, text: &[u8], most: usize) -> usize {
        text.iter().take(most).take_while(|&&byte| self.allows(byte)).count()
    }
}

/// The token that a long run of base64 characters opens with, or is the body of.
pub fn opening(text: &str, run: Range<usize>) -> Option<Finding> {
    (earliest(text, run.start)..=run.start).find_map(|start| token_at(text, start))
}

/// Adds every token in a long run of base64 characters.
pub fn within(text: &str, run: Range<usize>, findings: &mut Vec<Finding>) {
    let mut start = earliest(text, run.start);
    let may_open = |opening: &[u8]| OPENINGS[slot(opening)];
    while let Some(rest) = text.as_bytes().get(start..run.end - MIN_BODY_BYTES)
        && let Some(skipped) = rest.windows(3).position(may_open)
    {
        start += skipped;
        let token = token_at(text, start);
        start = token.as_ref().map_or(start + 1, |token| token.range.end);
        findings.extend(token);
    }
}

fn earliest(text: &str, run_start: usize) -> usize {
    let before = text.as_bytes()[..run_start].iter().rev().take(LOOK_BACK_BYTES);
    run_start - before.take_while(|&&byte| Wide.allows(byte) || byte == b':').count()
}

fn token_at(text: &str, start: usize) -> Option<Finding> {
    let (before, rest) = text.as_bytes().split_at(start);
    let (len, kind) = match *rest {
        [b'e', b'y', b'J', ..] if starts_word(before) => (web_token(rest)?, "JSON web token"),
        [b':', b'A', b'A', ..] => return bot_token(before, rest),
        _ if starts_word(before) => vendor_token(text.get(start..)?)?,
        _ => return None,
    };
    Some(Finding::secret(start..start + len, kind))
}

/// Whether a word can start after this, which may end in an escape that is spelled out.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn vendor_token(text: &str) -> Option<(usize, &'static str)> {
    VENDORS.iter().find_map(|&(prefixes, body, least, kind)| {
        let mut alike = prefixes.iter().filter(|it| it.bytes().next() == text.bytes().next());
        let rest = alike.find_map(|prefix| text.strip_prefix(prefix))?;
        let secret = rest[..body.len(rest.as_bytes(), values::JUDGED_BYTES)].trim_end_matches('.');
        let is_whole = !rest.as_bytes().get(secret.len()).is_some_and(u8::is_ascii_alphanumeric)
            || secret.len() == values::JUDGED_BYTES;
        let is_token = secret.len() >= least && is_whole && !values::is_made_up(secret);
        let whole = || rest[..body.len(rest.as_bytes(), usize::MAX)].trim_end_matches('.');
        is_token.then(|| (text.len() - rest.len() + whole().len(), kind))
    })
}

/// A header, then a payload and a signature or the four parts of an encrypted token.
fn web_token(text: &[u8]) -> Option<usize> {
    const MAX_HEADER_BYTES: usize = 512;
    let mut len = Url.len(text, MAX_HEADER_BYTES);
    let mut parts = 1;
    while text.get(len) == Some(&b'.') && parts < 5 {
        let part = Url.len(&text[len + 1..], usize::MAX);
        if part == 0 && text.get(len + 1) != Some(&b'.') {
            break;
        }
        (len, parts) = (len + 1 + part, parts + 1);
    }
    (parts >= 3 && len >= 40 && !text[..len].ends_with(b"..")).then_some(len)
}

fn bot_token(before: &[u8], rest: &[u8]) -> Option<Finding> {
    let digits = before.iter().rev().take(12).take_while(|byte| byte.is_ascii_digit()).count();
    let len = 1 + Url.len(&rest[1..], usize::MAX);
    let range = before.len() - digits..before.len() + len;
    (digits >= 8 && len > 32).then(|| Finding::secret(range, "Telegram token"))
}
