//! Transcripts in, turns out.

mod corpus;
