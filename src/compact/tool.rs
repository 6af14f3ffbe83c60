//! The tool through which the model reads the exact text behind the frames.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::Api;
use crate::error::{Error, Obstacle, Remedy, Result};
use crate::lookup::Search;
use crate::lookup::query::{Haystack, Query, as_text};
use crate::turn::Turn;

/// The name of the lookup tool.
pub const LOOKUP_TOOL: &str = "snap_lookup";

const DESCRIPTION: &str = "Exact text from the earlier turns that are shown as frames. Give \
    `turns` to read them, or `pattern` to list matching lines with their turn numbers.";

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
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    let query = match (given(range.as_ref().map(as_text)), given(pattern)) {
        (Some(range), None) => Query::Turns(range.parse()?),
        (None, Some(pattern)) => {
            let search = Search { pattern, ignore_case: true, ..Search::default() };
            Query::Lines { search, in_subagents: false }
        }
        _ => return Err(Error::Input(format!("{LOOKUP_TOOL} takes either `turns` or `pattern`"))),
    };
    query.page(Haystack::Memory(turns), offset.unwrap_or(0)).map_err(|error| match error {
        // This tool has no `fixed`.
        Error::Avoidable(Obstacle { cause, remedy: Remedy::FixedPattern }) => {
            Error::Input(format!("{cause}; to search for such a sign, put a backslash before it"))
        }
        other => other,
    })
}
