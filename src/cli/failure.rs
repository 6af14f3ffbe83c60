//! The library's errors in the command's words, which name its flags.

use crate::error::{BUDGET_SUFFICES, Error, Obstacle, Remedy};

/// An error with all its causes.
pub fn explain(error: &anyhow::Error) -> String {
    let link = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref().map_or_else(|| cause.to_string(), with_flags)
    };
    error.chain().map(link).collect::<Vec<_>>().join(": ")
}

pub fn with_flags(error: &Error) -> String {
    let Some(Obstacle { cause, remedy }) = error.obstacle() else { return error.to_string() };
    let way_out = match remedy {
        Remedy::Budget(tokens) => &format!("--budget {tokens} {BUDGET_SUFFICES}"),
        Remedy::SmallerFrame => "choose a smaller --frame",
        Remedy::SmallerFrameOrNone => "choose a smaller --frame, or --images never",
        Remedy::OptionalImages => "leave out --images always",
        Remedy::PlainText => "`--format text` reads it as plain text",
        Remedy::FixedPattern => "to search for plain text, use -F",
        Remedy::OtherFolder => "name a new or empty folder with -o",
    };
    format!("{cause}; {way_out}")
}

/// Whether the command line was at fault, rather than the input.
pub fn is_usage(error: &Error) -> bool {
    use Remedy::{FixedPattern, OptionalImages, SmallerFrame};
    matches!(
        error,
        Error::Options(_)
            | Error::Avoidable(Obstacle {
                remedy: SmallerFrame | OptionalImages | FixedPattern,
                ..
            })
    )
}
