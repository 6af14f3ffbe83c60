//! Secrets that give themselves away by their shape: vendors' tokens, and private keys, whose lines
//! may be numbered, signed as in a diff, quoted, escaped or cut short.

use std::ops::Range;

use super::extent::{ahead, behind};
use super::values::{is_crossed_out, is_placeholder};
use super::words::{is_wordy, starts_word};
use super::{Sighting, Sightings};
use crate::slice::offset_in;

/// The bytes that may follow a prefix.
type ShapeBody = fn(&u8) -> bool;
const PLAIN: ShapeBody = u8::is_ascii_alphanumeric;
const UPPER: ShapeBody = |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit();
const HEX: ShapeBody = u8::is_ascii_hexdigit;
const URL: ShapeBody = |byte| PLAIN(byte) || matches!(byte, b'-' | b'_');
const DOTTED: ShapeBody = |byte| URL(byte) || *byte == b'.';
const WIDE: ShapeBody = |byte| DOTTED(byte) || matches!(byte, b'+' | b'/' | b'=' | b'~');

/// Published prefixes, their body, its least length, and the kind. The first that fits wins.
#[rustfmt::skip]
pub const VENDORS: &[(&[&str], ShapeBody, usize, &str)] = &[
    (&["sk-ant-"], URL, 16, "Anthropic key"),
    (&["sk-or-"], URL, 20, "OpenRouter key"),
    (&["sk-proj-", "sk-svcacct-", "sk-admin-"], URL, 16, "OpenAI key"),
    (&["sk-"], URL, 20, "API key"),
    (&["gsk_"], PLAIN, 32, "Groq key"),
    (&["xai-"], PLAIN, 32, "xAI key"),
    (&["pplx-"], PLAIN, 32, "Perplexity key"),
    (&["r8_"], PLAIN, 30, "Replicate token"),
    (&["hf_", "api_org_"], PLAIN, 30, "Hugging Face token"),
    (&["nvapi-"], URL, 32, "NVIDIA key"),
    (&["pcsk_"], URL, 32, "Pinecone key"),
    (&["lsv2_pt_", "lsv2_sk_"], URL, 32, "LangSmith key"),
    (&["tvly-"], URL, 24, "Tavily key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], PLAIN, 20, "GitHub token"),
    (&["github_pat_"], URL, 22, "GitHub token"),
    (&["glpat-", "glptt-", "glrt-", "gldt-", "glcbt-", "gloas-"], WIDE, 20, "GitLab token"),
    (&["ATATT", "ATCTT", "ATBB"], WIDE, 28, "Atlassian token"),
    (&["AKIA", "ASIA", "ABIA", "ACCA"], UPPER, 16, "AWS key id"),
    (&["ABSK", "IQoJb3JpZ2lu", "FwoGZXIvYXdz"], WIDE, 60, "AWS token"),
    (&["AIza"], URL, 30, "Google key"),
    (&["ya29.", "1//0"], WIDE, 30, "Google token"),
    (&["GOCSPX-"], URL, 20, "Google client secret"),
    (&["LTAI"], PLAIN, 16, "Alibaba key id"),
    (&["dop_v1_", "doo_v1_", "dor_v1_"], PLAIN, 32, "DigitalOcean token"),
    (&["HRKU-"], URL, 32, "Heroku key"),
    (&["fo1_", "fm1a_", "fm1r_", "fm2_"], WIDE, 40, "Fly.io token"),
    (&["nfp_"], PLAIN, 32, "Netlify token"),
    (&["vcp_", "vck_"], PLAIN, 24, "Vercel token"),
    (&["sbp_", "sb_secret_"], URL, 24, "Supabase key"),
    (&["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], WIDE, 30, "PlanetScale token"),
    (&["dapi"], HEX, 32, "Databricks token"),
    (&["hvs.", "hvb.", "hvr."], URL, 24, "Vault token"),
    (&["atlasv1."], WIDE, 40, "Terraform token"),
    (&["pul-"], HEX, 40, "Pulumi token"),
    (&["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], WIDE, 32, "Doppler token"),
    (&["ops_eyJ"], WIDE, 40, "1Password token"),
    (&["tskey-"], URL, 20, "Tailscale key"),
    (&["AGE-SECRET-KEY-1"], PLAIN, 40, "age key"),
    (&["npm_"], PLAIN, 30, "npm token"),
    (&["pypi-"], URL, 40, "PyPI token"),
    (&["rubygems_"], PLAIN, 40, "RubyGems key"),
    (&["oy2"], PLAIN, 43, "NuGet key"),
    (&["dckr_pat_", "dckr_oat_"], URL, 20, "Docker token"),
    (&["AKCp"], PLAIN, 60, "Artifactory key"),
    (&["CCIPAT_"], URL, 32, "CircleCI token"),
    (&["bkua_"], PLAIN, 32, "Buildkite token"),
    (&["squ_", "sqp_", "sqa_"], HEX, 40, "SonarQube token"),
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_"], PLAIN, 16, "Stripe key"),
    (&["whsec_"], WIDE, 24, "webhook secret"),
    (&["sq0atp-", "sq0csp-"], URL, 22, "Square token"),
    (&["shpat_", "shpss_", "shpca_", "shppa_"], PLAIN, 32, "Shopify token"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-", "xoxc-", "xapp-"], URL, 16, "Slack token"),
    (&["SG."], WIDE, 40, "SendGrid key"),
    (&["key-"], HEX, 32, "Mailgun key"),
    (&["xkeysib-"], URL, 40, "Brevo key"),
    (&["SK0", "SK1", "SK2", "SK3", "SK4", "SK5", "SK6", "SK7"], HEX, 31, "Twilio key"),
    (&["SK8", "SK9", "SKa", "SKb", "SKc", "SKd", "SKe", "SKf"], HEX, 31, "Twilio key"),
    (&["lin_api_"], PLAIN, 32, "Linear key"),
    (&["ntn_", "secret_"], PLAIN, 40, "Notion token"),
    (&["figd_"], URL, 32, "Figma token"),
    (&["PMAK-"], URL, 40, "Postman key"),
    (&["sntrys_", "sntryu_"], WIDE, 40, "Sentry token"),
    (&["glsa_", "glc_"], WIDE, 32, "Grafana token"),
    (&["NRAK-"], PLAIN, 27, "New Relic key"),
    (&["phx_"], PLAIN, 40, "PostHog key"),
    (&["sk.eyJ"], WIDE, 40, "Mapbox token"),
    (&["eyJ"], DOTTED, 37, "JSON web token"),
];

/// How much of a body is looked at to tell whether it is a token's. If it is, all of it goes.
const JUDGED_BYTES: usize = 128;
/// Room for the header and payload of a JSON web token, up to its second dot.
const JUDGED_PARTS_BYTES: usize = 8192;
/// The most that lies between two lines of a key: a gutter, a file's name or a header field.
const MAX_GAP_BYTES: usize = 160;
const MIN_LINE_BYTES: usize = 20;

/// Adds the token of this row of [`VENDORS`] whose prefix is at `prefix`, if the rest fits.
pub fn find(row: usize, text: &str, prefix: Range<usize>, found: &mut Sightings) -> Option<()> {
    let ((_, body, least, kind), rest) = (VENDORS[row], &text[prefix.end..]);
    starts_word(&text.as_bytes()[..prefix.start]).then_some(())?;
    let take = |most| &rest[..rest.bytes().take(most).take_while(body).count()];
    let is_jwt = &text[prefix.clone()] == "eyJ";
    let most = if is_jwt { JUDGED_PARTS_BYTES } else { JUDGED_BYTES };
    let judged = take(most);
    let is_whole = judged.len() == most || !rest.as_bytes().get(judged.len()).is_some_and(PLAIN);
    let judged = judged.trim_end_matches('.');
    let has_parts = !is_jwt || judged.matches('.').count() > 1 || judged.len() == most;
    (judged.len() >= least && is_whole && has_parts && !is_made_up(judged)).then_some(())?;
    let end = prefix.end + take(usize::MAX).trim_end_matches('.').len();
    found.push(Sighting::secret(prefix.start..end, kind));
    None
}

/// Whether a body is only an example's, or the rest of a name.
fn is_made_up(body: &str) -> bool {
    let last = body.rsplit(['-', '_']).next().unwrap_or(body);
    let is_name = body.contains(['-', '_', '.', '/']) && !body.contains(char::is_numeric);
    (last.len() >= 8 && is_crossed_out(last)) || (is_name && is_wordy(body))
}

/// From `-----BEGIN ... PRIVATE KEY-----` to the footer. A header alone, as in code, is no key.
pub fn pem(text: &str, word: Range<usize>, found: &mut Sightings) -> Option<()> {
    let begin = offset_in(text, behind(text, word.start, 24).rmatches("BEGIN ").next()?);
    let start = text[..begin].trim_end_matches('-').len().max(begin.saturating_sub(5));
    let header_end = word.end + dashes(&text[word.end..])?;
    let body_end = body_end(text, header_end);
    let footer = ahead(text, body_end, MAX_GAP_BYTES).split_once("--END ");
    let is_key = |it: &str| it.starts_with(['\n', '\\']) && !is_wordy(it) && !is_placeholder(it);
    let footer = footer.filter(|(body, _)| body_end > header_end || is_key(body));
    let close = footer.and_then(|(_, rest)| rest.split_once("PRIVATE KEY"));
    let end = close.and_then(|(_, it)| Some(offset_in(text, it) + dashes(it)?)).unwrap_or(body_end);
    (end > header_end).then(|| found.push(Sighting::secret(start..end, "private key")))
}

/// The lines after `Private-Lines:` in a PuTTY key file.
pub fn putty(text: &str, word: Range<usize>, found: &mut Sightings) -> Option<()> {
    let end = body_end(text, word.end);
    (end > word.end).then(|| found.push(Sighting::secret(word.start..end, "private key")))
}

/// The length of what closes a header or footer.
fn dashes(text: &str) -> Option<usize> {
    ["-----", " BLOCK-----", " ----"].into_iter().find(|end| text.starts_with(end)).map(str::len)
}

/// Where the last of the lines of base64 that follow `end` stops.
fn body_end(text: &str, mut end: usize) -> usize {
    let in_line = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    // Header fields may come before the first line, but after it no whole line lies between two.
    let mut breaks = 6;
    loop {
        let gap = ahead(text, end, MAX_GAP_BYTES);
        let gap = gap.match_indices('\n').nth(breaks).map_or(gap, |(at, _)| &gap[..at]);
        let gap = gap.split_once("--END ").map_or(gap, |(gap, _)| gap);
        let is_line = |run: &&str| run.len() >= MIN_LINE_BYTES && !is_wordy(run);
        let Some(line) = gap.split(|c| !in_line(c)).find(is_line) else { return end };
        let rest = &text[offset_in(text, line)..];
        end = text.len() - rest.trim_start_matches(in_line).len();
        breaks = if line.len() < 60 { 3 } else { 1 };
    }
}
