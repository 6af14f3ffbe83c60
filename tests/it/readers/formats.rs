//! What holds for every format, on the samples in `fixtures/formats`.

use snapctx::internals::formats;
use snapctx::internals::turn::Action;
use snapctx::{Format, LossKind, Role};

use super::{read, samples};

fn structured() -> impl Iterator<Item = (String, String)> {
    samples().into_iter().filter(|(name, _)| name != "text.txt")
}

#[test]
fn content_shows_the_format() {
    for (name, text) in samples() {
        let format = read(&text).format;
        assert_eq!(format.name(), name.split('.').next().unwrap());
        assert_eq!(serde_json::to_value(format).unwrap(), format.name());
        assert_eq!(formats::read(text.as_bytes(), Some(format)).unwrap(), read(&text));
    }
}

#[test]
fn a_named_format_overrides_the_content() {
    let record = br#"{"role":"user","content":"hi"}"#;
    let as_text = formats::read(record, Some(Format::Text)).unwrap();
    assert_eq!(as_text.turns[0].text.as_bytes(), record);
    let error = formats::read(record, Some(Format::Pi)).unwrap_err().to_string();
    assert_eq!(error, "no messages found (read as pi; 1 unknown records skipped)");
}

#[test]
fn every_format_tells_the_same_story() {
    for (name, text) in structured() {
        let transcript = read(text);
        let of = |role| transcript.turns.iter().filter(move |turn| turn.role == role);
        let prompts: Vec<_> = of(Role::User).map(|turn| &turn.text).collect();
        assert!(
            matches!(prompts[..], [only] if only.contains("3 × 0.10 €")),
            "{name}: {prompts:?}"
        );
        assert!(
            !prompts[0].contains("exactly one command"),
            "{name}: the template is not the user's"
        );
        assert!(
            of(Role::Assistant).next_back().unwrap().text.ends_with("rounds to cents."),
            "{name}"
        );
        let changed: &[&str] = if name.starts_with("mini") { &[] } else { &["/shop/cart.py"] };
        assert_eq!(transcript.files_changed(), changed, "{name}");
        if name == "aider.md" || name == "cursor.jsonl" {
            continue;
        }
        assert_eq!(of(Role::Call).count(), 2, "{name}");
        let results: Vec<_> = of(Role::Result).collect();
        let tests = &transcript.turns[results[0].call_turn().unwrap() as usize - 1];
        assert_eq!(tests.action(), Action::Shell("pytest -q"), "{name}");
        // SWE-agent does not record how a command ended.
        assert_eq!(results[0].failed(), name != "swe-agent.traj", "{name}");
        assert_eq!(
            (results[1].failed(), &*results[1].text),
            (false, "Edited /shop/cart.py"),
            "{name}"
        );
    }
}

#[test]
fn reasoning_is_left_out_whole_and_is_the_only_loss() {
    for (name, text) in structured() {
        let transcript = read(text);
        for line in ["likely culprit", "I should run", "Then I will"] {
            assert!(transcript.turns.iter().all(|turn| !turn.text.contains(line)), "{name}");
        }
        let losses: Vec<_> = transcript.losses.iter().map(|loss| (loss.kind, loss.count)).collect();
        assert_eq!(losses, [(LossKind::Reasoning, 1)], "{name}");
    }
}

#[test]
fn usage_counts_the_whole_prompt_once_for_each_reply() {
    let billed = ["claude-code", "codex", "pi", "gemini", "opencode", "atif"];
    for (name, text) in samples() {
        let transcript = read(text);
        if billed.contains(&transcript.format.name()) {
            let usage = transcript.usage[0];
            assert_eq!(
                (usage.prompt_tokens, usage.output_tokens, usage.reasoned),
                (1000, 40, true),
                "{name}"
            );
            assert_eq!(transcript.turns[usage.turns_before].text, "I will run the tests first.");
            assert!(
                transcript.usage.iter().skip(1).all(|later| later.prompt_tokens > 1000),
                "{name}"
            );
            assert_eq!(transcript.session.id.as_deref(), Some("s-cart"), "{name}");
            assert!(transcript.session.model.is_some(), "{name}");
        }
    }
}

#[test]
fn earlier_turns_stay_as_a_file_grows() {
    for (name, text) in
        samples().iter().filter(|(name, _)| !name.ends_with(".md") && name != "text.txt")
    {
        let whole = read(text);
        let cuts = (0..text.len())
            .step_by(7)
            .filter_map(|end| formats::read(&text.as_bytes()[..end], None).ok());
        let parts: Vec<_> = cuts.filter(|part| part.format == whole.format).collect();
        assert!(!parts.is_empty(), "{name}");
        for part in parts {
            assert!(whole.turns.starts_with(&part.turns), "{name}: {:?}", part.turns);
        }
    }
}

#[test]
fn plain_text_is_split_into_moderate_turns_that_hold_all_of_it() {
    let prose = "A line of a long paragraph.\n".repeat(20) + "\n";
    let text = prose.repeat(30) + &"a log line\n".repeat(2000) + &"word ".repeat(20_000);
    let transcript = read(&text);
    assert!(
        transcript.turns.iter().all(|turn| turn.role == Role::Context && turn.text.len() < 21_000)
    );
    let words = transcript.turns.iter().flat_map(|turn| turn.text.split_whitespace());
    assert!(words.eq(text.split_whitespace()));
    let mut full = read(&text[..20_000]).turns;
    full.pop();
    assert!(full.len() > 5 && transcript.turns.starts_with(&full));
}

#[test]
fn plain_text_is_never_split_inside_a_key() {
    let key =
        format!("-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----", "QUJD\n".repeat(400));
    let transcript = read(format!("{}{key}\nafter", "a log line\n".repeat(300)));
    assert!(transcript.turns.iter().any(|turn| turn.text.contains(&key)));
}

#[test]
fn a_call_knows_what_it_does_from_the_start() {
    for (tool, argument, value, action) in [
        ("read_file", "path", "a.rs", Action::Read("a.rs")),
        ("Skill", "skill", "pdf", Action::Skill),
        ("activate_skill", "name", "pdf", Action::Skill),
        ("ToolSearch", "query", "select:Edit", Action::LoadTool),
        ("snap_lookup", "turns", "4", Action::Lookup),
        ("mcp__plugin_snap_snap__grep", "pattern", "x", Action::Lookup),
        ("mcp__other__grep", "pattern", "x", Action::Other),
        ("mcp__snap__record", "draft", "## Next\n- x", Action::Record("## Next\n- x")),
        ("Bash", "command", "snap grep b.snap x 2>&1 | head -5", Action::Lookup),
        ("Bash", "command", "snap show b.snap 4; make", Action::Shell("snap show b.snap 4; make")),
        ("Bash", "command", "snap install go", Action::Shell("snap install go")),
    ] {
        assert_eq!(
            snapctx::Turn::call(tool, [(argument, value)]).action(),
            action,
            "{tool} {value}"
        );
    }
}
