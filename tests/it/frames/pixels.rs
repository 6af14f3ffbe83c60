//! Drawing and encoding.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use image::{GrayImage, Luma};

use super::*;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn the_fast_blitter_equals_the_plain_one(
        turns in any_turns(),
        profile in any_profile(),
        width in 224..400_u32,
    ) {
        for page in lay_out(&turns, profile, Size { width, ..SMALL }).pages {
            prop_assert!(page.bitmap() == snapctx::internals::frame::reference_bitmap(&page));
            prop_assert_eq!(decode(&page.png()).dimensions(), (width, page.size.height));
        }
    }
}

/// Run with `SNAP_UPDATE_GOLDEN=1` to accept a change, after looking at it.
#[test]
fn each_profile_draws_its_golden_frame() {
    let turns = [
        turn("Why does commit 3f9a1c07be52 fail? O0Il1| rn m 5S8B ,;.: snake_case"),
        vec![
            (Ink::Mark, "120:".into()),
            (Ink::Text, "for x in y:\n    a(x)\n\tb(x)\n\nfor x in y:  done\n".into()),
        ],
        turn("Ελλάδα Россия mất mắt ┌─┐ x ≠ y 2⁵ 🟢 𠮷 删除 削除する 삭제"),
    ];
    for profile in Profile::ALL {
        let png = lay_out(&turns, profile, SMALL).pages[0].png();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/frames/golden");
        let path = folder.join(format!("{profile}.png"));
        if std::env::var_os("SNAP_UPDATE_GOLDEN").is_some() {
            std::fs::write(&path, &png).unwrap();
        }
        let (drawn, golden) = (decode(&png), decode(&std::fs::read(&path).unwrap()));
        if drawn != golden {
            let picture =
                Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{profile}-diff.png"));
            difference(&drawn, &golden).save(&picture).unwrap();
            panic!("{profile} has changed; the difference is in {}", picture.display());
        }
    }
}

fn difference(a: &GrayImage, b: &GrayImage) -> GrayImage {
    GrayImage::from_fn(a.width(), a.height().max(b.height()), |x, y| {
        Luma([if a.get_pixel_checked(x, y) == b.get_pixel_checked(x, y) { 255 } else { 0 }])
    })
}

/// The greys in a full frame of characters picked at random, which must be within the limit.
fn greys_of_noise(alphabet: RangeInclusive<char>, profile: Profile, size: Size) -> usize {
    let alphabet: Vec<char> = alphabet.collect();
    let mut noise = vec![0; 160_000];
    blake3::Hasher::new().finalize_xof().fill(&mut noise);
    let text: String = noise.iter().map(|&at| alphabet[usize::from(at) % alphabet.len()]).collect();
    let pages = lay_out(&[turn(&text)], profile, size).pages;
    assert!(pages.len() > 1);
    let png = pages[0].png();
    assert!(png.len() <= 500_000, "{profile} {size}: {} bytes", png.len());
    decode(&png).iter().collect::<BTreeSet<_>>().len()
}

#[test]
fn random_characters_keep_four_greys_at_the_usual_size() {
    assert_eq!(greys_of_noise('!'..='~', Profile::Dense, FULL), 4);
    assert_eq!(greys_of_noise('鬯'..='鰮', Profile::Balanced, FULL), 4);
}

#[test]
fn the_heaviest_frames_stay_within_the_limit_at_the_largest_size() {
    let largest = Size { width: 1932, height: 1932 };
    assert!(greys_of_noise('!'..='~', Profile::Dense, largest) > 2);
    for profile in Profile::ALL {
        let greys = greys_of_noise('一'..='仿', profile, largest);
        assert_eq!(greys == 2, profile == Profile::Classic, "{profile}");
    }
}
