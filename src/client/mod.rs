//! Coding clients: finding their sessions, resuming and installing.
