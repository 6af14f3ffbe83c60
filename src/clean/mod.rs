//! Turns in, the same turns without terminal escapes, blobs and secrets out.
