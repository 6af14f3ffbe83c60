//! A secret that looks random goes in every turn and every joined session, and no other value does.

use snapctx::internals::clean::Cleaner;
use snapctx::{Losses, Role, Turn};

use super::{cleaned, made_up};
use crate::chat::Chat;
use crate::support::Sandbox;

fn made_up(template: &str) -> String {
    made_up::fill(&[template], 3).remove(0).text
}

fn results(texts: impl IntoIterator<Item = String>) -> Vec<Turn> {
    texts.into_iter().map(|text| Turn::new(Role::Result, text)).collect()
}

#[test]
fn a_random_secret_seen_once_goes_everywhere() {
    for value in ["{h32}", "{a12}", "{i}", "{w}"].map(made_up) {
        let turns = results([format!("it printed {value}"), format!("DEPLOY_TOKEN={value}")]);
        assert_eq!(cleaned(turns).turns[0].text, "it printed [redacted: secret]", "{value}");
    }
}

#[test]
fn a_value_that_could_name_something_else_stays_elsewhere() {
    for name in
        ["mariadb-v3", "postgres", "warehouse2027", "shop_20270102", "blue-green-canary-ring"]
    {
        let rule = format!("Never delete {name}, or k8s/{name}.yaml.");
        let turns = cleaned(results([rule.clone(), format!("DB_PASSWORD={name}")])).turns;
        assert_eq!([&turns[0].text, &turns[1].text], [&rule, "DB_PASSWORD=[redacted: password]"]);
    }
}

#[test]
fn turns_added_in_pieces_come_out_as_if_added_at_once() {
    let (short, other) = (made_up("{a20}"), made_up("{h32}"));
    let long = format!("{short}-{}", made_up("{U12}"));
    let all = results([
        format!("saw {long} and {short}"),
        format!("API_KEY={short}"),
        format!("saw {other} and {long}"),
        "nothing".into(),
        format!("DB_PASSWORD={long}"),
        format!("TOKEN={other}"),
        format!("again {other}"),
    ]);
    for size in 1..all.len() {
        let (mut cleaner, mut turns, mut changed) = (Cleaner::default(), Vec::new(), Vec::new());
        for piece in all.chunks(size) {
            let new = turns.len();
            turns.extend_from_slice(piece);
            changed.push(cleaner.add(&mut turns, new, &mut Losses::default()));
        }
        assert_eq!(turns, cleaned(all.clone()).turns, "{size} at a time");
        assert!(size > 1 || changed == [None, Some(0), None, None, Some(0), Some(2), None]);
    }
}

/// Renders a session into `a`, and into `b` one that opens with its message.
fn join(sandbox: &Sandbox, first: &str, second: &str) {
    sandbox.write("a.jsonl", Chat::new("a").user(first).reply("Noted.").jsonl());
    sandbox.stdout(&["render", "a.jsonl", "-o", "a", "--pin", first]);
    let message = sandbox.json(&["prompt", "a"])["content"].take();
    sandbox.write("b.jsonl", Chat::new("b").user(message).user(second).reply("Done.").jsonl());
    sandbox.stdout(&["render", "b.jsonl", "-o", "b"]);
}

fn holds(sandbox: &Sandbox, bundle: &str, value: &str) -> bool {
    sandbox.files(bundle).values().any(|bytes| String::from_utf8_lossy(bytes).contains(value))
}

#[test]
fn a_secret_named_in_a_later_session_goes_in_the_turns_that_it_joins() {
    let (sandbox, value) = (Sandbox::new(), made_up("{a24}"));
    join(&sandbox, &format!("Try {value} on staging."), &format!("API_KEY={value}"));
    assert!(holds(&sandbox, "a", &value) && !holds(&sandbox, "b", &value));
    let shown = sandbox.stdout(&["show", "b"]);
    assert!(shown.contains("A new session began here"), "{shown}");
    assert!(shown.contains("Try [redacted: secret] on staging.") && shown.contains("Noted."));

    // Its own bundle still stands in for the older one, though that turn has changed.
    std::fs::remove_dir_all(sandbox.path("a")).unwrap();
    sandbox.stdout(&["render", "b.jsonl", "-o", "b"]);
    assert_eq!(sandbox.stdout(&["show", "b"]), shown);
}

#[test]
fn a_secret_named_in_an_earlier_session_goes_in_those_that_join_it() {
    for value in ["{a24}", "{h32}", "{b43}=", "{s20}", "{i}"].map(made_up) {
        let (sandbox, other) = (Sandbox::new(), made_up("{l2}{h30}"));
        join(&sandbox, &format!("API_KEY={value}"), &format!("Use ({value}), not {other}."));
        let shown = sandbox.stdout(&["show", "b"]);
        assert!(shown.contains(&format!("Use ([redacted: secret]), not {other}.")), "{shown}");

        let third = Chat::new("c")
            .user(sandbox.json(&["prompt", "b"])["content"].take())
            .user(value.clone());
        sandbox.write("c.jsonl", third.jsonl());
        sandbox.stdout(&["render", "c.jsonl", "-o", "c"]);
        assert!(["a", "b", "c"].iter().all(|bundle| !holds(&sandbox, bundle, &value)));
    }
}

/// Stored tags must keep their meaning, and none may let a guess be checked.
#[test]
fn only_a_long_random_secret_leaves_a_tag() {
    let tags = |value: &str| cleaned(results([format!("PASSWORD={value}")])).session.secret_tags;
    for chosen in
        ["Winter2027!", "x7Kq2Zp9Lm4T", "Sup3rS3cr3tPassw0rd2027!", "marble-otter-lantern-pickle"]
    {
        assert!(tags(chosen).is_empty(), "{chosen}");
    }
    assert_eq!(Vec::from_iter(tags(&made_up("{a24}"))), ["1:24:5b50fcef"]);
}
