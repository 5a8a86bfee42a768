//! Facts about tests.

mod added;
mod discover;
mod inline;

pub use added::{RENAME_LIKENESS, added_tests, likeness, pair_by_name};
pub use discover::{Skip, Test, is_test_path, test_items, tests};
pub use inline::{splice_tests, without_tests};
