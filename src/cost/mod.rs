//! What each way of carrying on costs.
