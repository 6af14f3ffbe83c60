//! Tests of compact.
