//! Secrets go wherever and however they stand, and what only looks like one stays.

use snapctx::{LossKind, Role, Turn};

use super::made_up::{self, Secret};
use super::{cleaned, output};
use crate::support::{self, Sandbox};

/// The ways in which a text turns up in a session.
fn guises(Secret { text, parts }: &Secret) -> Vec<Turn> {
    let lines =
        |line: fn((&str, usize)) -> String| text.lines().zip(9..).map(line).collect::<String>();
    let (start, rest) = parts[0].split_at(2);
    let result = |text: String| Turn::result("Bash", None, false, text);
    vec![
        Turn::new(Role::User, format!("Use this:\n{text}\nand go on.")),
        Turn::call("Bash", [("command", text)]),
        result(text.clone()),
        result(serde_json::json!({ "stdout": format!("ok\n{text}\n") }).to_string()),
        result(text.replace(&parts[0], &format!("{start}\x1b[01;31m\x1b[K{rest}\x1b[m"))),
        result(lines(|(line, number)| format!("{number:6}→{line}\n"))),
        result(lines(|(line, _)| format!("+{line}\r\n"))),
    ]
}

fn leaks(secret: &Secret, text: &str) -> bool {
    let ends = |part: &String| {
        [0, part.len().saturating_sub(8)].map(|at| part[at..].chars().take(8).collect::<String>())
    };
    secret.parts.iter().flat_map(ends).any(|end| text.contains(&end))
}

#[test]
fn every_kind_is_redacted_in_every_guise() {
    let mut leaked = Vec::new();
    for secret in (0..8).flat_map(made_up::all) {
        for turn in guises(&secret) {
            let transcript = cleaned([turn]);
            let text = &transcript.turns[0].text;
            if leaks(&secret, text) || transcript.losses.count(LossKind::Secret) == 0 {
                leaked.push(text.clone());
            }
        }
    }
    assert!(leaked.is_empty(), "{leaked:#?}");
}

#[test]
fn no_secret_reaches_a_bundle_or_what_the_commands_print() {
    let secrets = made_up::all(9);
    let message = |role, secret: &Secret| {
        serde_json::json!({"role": role, "content": secret.text}).to_string()
    };
    let lines =
        secrets.iter().flat_map(|secret| [message("user", secret), message("assistant", secret)]);
    let sandbox = Sandbox::new();
    sandbox.write("chat.jsonl", lines.collect::<Vec<_>>().join("\n"));
    let mut all = sandbox.stdout(&["render", "chat.jsonl", "-o", "b", "--images", "always"]);
    all += &sandbox.stdout(&["show", "b", "--drawn"]);
    all += &sandbox.stdout(&["prompt", "b", "--api", "anthropic"]);
    all += &sandbox.stdout(&["report", "b"]);
    let files = sandbox.files("b").into_iter().filter(|(name, _)| !name.ends_with(".png"));
    all.extend(files.map(|(_, bytes)| String::from_utf8(bytes).unwrap()));
    assert!(all.contains("[redacted: GitHub token]"));
    for secret in &secrets {
        let leaked = secret.parts.iter().find(|part| part.len() >= 8 && all.contains(*part));
        assert_eq!(leaked, None, "{}", secret.text);
    }
}

#[test]
fn options_file_names_and_errors_hold_no_secret_either() {
    let token = format!("ghp_{}", &blake3::hash(b"token").to_hex()[..36]);
    let sandbox = Sandbox::new();
    let file = format!("{token}.jsonl");
    sandbox.write(&file, crate::chat::Chat::new(&token).user("rotate it").jsonl());
    let wishes = ["--goal", "--done", "--pin", "--focus"].map(|flag| [flag, &token]).concat();
    let mut all = sandbox.stdout(&[&["render", &file], &wishes[..]].concat());
    let bundle = "[redacted: GitHub token].snap";
    all += &sandbox.stdout(&["prompt", bundle]);
    all += &sandbox.stdout(&["report", bundle]);
    all.extend(sandbox.files(bundle).into_values().map(|bytes| String::from_utf8(bytes).unwrap()));
    sandbox.write("other.jsonl", crate::chat::Chat::new("other").user("hello").jsonl());
    all += &sandbox.failure(&["render", "other.jsonl", "-o", bundle]);
    assert!(!all.contains(&token[4..]));
}

#[test]
fn only_the_secret_goes_and_it_is_counted() {
    let transcript = cleaned([Turn::new(
        Role::User,
        "try https://me:pw@example.com/a, then DB_PASS=\"a b c d\" make",
    )]);
    let expected = "try https://me:[redacted: password]@example.com/a, then DB_PASS=\"[redacted: password]\" make";
    assert_eq!(transcript.turns[0].text, expected);
    assert_eq!(transcript.losses.count(LossKind::Secret), 2);
}

fn texts(file: &str) -> Vec<String> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.map(|line| line.replace('⏎', "\n")).collect()
}

