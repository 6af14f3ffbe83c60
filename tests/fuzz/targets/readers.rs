//! Any bytes, read as whatever they are taken for, then rendered without frames.
#![no_main]

use snapctx::{Input, Images, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options { images: Images::Never, ..Options::default() };
    if let Ok(bundle) = snapctx::render(Input::Bytes(bytes), &options) {
        assert!(!bundle.turns.is_empty());
    }
});
