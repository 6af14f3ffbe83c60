//! The tool through which the model reads the exact text behind the frames.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::Api;
use crate::error::{Error, Result};
use crate::lookup::{self, Search};
use crate::turn::Turn;

/// The name of the lookup tool.
pub const LOOKUP_TOOL: &str = "snap_lookup";

const DESCRIPTION: &str = "Exact text from the earlier turns that are shown as frames. Give \
    `turns` to read them, or `pattern` to list matching lines with their turn numbers.";
/// The most that one call returns, so that a lookup cannot undo the compaction.
const PAGE_BYTES: usize = 20_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    /// A string, or the number that models often send for a single turn.
    turns: Option<Value>,
    pattern: Option<String>,
    offset: Option<usize>,
}

pub(super) fn definition(api: Api) -> Value {
    let (name, description) = (LOOKUP_TOOL, DESCRIPTION);
    let schema = json!({"type": "object", "properties": {
        "turns": {"type": "string", "description": "A turn such as 41, or a range such as 41-45."},
        "pattern": {"type": "string", "description": "A regular expression. Case is ignored."},
        "offset": {"type": "integer", "description": "Where to go on, if the last answer said there is more."},
    }});
    api.dialect().tool(name, description, schema)
}

pub(super) fn answer(arguments: &str, turns: &[Turn]) -> Result<String> {
    let Arguments { turns: range, pattern, offset } =
        serde_json::from_str(arguments).map_err(|error| {
            Error::Input(format!("the arguments of {LOOKUP_TOOL} are wrong: {error}"))
        })?;
    let range = range.map(|range| range.as_str().map_or_else(|| range.to_string(), str::to_owned));
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    let text = match (given(range), given(pattern)) {
        (Some(range), None) => lookup::listing(&lookup::show(turns, range.parse()?)?),
        (None, Some(pattern)) => {
            let search = Search { pattern, ignore_case: true, ..Search::default() };
            given(Some(search.listing(&search.run(turns)?)))
                .unwrap_or_else(|| "No line matches.".into())
        }
        _ => return Err(Error::Input(format!("{LOOKUP_TOOL} takes either `turns` or `pattern`"))),
    };
    let start = text.floor_char_boundary(offset.unwrap_or(0));
    let end = text.floor_char_boundary(start + PAGE_BYTES);
    let more = format!("\n[there is more: call again with offset {end}]");
    Ok(text[start..end].to_owned() + if end < text.len() { &more } else { "" })
}
