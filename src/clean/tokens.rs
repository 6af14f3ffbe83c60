//! Secrets that give themselves away by their shape. The prefixes are those that each vendor
//! publishes; the lengths are lower bounds, since vendors lengthen their tokens.

use std::ops::Range;

use super::values::is_crossed_out;
use super::words::{is_wordy, starts_word};
use super::{Finding, Found};

/// What follows a prefix.
#[derive(Clone, Copy)]
pub enum Body {
    /// Letters and digits.
    Plain,
    /// Capitals and digits.
    Upper,
    Hex,
    /// Letters, digits, `-` and `_`.
    Url,
    /// The same with `.`, `+`, `/`, `=` and `~`.
    Wide,
    /// Three or more parts like `Url`, with dots between them.
    Parts,
}
use Body::{Hex, Parts, Plain, Upper, Url, Wide};

/// Prefixes, their body, its least length, and the kind. The first that fits wins.
#[rustfmt::skip]
pub const VENDORS: &[(&[&str], Body, usize, &str)] = &[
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
    (&["eyJ"], Parts, 37, "JSON web token"),
];

/// How much of a body is looked at to tell whether it is a token's. If it is, all of it goes.
const JUDGED_BYTES: usize = 128;
/// Room for the header and payload of a JSON web token, up to its second dot.
const JUDGED_PARTS_BYTES: usize = 8192;

impl Body {
    fn allows(self, byte: u8) -> bool {
        match self {
            Plain => byte.is_ascii_alphanumeric(),
            Upper => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Hex => byte.is_ascii_hexdigit(),
            Url => Plain.allows(byte) || matches!(byte, b'-' | b'_'),
            Parts => Url.allows(byte) || byte == b'.',
            Wide => Url.allows(byte) || matches!(byte, b'.' | b'+' | b'/' | b'=' | b'~'),
        }
    }
}

/// Adds the token of this row of [`VENDORS`] whose prefix is at `prefix`, if the rest fits.
pub fn find(row: usize, text: &str, prefix: Range<usize>, found: &mut Found) -> Option<()> {
    let ((_, body, least, kind), rest) = (VENDORS[row], &text[prefix.end..]);
    starts_word(&text.as_bytes()[..prefix.start]).then_some(())?;
    let take = |most| &rest[..rest.bytes().take(most).take_while(|&it| body.allows(it)).count()];
    let most = if matches!(body, Parts) { JUDGED_PARTS_BYTES } else { JUDGED_BYTES };
    let judged = take(most);
    let is_whole = judged.len() == most
        || !rest[judged.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
    let judged = judged.trim_end_matches('.');
    let has_parts =
        !matches!(body, Parts) || judged.matches('.').count() > 1 || judged.len() == most;
    (judged.len() >= least && is_whole && has_parts && !is_made_up(judged)).then_some(())?;
    let end = prefix.end + take(usize::MAX).trim_end_matches('.').len();
    found.push(Finding::secret(prefix.start..end, kind));
    None
}

/// Whether a body is only an example's, or the rest of a name.
fn is_made_up(body: &str) -> bool {
    let last = body.rsplit(['-', '_']).next().unwrap_or(body);
    let is_name = body.contains(['-', '_', '.', '/']) && !body.contains(char::is_numeric);
    (last.len() >= 8 && is_crossed_out(last)) || (is_name && is_wordy(body))
}
