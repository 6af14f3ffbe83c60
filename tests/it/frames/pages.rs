//! How a document is broken into rows and pages.

use super::*;
use crate::support;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn full_pages_stay_the_same_as_turns_are_added(turns in any_turns(), profile in any_profile()) {
        let digests = |turns| -> Vec<_> {
            lay_out(turns, profile, SMALL).pages.iter().map(Page::digest).collect()
        };
        let whole = digests(&turns);
        for len in 1..turns.len() {
            let earlier = digests(&turns[..len]);
            prop_assert!(whole.starts_with(&earlier[..earlier.len() - 1]));
        }
    }

    #[test]
    fn every_character_is_drawn_once(
        lines in prop::collection::vec("[!-~]{1,300}( [!-~é語]{1,9}){0,20}", 1..30),
        profile in any_profile(),
    ) {
        let text = lines.join("\n");
        let pages = lay_out(&[turn(&text)], profile, SMALL).pages;
        let drawn: usize = pages.iter().map(|page| page.chars).sum();
        prop_assert_eq!(drawn, "1 out".len() + text.chars().count());
    }

    #[test]
    fn a_page_outlines_the_turns_it_names(turns in any_turns(), profile in any_profile()) {
        for page in lay_out(&turns, profile, SMALL).pages {
            for no in 0..=turns.len() as u32 + 1 {
                let outline = page.outline(no);
                prop_assert_eq!(!outline.is_empty(), (page.turns[0]..=page.turns[1]).contains(&no));
                for rect in outline {
                    prop_assert!(rect.x + rect.width <= page.size.width);
                    prop_assert!(rect.y + rect.height <= page.size.height);
                }
            }
        }
    }
}

#[test]
fn only_the_last_page_is_short_and_it_ends_on_the_patch_grid() {
    let pages = lay_out(&[turn(&"words ".repeat(300))], Profile::Classic, SMALL).pages;
    let heights: Vec<_> = pages.iter().map(|page| page.size.height).collect();
    assert_eq!(heights, [224, 140]);
}

#[test]
fn layout_gives_up_past_the_page_limit() {
    let turns = [turn(&"many words\n".repeat(2000))];
    let within =
        |max| layout(&document(&turns), Profile::Large, SMALL, max).pages().map(|it| it.len());
    let needed = within(usize::MAX).unwrap();
    assert_eq!([within(needed), within(needed - 1), within(0)], [Some(needed), None, None]);
    assert!(layout(&Document::default(), Profile::Large, SMALL, 0).pages().unwrap().is_empty());
}

#[test]
fn an_id_moves_whole_to_the_next_row() {
    // A row of `classic` at this width holds 55 characters, of which the badge takes five.
    for separator in [" ", "/"] {
        let page = page(&format!("{}{separator}3f9a1c07be52", "x".repeat(42)), Profile::Classic);
        let widths: Vec<_> = page.outline(1).iter().map(|row| row.width / 6).collect();
        assert_eq!(widths, [48, 12]);
    }
}

#[test]
fn a_reference_moves_whole_to_the_next_row() {
    let spans = vec![(Ink::Text, format!("x/{}", "x".repeat(44))), (Ink::Mark, "=412+7".into())];
    let page = lay_out(&[spans], Profile::Classic, SMALL).pages.remove(0);
    let widths: Vec<_> = page.outline(1).iter().map(|row| row.width / 6).collect();
    assert_eq!(widths, [7, 50]);
}

#[test]
fn a_page_that_starts_in_mid_turn_repeats_the_badge() {
    let pages = lay_out(&[turn(&"words ".repeat(300))], Profile::Classic, SMALL).pages;
    let corner =
        |page: &Page| image::imageops::crop_imm(&decode(&page.png()), 0, 0, 31, 10).to_image();
    assert_eq!(corner(&pages[0]), corner(&pages[1]));
    assert_eq!(pages[1].turns, [1, 1]);
}

#[test]
fn only_rows_that_need_it_are_taller() {
    let height = |text| page(text, Profile::Balanced).outline(1)[0].height;
    assert_eq!(height("plain"), height("café привет → ├─"));
    for tall in ["削除", "삭제", "Ấn"] {
        assert!(height(tall) > height("plain"), "{tall}");
    }
}

#[test]
fn a_word_is_narrower_where_it_can_be_expected() {
    let width = |text| page(text, Profile::Balanced).outline(1)[0].width;
    assert!(width("run tests; run tests") < width("run tests; nur stset"));
    assert!(width("a failing test; one failing") < width("a failing test; one gniliaf"));
    assert_eq!(width("a clean test; one clean"), width("a clean test; one naelc"));
    assert!(width("abcdef12") > width("abcdef 12"));
}

#[test]
fn sizes_outside_the_limits_are_refused_with_the_reason() {
    for (size, reason) in [
        ("1568", "write it like"),
        ("0x0", "write it like"),
        ("100x1568", "224 to 2000"),
        ("2001x800", "224 to 2000"),
        ("2000x2000", "1932x1932"),
        ("4294967295x4294967295", "224 to 2000"),
    ] {
        let message = size.parse::<Size>().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    assert_eq!("1932x1932".parse::<Size>().unwrap().to_string(), "1932x1932");
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn full_frames_hold_what_each_profile_promises() {
    let mut documents = Vec::new();
    for (_, mut transcript) in crate::fold::read_all(&support::corpus()) {
        snapctx::internals::clean::transcript(&mut transcript);
        let (turns, root) = (&transcript.turns, transcript.session.cwd.as_deref());
        if turns.iter().map(|turn| turn.text.chars().count()).sum::<usize>() > 100_000 {
            documents.push(snapctx::internals::fold::fold(turns, root, &[]));
        }
    }
    // The table in docs/legibility.md, which rounds to a hundred.
    let promised = [23_100, 42_400, 60_600, 79_600, 39_900];
    let medians = Profile::ALL.map(|profile| {
        let full_frames = |document| {
            let pages = layout(document, profile, FULL, usize::MAX).pages().unwrap();
            pages.into_iter().rev().skip(1).map(|page| page.chars)
        };
        let mut chars: Vec<_> = documents.iter().flat_map(full_frames).collect();
        chars.sort();
        let median = chars[(chars.len() - 1) / 2].midpoint(chars[chars.len() / 2]);
        println!("{profile}: {median} characters a frame, over {} frames", chars.len());
        median
    });
    assert!(medians.iter().zip(promised).all(|(median, promised)| median + 50 >= promised));
}
