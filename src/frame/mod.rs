//! A document in, PNG frames out.
