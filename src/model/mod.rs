//! What is known about each model: image rule, limits, prices, default profile.
