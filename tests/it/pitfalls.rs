//! The ways in which imaging a transcript is known to go wrong, through the binary from end to end.
//! Each stage's own tests go deeper.

use serde_json::{Value, json};

use crate::chat::{Chat, filler};
use crate::support::Sandbox;

/// What each command makes of a rendered chat.
struct Rendered {
    sandbox: Sandbox,
    summary: String,
    shown: String,
    drawn: String,
    /// The text parts of the message.
    sent: String,
    report: String,
}

fn render(chat: &Chat, options: &[&str]) -> Rendered {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", chat.jsonl());
    let summary = sandbox.stdout(&[&["render", "a.jsonl"], options].concat());
    let drawn = sandbox.process(&["show", "a.snap", "--drawn"]).output().unwrap().stdout;
    let message = sandbox.json(&["prompt", "a.snap"]);
    let texts = message["content"].as_array().unwrap().iter().filter_map(|it| it["text"].as_str());
    sandbox.stdout(&["report", "a.snap"]);
    Rendered {
        summary,
        shown: sandbox.stdout(&["show", "a.snap"]),
        drawn: String::from_utf8(drawn).unwrap(),
        sent: texts.collect::<Vec<_>>().join("\n"),
        report: sandbox.read("a.snap/report.html"),
        sandbox,
    }
}

fn drawn(chat: &Chat) -> Rendered {
    render(chat, &["--images", "always", "--tail", "0"])
}

fn outputs(outputs: &[&str]) -> Chat {
    outputs.iter().fold(Chat::new("a").user("Look."), |chat, output| chat.shell("run", output))
}

#[test]
fn an_error_in_the_middle_of_a_long_result_is_drawn_and_found() {
    let output = format!("{}\nERROR disk full\n{}", filler("a", 5_000), filler("b", 5_000));
    let all = drawn(&outputs(&[&output]));
    assert!(all.shown.contains(&output) && all.drawn.contains(&output));
    assert_eq!(all.sandbox.stdout(&["grep", "a.snap", "ERROR"]), "3:result:ERROR disk full\n");
}

#[test]
fn white_space_and_look_alikes_are_exact_in_every_text() {
    let texts = [
        "for x in y:\n  a()\n  b()",
        "for x in y:\n  a()\nb()",
        "all:\n\tcc a.c",
        " - keep",
        "a\t\t3",
        "a\t3\t",
        " M f",
        "M  f",
        "x ≠ y, 2⁵, 1⅓, 🟢 🔴, mất mắt, 𠮷, か\u{3099}, \u{1109}\u{1161}\u{11a8}",
        "O0Il1| HK rn m 5S8B ,;.: [██░░]",
    ];
    let all = render(&outputs(&texts), &["--images", "always"]);
    for text in texts {
        assert!(all.shown.contains(&format!("===\n{text}\n")), "{text}");
        assert!(all.sent.contains(&format!("\n> {}\n", text.replace('\n', "\n> "))), "{text}");
    }
    assert!(all.sent.contains("look up any id, number or path"));
}

#[test]
fn a_session_in_a_script_that_frames_cannot_draw_reaches_the_reader_as_text() {
    for line in ["لا تحذف", "אל תמחק", "कुल कल", "ไม่ ไม้"] {
        let chat = (0..20).fold(Chat::new("a"), |chat, n| chat.reply(&format!("{line} {n}.")));
        for all in [drawn(&chat), render(&chat, &[])] {
            assert!((0..20).all(|n| all.sent.contains(&format!("> {line} {n}."))), "{line}");
            assert!(!all.drawn.contains(line) && all.report.contains(line));
        }
    }
}

#[test]
fn terminal_output_and_blobs_cost_no_later_turn() {
    let mut bytes = vec![0; 120_000];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    let blob = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes);
    let chat = outputs(&["done\x1b]0;title", "see \x1b]8;;http://a", "10%\r50%\r100%", &blob]);
    let all = drawn(&chat.user("And now the docs."));
    for text in [&all.shown, &all.drawn] {
        assert!(text.contains("And now the docs.") && text.contains("100%"));
        assert!(!text.contains("50%") && !text.contains("title") && text.len() < 1_000, "{text}");
        assert!(text.contains("[base64 data, "));
    }
}

#[test]
fn reasoning_is_in_no_output_and_the_guide_does_not_speak_of_it() {
    let thinking =
        json!({"type": "thinking", "thinking": "one\nmusing-two\nthree", "signature": "s"});
    let chat = Chat::new("a").user("Look.").assistant(thinking).reply("Done.");
    for all in [drawn(&chat), drawn(&chat.work(2))] {
        assert!(
            [&all.shown, &all.drawn, &all.sent, &all.report]
                .iter()
                .all(|it| !it.contains("musing"))
        );
        assert!(!all.sent.contains("reasoning") && !all.sent.contains("thinking"));
        assert!(all.summary.contains("reasoning blocks left out: 1"));
    }
}

#[test]
fn a_model_that_reads_no_images_gets_text_and_is_told_why() {
    let chat = Chat::new("a").user("Fix the crash. Never push to main.").work(8);
    let all = render(&chat, &["--model", "deepseek-chat"]);
    assert!(all.summary.contains("as text, since it cannot read images"), "{}", all.summary);
    assert!(!all.sent.contains("frame"), "{}", all.sent);

    let short = render(&chat, &["--model", "deepseek-chat", "--budget", "3000"]);
    let manifest: Value =
        serde_json::from_str(&short.sandbox.read("a.snap/manifest.json")).unwrap();
    assert_eq!((&manifest["history"], &manifest["frames"]), (&json!("omitted"), &json!([])));
    assert!(short.sent.contains("> Fix the crash. Never push to main."), "{}", short.sent);
    let always = ["render", "a.jsonl", "--model", "deepseek-chat", "--images", "always"];
    short.sandbox.snap(&always).assert().code(2);
}
