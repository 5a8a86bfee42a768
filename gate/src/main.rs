//! The `greenlatch` binary.

fn main() {}
