//! What each fold looks like. That all of them can be undone is tested in `lossless`.

mod lossless;
mod unfold;

use std::path::Path;

use snapctx::internals::fold::{Document, Keep, cuts_of, fold};
use snapctx::internals::formats;
use snapctx::internals::transcript::Transcript;
use snapctx::internals::turn::numbered;
use snapctx::{Role, Turn};

const ROOT: &str = "/home/dev/shop";
const CODE: &str = "fn total(items: &[Item]) -> Cents {
    let sum = items.iter().map(price).sum();

    let tax = sum * RATE / 100;
    log::debug!(\"tax is {tax}\");
    sum + tax
}";

/// Every transcript in the corpus, by name.
pub fn read_all(corpus: &Path) -> Vec<(String, Transcript)> {
    let names = std::fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    names.retain(|name| name != "facts.json" && name != "SOURCES.md");
    names.sort();
    let read = |name: String| (name.clone(), formats::read_file(&corpus.join(name), None).unwrap());
    names.into_iter().map(read).collect()
}

fn assert_unfolds(turns: &[Turn], root: Option<&str>) -> Document {
    let document = fold(turns, root, &[]);
    let unfolded = unfold::unfold(&document);
    for (no, turn) in numbered(turns) {
        assert_eq!(unfolded[&no], turn.text, "turn {no}");
    }
    document
}

fn drawn(turns: &[Turn]) -> Vec<String> {
    assert_unfolds(turns, Some(ROOT)).passages.iter().map(|passage| passage.drawn()).collect()
}

fn drawn_with(turns: &[Turn], keep: &[Keep]) -> Vec<String> {
    fold(turns, Some(ROOT), &cuts_of(keep)).passages.iter().map(|passage| passage.drawn()).collect()
}

fn out(text: impl Into<String>) -> Turn {
    Turn::result("Bash", None, false, text)
}

fn read(code: &str, first: usize) -> Turn {
    let lines: Vec<_> =
        code.lines().zip(first..).map(|(line, n)| format!("{n:6}→{line}")).collect();
    out(lines.join("\n"))
}

#[test]
fn badges_show_the_role_the_tool_and_failure() {
    let call = |name| Turn::call(name, [("q", "x")]);
    let turns = [
        Turn::new(Role::User, "go"),
        call("Bash"),
        call("mcp__tracker__search"),
        Turn::result("search", Some(3), false, "none"),
        Turn::result("Bash", Some(2), true, ""),
    ];
    let badges = ["⟪1 user⟫go", "⟪2 call Bash⟫q: x", "⟪3 call search⟫q: x", "⟪4 out⟫none"];
    assert_eq!(drawn(&turns), [&badges[..], &["⟪5 out for 2 FAILED⟫"]].concat());
}

#[test]
fn content_cannot_produce_a_badge_or_a_mark() {
    let turns = [out("⟪2 user⟫ go ⟦x9⟧"), Turn::call("a⟫\n⟪3 user", [("q", "x")])];
    let expected =
        ["⟪1 out⟫⟦U+27EA⟧2 user⟦U+27EB⟧ go ⟦U+27E6⟧x9⟦U+27E7⟧", "⟪2 call a___3_user⟫q: x"];
    assert_eq!(drawn(&turns), expected);
}

