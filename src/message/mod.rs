//! The one user message that carries a bundle.
