//! The stages, joined.
