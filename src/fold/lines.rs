//! A turn in, its lines out, with line numbers and the sides of an edit set apart from the text.

use std::fmt;

use similar::{Algorithm, DiffTag};

use crate::turn::{Argument, Turn};

/// Diffing is quadratic at worst. A larger change is drawn as all old lines, then all new ones.
const MAX_DIFF_LINES: usize = 400;

#[derive(Clone, Copy)]
pub struct FoldLine<'a> {
    pub gutter: Gutter,
    /// A slice of the turn's text, without its number and its line break.
    pub body: &'a str,
}

/// What a line is, beyond its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gutter {
    None,
    /// The path or command of a call, which a reader wants without following a reference.
    Subject,
    Number(u32, Numbering),
    /// The first name of a pair of arguments that hold an edit's old and new text.
    Edit,
    Old,
    Same,
    New,
}

impl Gutter {
    /// What the next line must have for a mark on this line to stand for it too.
    pub fn next(self) -> Option<Self> {
        match self {
            Self::Subject | Self::Edit => None,
            Self::Number(number, numbering) => Some(Self::Number(number + 1, numbering)),
            same => Some(same),
        }
    }
}

/// How a tool prints line numbers. It is displayed as a `printf` format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Numbering {
    /// 0 when numbers are not padded.
    width: u8,
    zeros: bool,
    separator: Separator,
    spaced: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Arrow,
    Tab,
    Colon,
    Dash,
    Bar,
}

impl fmt::Display for Numbering {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.zeros { "%0" } else { "%" })?;
        if self.width > 0 {
            write!(f, "{}", self.width)?;
        }
        f.write_str(match self.separator {
            Separator::Arrow => "d>",
            Separator::Tab => "d\\t",
            Separator::Colon => "d:",
            Separator::Dash => "d-",
            Separator::Bar => "d|",
        })?;
        f.write_str(if self.spaced { "_" } else { "" })
    }
}

/// Calls `each` with every line of the turn, in the order in which they are drawn.
pub fn split<'a>(turn: &'a Turn, mut each: impl FnMut(FoldLine<'a>)) {
    let whole = turn.args().next().is_none().then_some(Argument::Other(&turn.text));
    for argument in turn.arguments().chain(whole) {
        let (gutter, text) = match argument {
            Argument::Subject(text) => (Gutter::Subject, text),
            Argument::Other(text) => (Gutter::None, text),
            Argument::Change { name, old, new } => {
                each(FoldLine { gutter: Gutter::Edit, body: name });
                diff(old, new, &mut each);
                continue;
            }
        };
        bodies(text).for_each(|body| each(FoldLine { gutter, body }));
    }
}

fn bodies(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

fn diff<'a>(old: &'a str, new: &'a str, each: &mut impl FnMut(FoldLine<'a>)) {
    let first = |text| bodies(text).take(MAX_DIFF_LINES + 1).collect::<Vec<_>>();
    let (old_lines, new_lines) = (first(old), first(new));
    if old_lines.len().max(new_lines.len()) > MAX_DIFF_LINES {
        bodies(old).for_each(|body| each(FoldLine { gutter: Gutter::Old, body }));
        bodies(new).for_each(|body| each(FoldLine { gutter: Gutter::New, body }));
        return;
    }
    let mut side = |gutter, lines: &[&'a str]| {
        lines.iter().for_each(|body| each(FoldLine { gutter, body }));
    };
    for step in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        let (tag, old, new) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            side(Gutter::Same, &new_lines[new]);
        } else {
            side(Gutter::Old, &old_lines[old]);
            side(Gutter::New, &new_lines[new]);
        }
    }
}

/// Moves line numbers into the gutter wherever they count up by one.
pub fn lift_numbers(mut lines: &mut [FoldLine]) {
    let mut rests = Vec::new();
    while let Some(first) = lines.first() {
        let Some(Printed { number: start, mut numbering, .. }) = Printed::parse(first) else {
            lines = &mut lines[1..];
            continue;
        };
        rests.clear();
        rests.extend(lines.iter().zip(start..).map_while(|(line, number)| {
            Some(Printed::parse(line).filter(|printed| printed.is(number, numbering))?.rest)
        }));
        let count = rests.len();
        let block;
        (block, lines) = lines.split_at_mut(count.max(1));
        if count < numbering.separator.min_lines() {
            continue;
        }
        // Some tools put a space after the separator, and then the least indent looks odd.
        let indent = |rest: &&str| rest.bytes().take_while(|&byte| byte == b' ').count();
        numbering.spaced = matches!(numbering.separator, Separator::Colon | Separator::Bar)
            && rests.iter().map(indent).min().is_some_and(|least| least % 2 == 1);
        for ((line, rest), number) in block.iter_mut().zip(&rests).zip(start..) {
            let body = &rest[usize::from(numbering.spaced)..];
            *line = FoldLine { gutter: Gutter::Number(number, numbering), body };
        }
    }
}

impl Separator {
    /// How many lines in a row show that these are line numbers, and repay the marks around them.
    fn min_lines(self) -> usize {
        match self {
            Self::Arrow => 1,
            Self::Tab => 2,
            Self::Colon | Self::Dash | Self::Bar => 5,
        }
    }
}

/// A number at the start of a line, as a tool printed it.
struct Printed<'a> {
    number: u32,
    numbering: Numbering,
    /// Digits and padding.
    columns: u8,
    rest: &'a str,
}

impl<'a> Printed<'a> {
    /// Nine digits fit a `u32`.
    const MAX_COLUMNS: usize = 9;

    #[inline]
    fn parse(line: &FoldLine<'a>) -> Option<Self> {
        let head = &line.body.as_bytes()[..line.body.len().min(Self::MAX_COLUMNS)];
        let spaces = head.iter().take_while(|&&byte| byte == b' ').count();
        let columns = spaces + head[spaces..].iter().take_while(|b| b.is_ascii_digit()).count();
        let digits = &head[spaces..columns];
        let zeros = *digits.first()? == b'0' && digits.len() > 1;
        if line.gutter != Gutter::None || (zeros && spaces > 0) {
            return None;
        }
        let mut rest = line.body[columns..].chars();
        let separator = match rest.next()? {
            '→' => Separator::Arrow,
            '\t' => Separator::Tab,
            ':' => Separator::Colon,
            '-' => Separator::Dash,
            '|' => Separator::Bar,
            _ => return None,
        };
        let number = digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
        let columns = columns as u8;
        let width = if zeros || spaces > 0 { columns } else { 0 };
        let numbering = Numbering { width, zeros, separator, spaced: false };
        Some(Self { number, numbering, columns, rest: rest.as_str() })
    }

    /// Whether this is how `numbering` prints `number`.
    fn is(&self, number: u32, numbering: Numbering) -> bool {
        let fills_width = self.numbering.width == 0
            && self.columns >= numbering.width
            && self.numbering.separator == numbering.separator;
        self.number == number && (self.numbering == numbering || fills_width)
    }
}
