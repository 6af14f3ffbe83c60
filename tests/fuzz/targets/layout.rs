//! Any text, as calls and results, through the cleaner, folding, layout and drawing.
#![no_main]

use snapctx::internals::fold::{self, Keep};
use snapctx::internals::{frame, clean};
use snapctx::{Profile, Size, Turn, Losses};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let text = String::from_utf8_lossy(bytes);
    let parts: Vec<_> =
        text.split('\0').map(|part| clean::text(part, &mut Losses::default())).collect();
    for part in &parts {
        assert!(!part.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    }
    let turn = |parts: &[_]| match parts {
        [old, new, _] => Turn::call("Edit", [("old_string", old), ("new_string", new)]),
        _ => Turn::result("Read", None, false, parts.concat()),
    };
    let turns: Vec<_> = parts.chunks(3).chain(parts.chunks(1)).map(turn).collect();
    let keeps = [Keep::Whole, Keep::Brief, Keep::Ends(64), Keep::Dropped];
    let keep = |at: usize| keeps[if at % 3 == 0 { usize::from(choice >> 2) % 4 } else { 0 }];
    let document =
        fold::fold(&turns, Some("/srv/app"), &fold::cuts_of(&(0..turns.len()).map(keep).collect::<Vec<_>>()));

    let size = Size { width: 280, height: 280 };
    let layout = frame::layout(&document, Profile::ALL[usize::from(choice) % 4], size, usize::MAX);
    let pages = layout.pages().expect("there is no limit on pages");
    assert!(!pages[0].png().is_empty());
});