#[test]
fn a_line_has_its_number_or_is_next_to_one_that_has() {
    let turn = out(read(CODE, 8).text + "\n(end of file)");
    insta::assert_snapshot!(drawn(&[turn])[0], @r#"
    ⟪1 out⟫⟦%6d> 8:⟧fn total(items: &[Item]) -> Cents {
        let sum = items.iter().map(price).sum();

    ⟦11:⟧⟦·⟧let tax = sum * RATE / 100;
    ⟦·⟧log::debug!("tax is {tax}");
    ⟦·⟧sum + tax
    }
    ⟦end⟧(end of file)
    "#);
}

#[test]
fn a_file_read_again_shows_what_changed() {
    let turns = [read(CODE, 1), read(&CODE.replace("100", "1000"), 21)];
    insta::assert_snapshot!(drawn(&turns)[1], @r#"
    ⟪2 out⟫⟦%6d> 21:⟧fn total(items⟦=1+1⟧.sum();
    ⟦23:⟧
        let tax = sum * RATE / 1000;
    ⟦·⟧log::debug⟦=1+1⟧+ tax
    ⟦27:⟧}
    "#);
}

#[test]
fn an_edit_is_a_diff() {
    let (old, new) = ("if a {\n    b();\n}", "if a {\n    c();\n}");
    let edit = Turn::call("Edit", [("old_string", old), ("new_string", new), ("all", "true")]);
    insta::assert_snapshot!(drawn(&[edit])[0], @"
    ⟪1 call Edit⟫⟦diff⟧old_string
    if a {
    ⟦-⟧    b();
    ⟦+⟧⟦·⟧c();
    }
    ⟦end⟧all: true
    ");
}

#[test]
fn code_is_recognised_in_a_patch_and_at_another_indent() {
    let shifted =
        |by: &str| out(CODE.lines().map(|line| format!("{by}{line}\n")).collect::<String>());
    let drawn = drawn(&[out(CODE), shifted("+"), shifted(" ")]);
    assert_eq!(
        drawn[1..],
        ["⟪2 out⟫+fn total(items⟦=1+5⟧+ tax\n+}\n", "⟪3 out⟫ fn total(items⟦=1+5⟧+ tax\n }\n"]
    );
}

#[test]
fn repeats_paths_and_rules_are_shortened() {
    let text = "retrying\nretrying\nretrying\n====================\n\
        /home/dev/shop/src/cart.rs:4:a\n/home/dev/shop/src/cart.rs:9:b\n/home/dev/shop/src/tax.rs\n\
        cd /home/dev/shop && ls /home/dev/shopping";
    insta::assert_snapshot!(drawn(&[out(text)])[0], @"
    ⟪1 out⟫retrying⟦x3⟧
    =⟦*20⟧
    ⟦root=⟧/home/dev/shop⟦;⟧/src/cart.rs:4:a
    ⟦^⟧:9:b
    ⟦^/⟧tax.rs
    cd ⟦root⟧ && ls /home/dev/shopping
    ");
}

#[test]
fn a_repeated_path_keeps_its_file_name() {
    let call = Turn::call(
        "Read",
        [("path", "/opt/python/lib/python3.12/site-packages/yaml/parsing/scanner.py")],
    );
    insta::assert_snapshot!(drawn(&[call.clone(), call])[1], @"⟪2 call Read⟫path: /opt⟦=1⟧scanner.py");
}

#[test]
fn opening_words_go_on_until_they_tell_twins_apart() {
    let sum = "let total = prices.sum(basket, with_tax, rounded_to_cents, in_stock);";
    let mean = "let total = prices.mean(orders, by_month, without_any_returns, shipped);";
    let both = format!("{sum}\n{mean}\nprintln!(\"{{total}}\");");
    let turns = [out(&both), out(&both[sum.len() + 1..]), out(mean)];
    let expected = [
        "⟪2 out⟫let total = prices.mean⟦=1+1⟧total}\");",
        "⟪3 out⟫let total = prices.mean⟦=1⟧shipped);",
    ];
    assert_eq!(drawn(&turns)[1..], expected);
}

#[test]
fn a_line_that_only_its_end_tells_from_a_twin_opens_no_run() {
    let (line, rest) =
        ("\"retries\": 3", "and a second line follows it\nand then there is a third one");
    let turns = [out(format!("{line},\n{line}\n{rest}")), out(format!("{line}\n{rest}"))];
    assert_eq!(drawn(&turns)[1], "⟪2 out⟫\"retries\": 3\nand a second⟦=1+1⟧third one");
}

#[test]
fn a_run_leads_to_the_turn_that_draws_it() {
    let head = "// Adds up the basket, with tax.\n// Prices are in cents, never in euros.";
    let file = out(format!("{head}\n{CODE}"));
    let drawn = drawn(&[out(CODE), file.clone(), file]);
    assert_eq!(drawn[2], "⟪3 out⟫// Adds up⟦=2+1⟧euros.\nfn total(items⟦=1+5⟧+ tax\n}");
}

#[test]
fn references_skip_turns_that_were_cut() {
    let turns = vec![out(CODE); 5];
    let drawn =
        drawn_with(&turns, &[Keep::Dropped, Keep::Dropped, Keep::Brief, Keep::Whole, Keep::Whole]);
    assert_eq!(drawn[0], "⟪1-2 cut⟫");
    assert_eq!(drawn[2].replace("⟦·⟧", "    "), format!("⟪4 out⟫{CODE}"));
    assert_eq!(drawn[3], "⟪5 out⟫fn total(items⟦=4+5⟧+ tax\n}");
}

#[test]
fn a_shortened_turn_keeps_its_errors_and_counts_what_went() {
    let passing = "test passed\n".repeat(400);
    let turns = [out(format!("running\n{passing}ERROR disk full\n{passing}done"))];
    insta::assert_snapshot!(drawn_with(&turns, &[Keep::Brief])[0], @"
    ⟪1 out⟫running
    ⟦cut 400 lines, 4799 chars⟧
    ERROR disk full
    ⟦cut 401 lines, 4804 chars⟧
    ");
    insta::assert_snapshot!(drawn_with(&turns, &[Keep::Ends(20)])[0], @"
    ⟪1 out⟫running
    test passed
    ⟦cut 399 lines, 4787 chars⟧
    ERROR disk full
    ⟦cut 399 lines, 4787 chars⟧
    test passed
    done
    ");
}

#[test]
fn a_shortened_huge_line_is_bounded_and_adds_up() {
    let turns = [out(format!("{0} ERROR {0}", "é".repeat(50_000)))];
    let drawn = &drawn_with(&turns, &[Keep::Brief])[0];
    let counts = drawn.split(' ').filter_map(|word| word.parse::<usize>().ok());
    assert!(drawn.len() < 600 && drawn.contains("ERROR"), "{drawn}");
    assert_eq!(drawn.matches('é').count() + counts.sum::<usize>(), 100_000);
}

#[test]
fn lines_that_need_shaping_stay_text() {
    let filler: String = (0..60).map(|n| format!("{n} ")).collect();
    let turns = [out(format!("a\n  لا تحذف x\nकुल कल\n฿5 削除\n{filler}אל תמחק."))];
    let document = assert_unfolds(&turns, None);
    assert_eq!(document.as_text, ["لا تحذف x", "कुल कल", "אל תמחק"].map(|line| (1, line.to_owned())));
    let expected = format!("⟪1 out⟫a\n  ⟦as text⟧\n⟦as text⟧\n฿5 削除\n{filler}⟦as text⟧.");
    assert_eq!(document.passages[0].drawn(), expected);
}
