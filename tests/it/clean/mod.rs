//! Terminal output and blobs. Secrets are in `secrets` and `spreading`.

mod made_up;
mod secrets;
mod spreading;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use snapctx::internals::clean;
use snapctx::internals::transcript::Transcript;
use snapctx::{Format, LossKind, Losses, Role, Turn};

use crate::chat::Chat;
use crate::support::Sandbox;

fn cleaned(turns: impl Into<Vec<Turn>>) -> Transcript {
    let mut transcript = Transcript::new(Format::Text, turns.into());
    clean::transcript(&mut transcript);
    transcript
}

fn output(text: &str) -> String {
    cleaned([Turn::new(Role::Result, text)]).turns.remove(0).text
}

fn random_bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

#[test]
fn clean_text_is_left_exactly_as_it_is_and_not_copied() {
    let text = "all:\n\tcc a.c \n - keep\na\t\t3\n M f\n\nx ≠ y 2⁵ か\u{3099} لا تحذف [██░░] £5\n";
    let mut losses = Losses::default();
    assert!(matches!(clean::text(text, &mut losses), Cow::Borrowed(same) if same == text));
    assert_eq!(losses, Losses::default());
}

#[test]
fn output_is_what_a_terminal_would_show() {
    let cases = [
        ("\x1b[1;31merror\x1b[0m: no", "error: no"),
        ("10%\r50%\r100%\ndone", "100%\ndone"),
        ("working\r\x1b[Kok", "ok"),
        ("Fetching 9% (slow mirror)\rFetching 100%", "Fetching 100%"),
        ("step 1/3\rstep 2/3\rstep 3/3\rDone", "step 3/3\nDone"),
        ("⠋ Building\r⠙ Building\r            \rBuilt", "Built"),
        ("a long state\r\x1b[1Ga\rok", "ok"),
        ("N\x08Na\x08a\x07", "Na"),
        ("a: 1%\nb: 1%\n\x1b[2A\x1b[2Ka: 99%\n\x1b[1Bdone", "a: 99%\nb: 1%\ndone"),
        ("see \x1b]8;;https://example.com\x1b\\the docs\x1b]8;;\x1b\\.", "see the docs."),
        ("\x1b[?25l\x1b(B\tindented\x1b[3Cx", "\tindented   x"),
        ("first\x1b[2J\x1b[Hsecond", "first\nsecond"),
        ("\u{9b}32mgreen", "green"),
        ("a.rs\0b.rs\0", "a.rs␀b.rs␀"),
        ("o\0k\0\r\0\n\0", "ok\n"),
        ("import os\rdef f():\r  pass\rf()\rexit()", "import os\ndef f():\n  pass\nf()\nexit()"),
    ];
    for (printed, shown) in cases {
        assert_eq!(output(printed), shown, "{printed:?}");
    }
}

#[test]
fn carriage_returns_that_redraw_nothing_are_line_breaks() {
    let lines = [
        "SHOP-11\rSHOP-2050\rSHOP-3",
        "id,town,sum\r1,Oslo,12%\r2,Rio,7%",
        "1 2\r3 4",
        "abcdef\rXY",
    ];
    for text in lines {
        assert_eq!(output(text), text.replace('\r', "\n"));
    }
    for text in lines.into_iter().chain(["10%\r50%\r100%", "set A=1\rset A=2", "one\r\x1b[2Ktwo"]) {
        let paste = cleaned([Turn::new(Role::User, text)]).turns.remove(0).text;
        assert_eq!(paste, text.replace('\r', "\n").replace("\x1b[2K", ""));
    }
}

