//! Text with control characters in, what a terminal would have shown of it out.

use std::collections::VecDeque;

use super::{blobs, replace};
use crate::turn::{LossKind, Losses};

/// How far up a redraw can reach.
const SCREEN_ROWS: usize = 64;
/// How far a cursor move can pad a row, so that a few bytes cannot ask for many.
const SCREEN_COLUMNS: usize = 200;

/// Who made a text, which settles what its control characters mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextOrigin<'a> {
    /// A program, which may redraw with them.
    Printed,
    /// A person or a model. Nothing is redrawn: terminals turn the line breaks of a paste into
    /// carriage returns.
    Written,
    /// It is the value of the argument with this name, and they are data.
    Argument(&'a str),
}

/// The text without control characters, or `None` if it has none. An argument only loses its colours.
pub fn clean(text: &str, origin: TextOrigin, losses: &mut Losses) -> Option<String> {
    if !has_controls(text) {
        return None;
    }
    let is_argument = matches!(origin, TextOrigin::Argument(_));
    let plain = without_colours(text, is_argument, losses);
    if is_argument || !has_controls(&plain) {
        return Some(plain);
    }
    let plain = replace(&plain, blobs::binary(&plain), losses).unwrap_or(plain);
    Some(replay(&plain, origin == TextOrigin::Printed, losses))
}

fn has_controls(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_c0 = |byte: u8| (byte < 0x20 && byte != b'\n' && byte != b'\t') || byte == 0x7f;
    // A fold, unlike `any`, has no early exit and so is vectorised.
    bytes.iter().fold(false, |found, &byte| found | is_c0(byte))
        || memchr::memchr_iter(0xc2, bytes).any(|at| bytes[at + 1] < 0xa0)
}

/// Removes colours and the `\r` of `\r\n`. They are nearly all there is, and need no screen.
fn without_colours(text: &str, keeps_crlf: bool, losses: &mut Losses) -> String {
    let bytes = text.as_bytes();
    let mut plain = String::with_capacity(text.len());
    let (mut done, mut colours) = (0, 0);
    for at in memchr::memchr2_iter(0x1b, b'\r', bytes) {
        let len = match &bytes[at..] {
            [b'\r', b'\n', ..] if !keeps_crlf => 1,
            [0x1b, b'[', rest @ ..] => {
                let codes = rest.iter().take_while(|byte| matches!(byte, b'0'..=b';')).count();
                if rest.get(codes) != Some(&b'm') {
                    continue;
                }
                colours += 1;
                codes + 3
            }
            _ => continue,
        };
        plain.push_str(&text[done..at]);
        done = at + len;
    }
    losses.add(LossKind::TerminalEscape, colours);
    plain + &text[done..]
}

fn replay(text: &str, redraws: bool, losses: &mut Losses) -> String {
    // Text in UTF-16 is half NULs. Elsewhere they separate things, which must not run together.
    let hides_nul = memchr::memchr_iter(0, text.as_bytes()).count() * 3 > text.len();
    let mut screen = Screen { rows: [Vec::new()].into(), redraws, hides_nul, ..Screen::default() };
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            screen.next_row();
        }
        let line = line.trim_end_matches(|c| c == '\r' || hides_nul && c == '\0');
        let line = line.replace('\u{9b}', "\x1b[");
        let is_driven = redraws && drives_cursor(&line);
        let mut states = line.split('\r').peekable();
        while let Some(state) = states.next() {
            let before = screen.escapes;
            // A new parser for each state ends an unfinished escape there.
            vte::Parser::new().advance(&mut screen, state.as_bytes());
            screen.escapes += u64::from(screen.escapes == before && state.contains('\x1b'));
            match states.peek() {
                Some(next) if is_driven || redraws && is_redrawn(state, next, &line) => {
                    screen.rewind()
                }
                Some(_) => screen.next_row(),
                None => {}
            }
        }
    }
    losses.add(LossKind::TerminalEscape, screen.escapes);
    screen.finish()
}

/// Whether a line erases or moves the cursor, as only a program that draws does.
fn drives_cursor(line: &str) -> bool {
    let action = |escape: &str| escape.bytes().find(u8::is_ascii_alphabetic);
    line.split("\x1b[")
        .skip(1)
        .any(|escape| matches!(action(escape), Some(b'A'..=b'G' | b'J' | b'K')))
}

