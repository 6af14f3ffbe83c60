//! The page as the command writes it. `src/report/page/tests` tries it in a browser.

use base64::Engine;
use serde_json::{Value, json};

use crate::support::{Sandbox, fixture};

const HOSTILE: &str = "</pre></div></title></script><script>alert(1)</script><img src=x onerror=a>";

fn sample(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stdout(&[&["render", &fixture("sample.jsonl"), "-o", "b"], options].concat());
    sandbox
}

fn report(sandbox: &Sandbox) -> String {
    sandbox.read(sandbox.stdout(&["report", "b"]).trim())
}

/// What the page's script reads.
fn data(page: &str) -> Value {
    let (_, data) = page.split_once("<div id=\"data\" hidden>").unwrap();
    let entities =
        [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    let escaped = data.split_once("</div>").unwrap().0.to_owned();
    serde_json::from_str(&entities.iter().fold(escaped, |text, (from, to)| text.replace(from, to)))
        .unwrap()
}

#[test]
fn the_page_holds_the_frames_the_exact_turns_the_evidence_and_the_costs() {
    let sandbox = sample(&[]);
    let page = report(&sandbox);
    let frame = std::fs::read(sandbox.path("b/frame-001.png")).unwrap();
    assert!(page.contains(&base64::engine::general_purpose::STANDARD.encode(frame)));
    assert_eq!(data(&page)["turns"], sandbox.json(&["show", "b"]));
    assert_eq!(page.matches("<a class=\"evidence\" href=\"#turn-").count(), 7);
    assert!(page.contains("<polyline") && page.contains("break-even at request"));
    assert!(!page.contains("href=\"http") && !page.contains("src=\"http"));
    assert_eq!(report(&sandbox), page);
}

#[test]
fn every_turn_has_an_outline_even_when_cut_or_padded() {
    for options in
        [&["--budget", "9000"][..], &["--model", "gemini-3-pro"], &["--profile", "classic"]]
    {
        let data = data(&report(&sample(options)));
        let outlines = data["outlines"].as_array().unwrap();
        for turn in 1..=data["turns"].as_array().unwrap().len() as u64 {
            let holds = |outline: &Value| {
                let [first, last] = [0, 1].map(|end| outline["turns"][end].as_u64().unwrap());
                (first..=last).contains(&turn) && outline["rows"][0].is_array()
            };
            assert!(outlines.iter().any(holds), "turn {turn} with {options:?}");
        }
    }
}

#[test]
fn frames_of_another_release_get_no_wrong_outlines() {
    let sandbox = sample(&[]);
    let mut manifest: Value = serde_json::from_str(&sandbox.read("b/manifest.json")).unwrap();
    manifest["frames"][0]["chars"] = json!(7);
    sandbox.write("b/manifest.json", manifest.to_string());
    let page = report(&sandbox);
    assert!(page.contains("Another release drew these frames"));
    assert_eq!(data(&page)["outlines"], json!([]));
}

#[test]
fn transcript_text_stays_text() {
    let sandbox = Sandbox::new();
    let call = json!({"id": "1", "function": {"name": HOSTILE, "arguments": "{}"}});
    let messages = json!([
        {"role": "user", "content": format!("Never run `{HOSTILE}`. Fix {HOSTILE}")},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": HOSTILE},
        {"role": "assistant", "content": format!("RULED OUT: {HOSTILE} [\"{HOSTILE}\"]")},
    ]);
    sandbox.write("chat.json", json!({"model": HOSTILE, "messages": messages}).to_string());
    sandbox.stdout(&["render", "chat.json", "-o", "b", "--images", "always"]);
    sandbox.write(
        "b/HANDOFF.md",
        format!("{}\n## {HOSTILE}\n{HOSTILE}", sandbox.read("b/HANDOFF.md")),
    );
    let page = report(&sandbox);
    assert_eq!(page.matches("<script").count(), 1);
    assert!(!page.contains("<img src=x"));
    assert_eq!(data(&page)["turns"][2]["text"], HOSTILE);
}

#[test]
fn a_bundle_without_frames_or_prices_has_a_report() {
    let page = report(&sample(&["--images", "never", "--model", "mystery-1"]));
    assert!(page.contains("This bundle has no frames") && page.contains("No prices are known"));
    assert!(!page.contains("<polyline"));
}

#[test]
fn an_edit_shows_but_an_unsupported_verdict_is_not_settled() {
    let sandbox = sample(&[]);
    let edited = sandbox.read("b/HANDOFF.md").replace("oldest rejected signature", "made-up words");
    sandbox.write("b/HANDOFF.md", edited);
    let page = report(&sandbox);
    assert!(page.contains("clock skew"));
    assert_eq!(page.matches("<p class=\"verdict\">").count(), 6);
}

#[test]
fn a_verdict_is_evidence_however_an_editor_lays_it_out_and_cites_the_turn_that_check_finds() {
    let sandbox = sample(&[]);
    let edited = sandbox
        .read("b/HANDOFF.md")
        .replace("- RULED OUT: the edge proxy.", "* **RULED OUT:** the edge\n  proxy.")
        .replace("[turn 32:", "[turn 31:");
    sandbox.write("b/HANDOFF.md", edited);
    let page = report(&sandbox);
    assert!(page.contains("RULED OUT</b> the edge proxy."));
    assert_eq!(page.matches("<a class=\"evidence\"").count(), 7);
    assert!(page.contains("href=\"#turn-32\"") && !page.contains("href=\"#turn-31\""));
    assert!(page.contains("wrong turn: the quote is in turn 32, not in turn 31"));
}

#[test]
fn dropped_turns_are_told_from_shortened_ones() {
    let sandbox = sample(&["--frame", "784x784", "--budget", "6000"]);
    let cuts = data(&report(&sandbox))["cuts"].take();
    let turns = |dropped: bool| -> u64 {
        let cuts = cuts.as_array().unwrap().iter().filter(|cut| cut["dropped"] == dropped);
        cuts.map(|it| it["turns"][1].as_u64().unwrap() + 1 - it["turns"][0].as_u64().unwrap()).sum()
    };
    assert!(turns(true) > 0 && turns(false) > 0);
    let counts = format!("{} shortened, {} left out", turns(false), turns(true));
    assert!(sandbox.read("b/report.html").contains(&counts));
}

#[test]
fn it_overwrites_only_a_page() {
    let sandbox = sample(&[]);
    assert!(sandbox.failure(&["report", "b", "-o", "b/HANDOFF.md"]).contains("not an HTML page"));
    assert_eq!(sandbox.json(&["report", "b", "-o", "out/a.html"])["report"], "out/a.html");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(
            sandbox.write("mine.html", "mine"),
            sandbox.path("b/report.html"),
        )
        .unwrap();
        assert!(sandbox.failure(&["report", "b"]).contains("is a link"));
        assert_eq!(sandbox.read("mine.html"), "mine");
    }
}