#[test]
fn arguments_stay_exact_unless_a_colour_code_hides_a_secret() {
    let args = [("old", "RED=\"\x1b[31m\"\r\n1%\r2%\x08"), ("new", "RED=\"\x1b[1;31m\"\n")];
    let call = Turn::call("Edit", args);
    let transcript =
        cleaned([call.clone(), Turn::call("Bash", [("c", "PASS\x1b[0mWORD=hunter22")])]);
    assert_eq!(transcript.turns[0], call);
    assert_eq!(transcript.turns[1].text, "c: PASSWORD=[redacted: password]");

    let sandbox = Sandbox::new();
    let input =
        serde_json::json!({"file_path": "a.sh", "old_string": args[0].1, "new_string": args[1].1});
    let call = serde_json::json!({"type": "tool_use", "id": "1", "name": "Edit", "input": input});
    sandbox.write("chat.jsonl", Chat::new("a").user("Make it bold.").assistant(call).jsonl());
    sandbox.stdout(&["render", "chat.jsonl", "-o", "b", "--images", "always"]);
    assert!(sandbox.read("b/source.jsonl").contains(r#""RED=\"\u001b[31m\"\r\n1%\r2%\b""#));
    for shown in [sandbox.stdout(&["show", "b"]), sandbox.stdout(&["show", "b", "--drawn"])] {
        assert!(
            shown.contains("[31m") && shown.contains("[1;31m") && !shown.contains('\x1b'),
            "{shown}"
        );
    }
}

#[test]
fn an_unfinished_escape_ends_with_its_line() {
    for escape in ["\x1b]0;title", "\x1b]8;;https://exa", "\x1bP1$r", "\x1b[38;5", "\x1b"] {
        let text = format!("a{escape}\nb{escape}");
        let transcript = cleaned([Turn::new(Role::Result, text), Turn::new(Role::User, "c")]);
        assert_eq!([&transcript.turns[0].text, &transcript.turns[1].text], ["a\nb", "c"]);
        assert_eq!(transcript.losses.count(LossKind::TerminalEscape), 2);
    }
}

#[test]
fn crlf_gives_the_same_as_lf() {
    let session = |end: &str| {
        let text = ["a", "", "\x1b[31m\tb\x1b[0m", "1%\r2%", ""].join(end);
        cleaned([Turn::new(Role::User, &text), Turn::new(Role::Result, text)]).turns
    };
    assert_eq!(session("\r\n"), session("\n"));
}

#[test]
fn blobs_give_way_to_their_kind_and_size() {
    let data = STANDARD.encode(random_bytes(3001));
    let lines: Vec<_> =
        data.as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap()).collect();
    let hex: String = random_bytes(600).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(output(&format!("got {data} ok")), "got [base64 data, 4004 bytes] ok");
    assert_eq!(output(&format!("{}\ndone", lines.join("\n"))), "[base64 data, 4056 bytes]\ndone");
    assert_eq!(
        output(&format!("(data:image/png;base64,iVBORw0K{data})")),
        "(data:image/png;base64,[base64 PNG, 4012 bytes])"
    );
    assert_eq!(output(&hex), "[hex data, 1200 bytes]");
    let binary = output(&format!("$ cat a.out\n{}", String::from_utf8_lossy(&random_bytes(4000))));
    assert!(
        binary.starts_with("$ cat a.out\n")
            && binary.contains("[binary data, ")
            && binary.len() < 60
    );
}

#[test]
fn long_text_that_is_no_blob_stays() {
    let hashes: Vec<_> = (0..40u8).map(|n| blake3::hash(&[n]).to_hex().to_string()).collect();
    for text in [
        hashes.join("\n"),
        "src/components/UserProfile/".repeat(30),
        "GATTACA".repeat(400),
        "x".repeat(9000),
    ] {
        assert_eq!(output(&text), text);
    }
}

/// Each of these would take minutes if a rule looked an unbounded way from each of its hits.
#[test]
fn hostile_input_is_cleaned_to_the_end() {
    let units = [
        "key",
        "sk-",
        "eyJ",
        "://a:",
        " -p",
        "token=",
        "token=\"",
        "\x1b[",
        "\x1b[999C\x1b[A",
        "a\r",
        "kind: Secret\n",
        "cookie=",
        "mysql -p ",
        "-----BEGIN PRIVATE KEY-----",
    ];
    for unit in units {
        let cleaned = output(&format!("{}\nend", unit.repeat(30_000 / unit.len())));
        assert!(cleaned.ends_with("\nend") && cleaned.len() < 60_000, "{unit:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn no_control_character_survives_and_a_second_pass_changes_nothing(
        text in r#"(\x1b\[[0-9;]{0,3}[mAKCJH]?|\x1b\]|[\x00-\x1f\x7f-\x9f]|\r|\n|password|API_KEY|token|sk-|https://|curl -u |[=:@"'\\ é→]|[a-zA-Z0-9]{1,24}){0,24}"#
    ) {
        let once = cleaned([Turn::new(Role::Result, &text), Turn::call("t", [(&text, &text)])]);
        prop_assert!(!once.turns[0].text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        let parts_a_word = |turn: &Turn| {
            let mut markers = turn.text.match_indices("[redacted: secret]");
            markers.any(|(at, marker)| {
                turn.text[..at].ends_with(char::is_alphanumeric)
                    || turn.text[at + marker.len()..].starts_with(char::is_alphanumeric)
            })
        };
        if !once.turns.iter().any(parts_a_word) {
            prop_assert_eq!(&cleaned(once.turns.clone()).turns, &once.turns);
        }
    }
}
