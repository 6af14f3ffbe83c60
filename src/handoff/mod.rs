//! A transcript in, the Markdown handoff out.
