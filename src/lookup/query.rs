//! One lookup, from what is asked to its text. The command, MCP, the writer and the library's tool
//! all come through here.

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::grep::{Line, Search};
use super::thread::Place;
use super::{Shown, listing, show};
use crate::error::{Error, Result};
use crate::store::Folder;
use crate::turn::Turn;

/// The most that one page holds, so that a lookup cannot undo a compaction.
const PAGE_BYTES: usize = 20_000;

pub enum Query {
    Turns(Place),
    Lines { search: Search, in_subagents: bool },
}

/// What is looked in.
pub enum Haystack<'a> {
    Memory(&'a [Turn]),
    /// Let go once it is read, so that a slow reader of the answer keeps no render waiting.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Bundle(Box<Folder>),
}

pub enum Hits<'a> {
    Turns(Vec<Shown<'a>>),
    Lines(&'a Search, Vec<Line<'a>>),
}

impl Hits<'_> {
    pub fn listing(&self) -> String {
        match self {
            Self::Turns(turns) => listing(turns),
            Self::Lines(search, lines) => search.listing(lines),
        }
    }
}

impl Serialize for Hits<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Turns(turns) => turns.serialize(serializer),
            Self::Lines(_, lines) => lines.serialize(serializer),
        }
    }
}

impl Query {
    /// Gives `take` what was found.
    pub fn run<T>(&self, haystack: Haystack, take: impl FnOnce(Hits) -> T) -> Result<T> {
        let threads;
        let hits = match (self, haystack) {
            (Self::Turns(Place { subagent: Some(number), .. }), Haystack::Memory(_)) => {
                return Err(Error::Input(format!("no subagent a{number}: there are none")));
            }
            (Self::Turns(place), Haystack::Memory(turns)) => Hits::Turns(show(turns, place.turns)?),
            (Self::Lines { search, .. }, Haystack::Memory(turns)) => {
                Hits::Lines(search, search.run(turns)?)
            }
            (Self::Turns(place), Haystack::Bundle(folder)) => {
                threads = vec![folder.thread(*place)?];
                Hits::Turns(threads[0].shown())
            }
            (Self::Lines { search, in_subagents }, Haystack::Bundle(folder)) => {
                threads = if *in_subagents {
                    folder.threads()?
                } else {
                    vec![folder.thread(Place::ALL)?]
                };
                Hits::Lines(search, search.run_all(&threads)?)
            }
        };
        Ok(take(hits))
    }

    /// The whole answer for a model, to which an empty one would say nothing.
    pub fn text(&self, haystack: Haystack) -> Result<String> {
        let text = self.run(haystack, |hits| hits.listing())?;
        Ok(if text.is_empty() { "No line matches.".into() } else { text })
    }

    /// A page of that answer, from `offset` in bytes. It ends by saying where the next one starts.
    pub fn page(&self, haystack: Haystack, offset: usize) -> Result<String> {
        let text = self.text(haystack)?;
        let start = text.floor_char_boundary(offset);
        let end = text.floor_char_boundary(start + PAGE_BYTES);
        let more = format!("\n[there is more: call again with offset {end}]");
        Ok(text[start..end].to_owned() + if end < text.len() { &more } else { "" })
    }
}

/// Models pass a number for a string, or an object's text for the object, as often as not.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
