//! Compaction of an API request in memory.
