//! What the readers of every stored file have in common.

use serde::Deserialize;

/// The text without the byte-order mark that an editor may have added.
pub(crate) fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// A JSON file's `version`, if it is later than `newest`. It is read alone, since the rest of such
/// a file may have any shape.
pub(crate) fn later_version(json: &str, newest: u32) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Versioned { version } = serde_json::from_str(json).ok()?;
    (version > newest).then_some(version)
}
