//! What a session's structure shows, with no writer: each line is a fact, and is worded as one.

pub mod answers;
pub mod files;
pub mod leads;
pub mod notes;
pub mod requests;
pub mod todo;
pub mod work;
