//! Cleaned turns in, the spans that frames draw out, one turn at a time.
//!
//! Folding draws less and loses nothing: the spans of the turns kept whole are enough to rebuild
//! their exact text. A turn's spans depend on that turn and earlier ones only, and a reference
//! starts only at text that is drawn. Time is linear in the input.

mod brief;
mod cut;
mod document;
mod folding;
mod lines;
mod paths;
mod pen;
mod phrases;
mod script;
mod seen;
mod starts;
mod words;

pub use brief::{has_error_line, kept};
pub use cut::{Cut, Keep, cuts_of};
pub use document::{Document, fold};
#[cfg(feature = "internals")]
pub use document::{Passage, Span};
pub use folding::Folding;
#[cfg(feature = "cli")]
pub use lines::{lift_numbers, split as split_lines};
pub use pen::{Ink, Paper};
pub use script::may_need_shaping;

/// How badges and marks read, for the guide that goes with the frames.
pub const LEGEND: &str = "\
A badge opens each turn with its number and role: user, agent, call (and the tool), out (a tool's \
result), context (injected by the client) or summary. Marks stand for text that is not drawn again:
- `=41`: find the words before it in turn 41, and read on there up to the words after it. `=41+7`: \
the same from the first line that opens so, through 7 more; the words after it end the last.
- `x5`: this line 5 times. `*40`: this character 40 times. `^`, `^/`, `·` alone: the file, folder or \
indent of the line above. `root`: the path after `root=`.
- `120:` numbers its line; the next is 121. `%d` and `end` enclose numbered lines.
- `diff`: an edit, with `-` on old lines and `+` on new ones. `cut`: left out to fit. `as text`: given \
after the frames.";
