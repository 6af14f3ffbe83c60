//! The bundle on disk.
