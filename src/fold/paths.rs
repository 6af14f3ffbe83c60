//! Paths that need not be spelled out: the project's root, and what the line above began with.

use std::ops::Range;

use memchr::memmem::Finder;

/// A shorter path saves too little to be worth a reader's look back.
const MIN_BYTES: usize = 10;
/// No path is longer, so a huge line is not searched to its end.
const MAX_BYTES: usize = 400;

/// The project's folder.
pub struct Root(Finder<'static>);

impl Root {
    pub fn new(root: &str) -> Option<Self> {
        let root = root.trim_end_matches(['/', '\\']);
        (root.len() >= MIN_BYTES).then(|| Self(Finder::new(root).into_owned()))
    }

    /// Its first mention as a whole path, so not the start of `/work/app` in `/work/apple`.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let (text, len) = (text.as_bytes(), self.0.needle().len());
        let in_name = |at: usize| {
            text.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
        };
        let mut found = self.0.find_iter(text).map(|start| start..start + len);
        found.find(|found| !in_name(found.end) && !in_name(found.start.wrapping_sub(1)))
    }
}

/// If `line` opens with the file or the folder that `above` names: the mark, and the length of it.
pub fn ditto(above: &str, line: &str) -> Option<(&'static str, usize)> {
    let opening = above.as_bytes().first_chunk::<MIN_BYTES>()?;
    // An indent stays visible.
    if opening != line.as_bytes().first_chunk()? || matches!(opening[0], b' ' | b'\t') {
        return None;
    }
    let above = &above[..above.floor_char_boundary(MAX_BYTES)];
    let repeats = |path: &&str| path.trim_start().len() >= MIN_BYTES && line.starts_with(path);
    let file = matched_file(above);
    if let Some(file) = file.filter(repeats).filter(|f| line[f.len()..].starts_with([':', '-'])) {
        return Some(("^", file.len()));
    }
    let path = file.unwrap_or(above);
    let folder = Some(&path[..=path.rfind('/')?]).filter(repeats)?;
    Some(("^/", folder.len()))
}

/// The file that a line of `grep` output is from, as in `src/a.rs:12:` and `src/a.rs-13-`.
fn matched_file(line: &str) -> Option<&str> {
    let bytes = line.as_bytes();
    let opens_context = |at: usize| {
        let digits = bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits > 0 && bytes.get(at + 1 + digits) == Some(&b'-')
    };
    let ends = |&at: &usize| match bytes[at] {
        b'-' => opens_context(at),
        byte => matches!(byte, b':' | b' ' | b'\t'),
    };
    let end = (0..bytes.len()).find(ends)?;
    (!bytes[end].is_ascii_whitespace() && line[..end].contains(['/', '.'])).then(|| &line[..end])
}
