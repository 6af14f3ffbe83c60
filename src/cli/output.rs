//! Everything that the command prints goes through here, so that no text can drive the terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

/// Where results go: standard output, as text or as one JSON value.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` under `--json`, and otherwise what `text` makes.
    pub fn result(
        self,
        value: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        if self.json { self.value(value) } else { self.text(&text()) }
    }

    /// Prints one JSON value.
    pub fn value(self, value: &impl Serialize) -> anyhow::Result<()> {
        self.text(&serde_json::to_string(value)?)
    }

    /// Prints text, ending it with a line break if it has none.
    pub fn text(self, text: &str) -> anyhow::Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(inert(text).as_bytes())?;
        if !text.is_empty() && !text.ends_with('\n') {
            stdout.write_all(b"\n")?;
        }
        Ok(stdout.flush()?)
    }
}

/// Prints a line on standard error.
pub fn note(text: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", inert(text));
}

/// Writes control characters as `\u001b`, which is also their spelling inside a JSON string.
fn inert(text: &str) -> Cow<'_, str> {
    // C0 controls, DEL and C1 controls. A fold, unlike `any`, has no early exit and so is vectorised.
    let bytes = text.as_bytes();
    let is_c0 = |byte: u8| (byte < 0x20) & (byte != b'\n') & (byte != b'\t') | (byte == 0x7f);
    let is_c1 = |(&first, &second): (&u8, &u8)| (first == 0xc2) & (second < 0xa0);
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    if !bytes.iter().fold(false, |found, &byte| found | is_c0(byte))
        && !pairs.fold(false, |found, pair| found | is_c1(pair))
    {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => safe.push(c),
            c if c.is_control() => safe.push_str(&format!("\\u{:04x}", c as u32)),
            c => safe.push(c),
        }
    }
    safe.into()
}

/// Rows in columns, without borders. A heading that opens with `>` aligns its column to the right.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    table.set_header(headings.map(|heading| heading.trim_start_matches('>'))).add_rows(rows);
    for (column, heading) in table.column_iter_mut().zip(headings) {
        if heading.starts_with('>') {
            column.set_cell_alignment(comfy_table::CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
