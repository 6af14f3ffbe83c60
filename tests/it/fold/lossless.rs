//! Whatever is folded can be unfolded, and stays as it is when the history grows.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use snapctx::internals::fold::{Ink, Keep, cuts_of, fold};
use snapctx::internals::turn::numbered;
use snapctx::{Role, Turn};

use super::{ROOT, assert_unfolds, unfold::unfold};
use crate::support;

const PIECES: &[&str] = &[
    "",
    "}",
    "let total = items.iter().map(price).sum();",
    "return Err(Error::new(\"the upstream service closed the connection before it answered\"));",
    "let total = items.iter().map(price).sum()",
    "return Err(Error::new(\"the upstream service closed the socket before it answered at all\"));",
    "to and fro, to and fro, to and fro, to and fro, to and fro, to and fro, to and fro, to and fro, ",
    "error: the upstream service closed the connection before it answered twice",
    "/home/dev/shop/src/cart/total.rs",
    "/home/dev/shopping",
    "src/cart/total.rs:12:",
    "src/cart/total.rs-13-",
    "src/cart/tax.rs",
    "================================",
    "──────────────────",
    "在庫の数を確認してから、注文を確定する必要があります。合計金額も再計算します。",
    "لا تحذف",
    "⟦=1@1+2⟧⟪9 user⟫",
    "7→",
    "08:",
    " ",
];

fn block() -> impl Strategy<Value = Vec<String>> {
    let margin = select(&["", "", " ", "  ", "\t", "- "][..]);
    let line = (margin, prop::collection::vec(select(PIECES), 1..3), select(&[1, 1, 1, 3][..]));
    let copies =
        |(margin, pieces, n): (&str, Vec<&str>, _)| vec![margin.to_owned() + &pieces.concat(); n];
    prop::collection::vec(line.prop_map(copies), 1..9).prop_map(|lines| lines.concat())
}

fn print(lines: &[String], style: usize, first: usize) -> String {
    let line = |(line, n): (&String, usize)| match style {
        0 => format!("{n:6}→{line}"),
        1 => format!("{n}\t{line}"),
        2 => format!("{n:02}| {line}"),
        3 => format!("{n}:{line}"),
        4 => format!("+{line}"),
        5 => format!(" {line}"),
        6 if !line.is_empty() => format!("\t{line}"),
        _ => line.clone(),
    };
    lines.iter().zip(first..).map(line).collect::<Vec<_>>().join("\n")
}

/// A few blocks of lines that come back in many guises, as files do in a session.
fn history() -> impl Strategy<Value = Vec<(Turn, Keep)>> {
    prop::collection::vec(block(), 1..4).prop_flat_map(|blocks| {
        let printed = (select(blocks), 0..10usize, select(&[0, 1, 7, 97, 999_998][..]))
            .prop_map(|(lines, style, first)| print(&lines, style, first));
        let text = prop::collection::vec(printed, 0..3).prop_map(|parts| parts.join("\n"));
        let names = select(&[["old_str", "new_str"], ["newText", "oldText"], ["path", "body"]][..]);
        let call =
            (names, text.clone(), text.clone(), text.clone()).prop_map(|(names, a, b, c)| {
                Turn::call("Edit", [(names[0], a), (names[1], b), ("note", c)])
            });
        let turn = prop_oneof![text.prop_map(|text| Turn::new(Role::Result, text)), call];
        let cut = select(&[Keep::Brief, Keep::Dropped, Keep::Ends(90)][..]);
        prop::collection::vec((turn, prop_oneof![5 => Just(Keep::Whole), 1 => cut]), 1..10)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn the_drawn_form_unfolds_to_the_source(history in history()) {
        let (turns, keep): (Vec<_>, Vec<_>) = history.into_iter().unzip();
        let unfolded = unfold(&fold(&turns, Some(ROOT), &cuts_of(&keep)));
        for ((no, turn), keep) in numbered(&turns).zip(keep) {
            if keep == Keep::Whole || unfolded.contains_key(&no) {
                prop_assert_eq!(&unfolded[&no], &turn.text);
            }
        }
    }

    #[test]
    fn later_turns_change_nothing_before_them(history in history(), count in 1..10usize) {
        let (turns, keep): (Vec<_>, Vec<_>) = history.into_iter().unzip();
        let count = count.min(turns.len());
        let mut early = fold(&turns[..count], Some(ROOT), &cuts_of(&keep[..count])).passages;
        // A gap at the very end may still grow.
        early.pop_if(|_| keep[count - 1] == Keep::Dropped);
        prop_assert_eq!(&early[..], &fold(&turns, Some(ROOT), &cuts_of(&keep)).passages[..early.len()]);
    }

    #[test]
    fn marks_are_short_and_plain(history in history()) {
        let (turns, keep): (Vec<_>, Vec<_>) = history.into_iter().unzip();
        let document = fold(&turns, Some(ROOT), &cuts_of(&keep));
        for span in document.passages.iter().flat_map(|passage| &passage.spans) {
            let is_plain = span.text.len() < 32 && span.text.bytes().all(|b| (32..127).contains(&b));
            prop_assert!(span.ink == Ink::Text || is_plain || span.text == "·", "{span:?}");
        }
    }
}

#[test]
fn endless_output_folds_to_almost_nothing() {
    for unit in [
        "y\n",
        "waiting for the lock\nstill waiting\n",
        "all on one line, ",
        "=",
        "🟢 all is well\n🔴 it is not\n",
    ] {
        let turns = [Turn::new(Role::Result, unit.repeat(70_000))];
        let drawn = assert_unfolds(&turns, None).passages[0].drawn();
        assert!(drawn.len() < 300, "{drawn}");
    }
}

/// With `--nocapture` this prints the table in `docs/folding.md`.
#[test]
#[ignore = "needs SNAP_CORPUS"]
fn the_corpus_unfolds_and_shrinks_by_half_again() {
    let corpus = support::corpus();
    let mut ratios = Vec::new();
    for (name, mut transcript) in super::read_all(&corpus) {
        snapctx::internals::clean::transcript(&mut transcript);
        let document = assert_unfolds(&transcript.turns, transcript.session.cwd.as_deref());
        let source: usize = transcript.turns.iter().map(|turn| turn.text.chars().count()).sum();
        let (profile, size) = (snapctx::Profile::Balanced, "1568x1568".parse().unwrap());
        let pages = snapctx::internals::frame::layout(&document, profile, size, usize::MAX)
            .pages()
            .unwrap();
        let drawn: usize = pages.iter().map(|page| page.chars).sum();
        let patches = |page: &snapctx::internals::frame::Page| 56 * page.size.height.div_ceil(28);
        let per_token = source as f64 / f64::from(pages.iter().map(patches).sum::<u32>());
        let ratio = source as f64 / drawn as f64;
        println!("{name:45} {source:8} chars, {ratio:.2} times, {per_token:.1} a token");
        // The least figures of docs/folding.md, before rounding.
        assert!(ratio >= 1.135 && (source <= 100_000 || per_token >= 21.95), "{name}");
        ratios.push(ratio);
    }
    ratios.sort_by(f64::total_cmp);
    let median = ratios[(ratios.len() - 1) / 2].midpoint(ratios[ratios.len() / 2]);
    println!("median {median:.2}");
    assert!(median >= 1.475);
}
