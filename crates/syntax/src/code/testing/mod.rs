//! Facts about tests.

mod added;
mod discover;
mod inline;

pub use added::added_tests;
pub use discover::{is_test_path, test_items, tests};
pub use inline::{splice_tests, without_tests};
