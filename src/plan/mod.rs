//! What is drawn and what is cut, within a budget.
