//! Texts that differ must look different, and what is not drawn as written is counted.

use snapctx::LossKind;

use super::*;

fn assert_all_differ(pairs: &[(&str, &str)]) {
    for profile in Profile::ALL {
        for (a, b) in pairs {
            let (a_page, b_page) = (page(a, profile), page(b, profile));
            assert!(a_page.png() != b_page.png(), "{a:?} looks like {b:?} in {profile}");
            assert_ne!(a_page.digest(), b_page.digest());
        }
    }
}

#[test]
fn white_space_that_carries_meaning_shows() {
    assert_all_differ(&[
        ("for x in y:\n  a()\n  b()", "for x in y:\n  a()\nb()"),
        ("all:\n\tcc a.c", "all:\n    cc a.c"),
        ("all:\n\tcc a.c", "all:\n cc a.c"),
        (" - keep", "- keep"),
        ("a\t\t3", "a\t3\t"),
        (" M f", "M  f"),
        ("a b", "a  b"),
        ("a \nb", "a\nb"),
        ("a\n\nb", "a\nb"),
        ("a\u{a0}b", "a b"),
    ]);
}

#[test]
fn no_character_is_dropped_or_swapped_for_a_look_alike() {
    assert_all_differ(&[
        ("x ≠ y", "x = y"),
        ("2⁵", "25"),
        ("1⅓", "11/3"),
        ("🟢", "🔴"),
        ("mất", "mắt"),
        ("𠮷", "吉"),
        ("が", "か"),
        ("삭제", "사제"),
        ("कुल", "कल"),
        ("ไม่", "ไม้"),
        ("ab", "a\u{200b}b"),
        ("👍", "👍🏽"),
    ]);
}

#[test]
fn content_cannot_imitate_a_sign_a_mark_or_a_badge() {
    assert_all_differ(&[
        ("a\nb", "a▮b"),
        ("a\nb", "a█b"),
        ("a\nb", "a\u{e000}b"),
        ("a\nb", "a\0b"),
        ("a\n    b", "a\n4·b"),
        ("a\tb", "a→b"),
        ("\u{200b}", "U+200B"),
        ("🟢", ":green circle:"),
    ]);
    for profile in Profile::ALL {
        let png = |ink| lay_out(&[vec![(ink, "2 user".into())]], profile, SMALL).pages[0].png();
        let [text, mark, badge] = [Ink::Text, Ink::Mark, Ink::Badge].map(png);
        assert!(text != mark && mark != badge && badge != text, "{profile}");
    }
}

#[test]
fn decomposed_text_is_drawn_composed() {
    let decomposed = "か\u{3099} \u{1109}\u{1161}\u{11a8} e\u{301}";
    assert!(page(decomposed, Profile::Balanced).png() == page("が 삭 é", Profile::Balanced).png());
}

#[test]
fn escapes_and_emoji_names_are_counted() {
    let escaped = |text| {
        lay_out(&[turn(text)], Profile::Balanced, SMALL).losses.count(LossKind::EscapedCharacter)
    };
    assert_eq!(escaped("Ελλάδα Россия Việt 删除 削除する 삭제 ┌─┐ ≤ → ✓ — “x” €"), 0);
    assert_eq!(escaped("𠮷 ⚠️ 👨‍👩‍👧 \u{202e}"), 4);
    assert_eq!(escaped("█████"), 5);
}

#[test]
fn white_space_and_escapes_count_as_what_is_drawn() {
    let chars = |text| page(text, Profile::Balanced).chars - "1 out".len();
    assert_eq!(chars("a\n            b"), "a|12.b".len());
    assert_eq!(chars("🟢"), ":green circle:".len());
    assert_eq!(chars("██████████"), "U+2588*10".len());
}
