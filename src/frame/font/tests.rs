//! Glyphs that must not be taken for one another.

use super::face::FULL_INK;
use super::*;

const LOOK_ALIKES: [(&str, &str); 22] = [
    ("0", "O"),
    ("0", "8"),
    ("0", "d"),
    ("6", "8"),
    ("6", "b"),
    ("3", "8"),
    ("5", "S"),
    ("8", "B"),
    ("7", "f"),
    ("1", "l"),
    ("1", "I"),
    ("I", "l"),
    ("l", "|"),
    ("I", "|"),
    ("H", "K"),
    ("a", "e"),
    ("c", "e"),
    ("rn", "m"),
    (",", "."),
    (";", ":"),
    (":", "."),
    ("-", "_"),
];

/// The coverage of glyphs set side by side from `pen`.
fn drawn(font: Font, glyphs: impl IntoIterator<Item = Glyph>, mut pen: usize) -> Vec<u32> {
    let mut strip = vec![0; 6 * BLOCK];
    for glyph in glyphs {
        let under = strip[pen / PHASES * COLUMN_PX..].iter_mut();
        under.zip(font.bitmap(glyph, pen)).for_each(|(sum, &ink)| *sum += u32::from(ink));
        pen += font.advance(glyph);
    }
    strip
}

/// The share of their ink in which two shapes differ, where they match best within a pixel.
fn distance(font: Font, a: &[Glyph], b: &[Glyph]) -> f32 {
    let a = drawn(font, a.iter().copied(), PHASES);
    let at = |pen| {
        let b = drawn(font, b.iter().copied(), pen);
        let differing: u32 = a.iter().zip(&b).map(|(a, b)| a.abs_diff(*b)).sum();
        differing as f32 / a.iter().chain(&b).sum::<u32>() as f32
    };
    (0..=2 * PHASES).map(at).fold(1.0, f32::min)
}

#[test]
fn look_alikes_differ_in_every_profile_and_width() {
    let mut close = Vec::new();
    for (profile, width) in Profile::ALL.into_iter().flat_map(|p| Width::ALL.map(|w| (p, w))) {
        let glyphs = |text: &str| text.bytes().map(|b| Glyph::ascii(b, width)).collect::<Vec<_>>();
        // Narrow type repeats words that were drawn wider before.
        let least = if width == Width::Narrow { 0.07 } else { 0.1 };
        for (a, b) in LOOK_ALIKES {
            let distance = distance(Font::of(profile), &glyphs(a), &glyphs(b));
            if distance < least {
                close.push(format!("{a} {b} in {profile} {width:?}: {distance:.3}"));
            }
        }
    }
    assert!(close.is_empty(), "{close:#?}");
}

#[test]
fn no_character_looks_like_a_line_break() {
    let mut close = Vec::new();
    for profile in Profile::ALL {
        let font = Font::of(profile);
        let ascii = (b'!'..=b'~').flat_map(|b| Width::ALL.map(|w| (b.into(), Glyph::ascii(b, w))));
        let others = ('\u{80}'..'\u{3100}').filter_map(|ch| Some((ch, font.glyph(ch)?)));
        for (ch, glyph) in ascii.chain(others) {
            let distance = distance(font, &[Glyph::sign(sign::LINE_BREAK)], &[glyph]);
            if distance < 0.15 {
                close.push(format!("{ch} {:X} in {profile}: {distance:.2}", u32::from(ch)));
            }
        }
    }
    assert!(close.is_empty(), "{close:#?}");
}

#[test]
fn every_glyph_but_a_space_has_ink() {
    for profile in [Profile::Dense, Profile::Classic] {
        let font = Font::of(profile);
        let has_ink = |glyph| font.bitmap(glyph, 0).iter().any(|&ink| ink >= FULL_INK / 6);
        let blank =
            ('\u{80}'..'\u{3400}').filter(|&ch| font.glyph(ch).is_some_and(|g| !has_ink(g)));
        assert_eq!(blank.collect::<String>(), "\u{3000}", "{profile}");
    }
}

#[test]
fn no_character_reaches_the_signs() {
    let font = Font::of(Profile::Balanced);
    assert!(('\0'..' ').chain('\u{E000}'..'\u{E010}').all(|ch| font.glyph(ch).is_none()));
}
