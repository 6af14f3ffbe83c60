//! Measuring how well a model reads frames.
