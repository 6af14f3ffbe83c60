//! Any text, as turns of each kind, through the cleaner at once and a turn at a time.
#![no_main]

use snapctx::{Losses, Role, Turn};
use snapctx::internals::clean::Cleaner;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let turn = |(at, part): (usize, &str)| match at % 3 {
        0 => Turn::new(Role::Result, part),
        1 => Turn::new(Role::User, part),
        _ => Turn::call("tool", [part.split_once(' ').unwrap_or(("password", part))]),
    };
    let mut turns: Vec<_> = text.split('\0').enumerate().map(turn).collect();

    let (mut cleaner, mut grown) = (Cleaner::default(), Vec::new());
    for (new, turn) in turns.iter().enumerate() {
        let before = grown.clone();
        grown.push(turn.clone());
        let changed = cleaner.add(&mut grown, new, &mut Losses::default());
        assert_eq!(changed, before.iter().zip(&grown).position(|(old, now)| old != now));
    }

    Cleaner::default().add(&mut turns, 0, &mut Losses::default());
    for turn in turns.iter().filter(|turn| turn.role != Role::Call) {
        assert!(!turn.text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    }
});
