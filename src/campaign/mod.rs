//! A list of work that outlives many sessions.
