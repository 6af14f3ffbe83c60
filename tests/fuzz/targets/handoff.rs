//! Any text as an edited handoff and as the turns behind it: parsed, checked, merged and presented.
#![no_main]

use snapctx::internals::{formats, handoff};
use snapctx::{Wishes, Role, Turn};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\0');
    let markdown = parts.next().unwrap_or_default().to_owned();
    let mut transcript =
        formats::read(br#"{"role":"user","content":"Find the leak."}"#, None).unwrap();
    transcript.turns.extend(parts.enumerate().map(|(at, part)| match at % 4 {
        0 => Turn::new(Role::User, part),
        1 => Turn::call("Bash", [("command", part)]),
        2 => Turn::result("Bash", Some(at as u32 + 1), part.len() % 2 == 0, part),
        _ => Turn::new(Role::Assistant, part),
    }));

    let mut edited = snapctx::internals::write_handoff(&transcript, &Wishes::default(), Some(&markdown), None, None);
    edited.markdown = handoff::fill_turns(&markdown, &transcript.turns);
    handoff::check(&edited, &transcript, None);
    handoff::for_reader(&edited, &transcript.turns);
    let wishes = Wishes { focus: markdown.lines().last().map(Into::into), ..Wishes::default() };
    snapctx::internals::write_handoff(&transcript, &wishes, None, Some(&edited), None).accept();
});
