//! greenlatch's decisions, as pure functions.