/// Whether `next` replaces `state`, between which there is a carriage return. It does if it blanks
/// it, or if both show the same task's progress. In doubt they are two lines, as in an old CSV file.
fn is_redrawn(state: &str, next: &str, line: &str) -> bool {
    fn label(state: &str) -> impl Iterator<Item = char> {
        state
            .chars()
            .skip_while(|c| !c.is_alphanumeric())
            .take_while(|c| !c.is_numeric())
            .filter(|c| c.is_alphabetic())
            .take(8)
    }
    let is_blanked = !next.is_empty() && next.len() >= state.len() && next.trim().is_empty();
    let is_meter = |c: char| matches!(c, '%' | '…' | '█'..='▓' | '━' | '⠀'..='⣿');
    let shows_progress = line.starts_with('\r')
        || state.contains(is_meter)
        || ["...", "/s", "ETA", "[=", "[#", "it/", "time="].iter().any(|sign| state.contains(sign))
        || total(state).is_some_and(|of| total(next) == Some(of));
    let is_row = [',', ';', '\t'].iter().any(|&c| state.contains(c) && !state.contains(' '));
    state.trim().is_empty() && (!state.is_empty() || line.starts_with('\r'))
        || is_blanked
        || shows_progress && !is_row && !next.is_empty() && label(state).eq(label(next))
}

/// The 40 of a counter such as `3/40`, which a path or a date is not.
fn total(state: &str) -> Option<u64> {
    let (count, total) =
        state.split([' ', '(', ')', '[', ']']).find_map(|it| it.split_once('/'))?;
    count.parse::<u64>().and(total.parse()).ok()
}

#[derive(Default)]
struct Screen {
    /// The rows that have scrolled out of reach.
    scrolled: String,
    rows: VecDeque<Vec<char>>,
    row: usize,
    column: usize,
    /// Whether the cursor can go back over what was written.
    redraws: bool,
    /// The row is being written afresh, so no tail of its old state is to be left.
    is_stale: bool,
    hides_nul: bool,
    escapes: u64,
}

impl Screen {
    fn next_row(&mut self) {
        (self.row, self.column, self.is_stale) = (self.row + 1, 0, false);
        if self.row == self.rows.len() {
            self.rows.push_back(Vec::new());
        }
        if self.rows.len() > SCREEN_ROWS {
            self.scrolled.extend(self.rows.pop_front().into_iter().flatten().chain(['\n']));
            self.row -= 1;
        }
    }

    fn rewind(&mut self) {
        (self.column, self.is_stale, self.escapes) = (0, true, self.escapes + 1);
    }

    fn move_to(&mut self, column: usize) {
        self.column = column.min(SCREEN_COLUMNS.max(self.rows[self.row].len() + 1));
    }

    fn finish(mut self) -> String {
        for row in self.rows {
            self.scrolled.extend(row.into_iter().chain(['\n']));
        }
        self.scrolled.pop();
        self.scrolled
    }
}

impl vte::Perform for Screen {
    fn print(&mut self, c: char) {
        if c.is_control() && c != '\t' {
            self.escapes += 1;
            return;
        }
        let row = &mut self.rows[self.row];
        if std::mem::take(&mut self.is_stale) && self.column == 0 {
            row.clear();
        }
        if self.column >= row.len() {
            row.resize(self.column + 1, ' ');
        }
        row[self.column] = c;
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\t' => return self.print('\t'),
            0x08 if self.redraws => self.column = self.column.saturating_sub(1),
            0x00 if self.hides_nul => {}
            // The bell, shifts and cancels show nothing.
            0x07 | 0x0e | 0x0f | 0x18 | 0x1a | 0x20.. => {}
            _ => self.print(char::from_u32(u32::from('␀') + u32::from(byte)).unwrap_or('␀')),
        }
        self.escapes += 1;
    }

    fn csi_dispatch(&mut self, params: &vte::Params, _: &[u8], _: bool, action: char) {
        self.escapes += 1;
        let first = params.iter().flatten().next().map_or(0, |&first| usize::from(first));
        let steps = first.max(1);
        match (action, first) {
            _ if !self.redraws => return,
            ('A' | 'F', _) => self.row = self.row.saturating_sub(steps),
            ('B' | 'E', _) => self.row = (self.row + steps).min(self.rows.len() - 1),
            ('C', _) => self.move_to(self.column + steps),
            ('D', _) => self.column = self.column.saturating_sub(steps),
            ('G', _) => self.move_to(steps - 1),
            // Where the screen begins is unknown, so nothing is overwritten.
            ('H' | 'f', _) if !self.rows[self.row].is_empty() => {
                self.row = self.rows.len() - 1;
                self.next_row();
            }
            ('J', 0) => {
                self.rows.truncate(self.row + 1);
                self.rows[self.row].truncate(self.column);
            }
            ('K', 0) => self.rows[self.row].truncate(self.column),
            ('K', _) => self.rows[self.row].clear(),
            _ => {}
        }
        self.move_to(if matches!(action, 'E' | 'F') { 0 } else { self.column });
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, _: u8) {
        self.escapes += 1;
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], _: bool) {
        self.escapes += 1;
    }
}