/// Nothing of the value is left, and nothing else is touched.
#[test]
fn every_shape_loses_its_secret_and_no_more() {
    let marker = regex::Regex::new(r"\[redacted: [\w ]+\]=*").unwrap();
    let (shapes, seeds) = (texts(include_str!("secret.txt")), 10);
    let mut missed = vec![Vec::new(); shapes.len()];
    for seed in 0..seeds {
        for (Secret { text, parts }, missed) in made_up::fill(&shapes, seed).iter().zip(&mut missed)
        {
            let gone = parts.iter().rfold(text.clone(), |text, part| {
                let (before, after) = text.rsplit_once(part).unwrap();
                format!("{before}\0{}", after.trim_start_matches('='))
            });
            if marker.replace_all(&output(text), "\0") != gone.replace("\0\0", "\0") {
                missed.push(output(text));
            }
        }
    }
    // Random characters now and then read as words or as code.
    let count = missed.concat().len();
    println!("{count} missed of {} shapes, {seeds} values each", shapes.len());
    missed.retain(|missed| !missed.is_empty());
    assert!(count * 200 < shapes.len() * usize::from(seeds), "{missed:#?}");
    assert!(missed.iter().all(|missed| missed.len() < 4), "{missed:#?}");
}

#[test]
fn one_match_swallows_little() {
    let long = "and then some more words ".repeat(100);
    let hashes =
        (0..3u8).map(|n| format!("\n\nsome text\n\n{}", blake3::hash(&[n]))).collect::<String>();
    let key = made_up::fill(&["-----BEGIN PRIVATE~ KEY-----\n{b64}\n{b64}"], 0).remove(0).text;
    for (secret, rest) in [
        ("PASSWORD=\"hunter22", format!(" {long}\"")),
        ("{password:\"hunter22", "\",user:\"ada\"}".repeat(9)),
        ("db?password=hunter22", "&user=ada&port=5432".into()),
        (&key, hashes),
    ] {
        assert!(output(&format!("{secret}{rest}")).ends_with(&format!("]{rest}")), "{secret}");
    }
}

#[test]
fn a_netrc_entry_over_several_lines_loses_its_password_in_every_guise() {
    let text = "machine example.com\n  login ada\n  password swordfish".to_owned();
    for turn in guises(&Secret { text, parts: vec!["swordfish".into()] }) {
        let text = cleaned([turn]).turns.remove(0).text;
        assert!(text.contains("password [redacted: password]") && text.contains("ada"), "{text}");
    }
}

#[test]
fn the_name_of_an_argument_is_context() {
    let args = [
        ("user", "ada lovelace"),
        ("login.password", "open sesame"),
        ("args[0]", "--password"),
        ("args[1]", "swordfish"),
        ("env[0].name", "DB_PASSWORD"),
        ("env[0].value", "letmein"),
        ("pattern", "password"),
    ];
    let call = cleaned([Turn::call("login", args)]).turns.remove(0);
    let values: Vec<_> = call.args().map(|(_, value)| value).collect();
    let gone = "[redacted: password]";
    assert_eq!(values, ["ada lovelace", gone, "--password", gone, "DB_PASSWORD", gone, "password"]);
}

#[test]
fn titles_and_paths_are_cleaned_too() {
    let token = made_up::all(1).remove(0).text;
    let mut transcript = cleaned([Turn::result("Write", None, false, "ok")]);
    transcript.session.title = Some(format!("\x1b[1muse {token}"));
    transcript.turns[0].tool.as_mut().unwrap().changed.push(format!("keys/{token}"));
    snapctx::internals::clean::transcript(&mut transcript);
    assert_eq!(transcript.session.title.unwrap(), "use [redacted: Anthropic key]");
    assert_eq!(transcript.turns[0].changed(), ["keys/[redacted: Anthropic key]"]);
}

#[test]
fn hashes_code_and_placeholders_stay() {
    let harmless = texts(include_str!("harmless.txt"));
    println!("{} harmless texts", harmless.len());
    let altered: Vec<_> = harmless.iter().filter(|text| output(text) != **text).collect();
    assert!(altered.is_empty(), "{altered:#?}");
}

/// The corpus was redacted before it was published, so each of these is a dummy given as a secret.
/// With `--nocapture` this lists them.
#[test]
#[ignore = "needs SNAP_CORPUS"]
fn little_is_redacted_in_the_corpus() {
    let corpus = support::corpus();
    let mut count = 0;
    for (name, transcript) in crate::fold::read_all(&corpus) {
        let after = cleaned(transcript.turns.clone());
        for (before, after) in transcript.turns.iter().zip(&after.turns) {
            for (before, after) in before.text.lines().zip(after.text.lines()) {
                if let Some(at) = after.find("[redacted: ") {
                    let from = before.floor_char_boundary(at.saturating_sub(40));
                    println!("{name}: {:.110}", &before[from..]);
                }
            }
        }
        count += after.losses.count(LossKind::Secret);
    }
    println!("{count} redactions");
    assert!(count <= 1);
}
