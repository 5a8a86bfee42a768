//! Facts about code.
#![allow(unused_variables, missing_docs)]
use greenlatch_model::{event::FileChange, files::FileKinds, syntax::*};
pub fn is_supported(path: &str) -> bool {
    false
}
pub fn tests_in(path: &str, text: &str) -> Option<Vec<TestDefinition>> {
    None
}
pub fn focused_test(path: &str, text: &str) -> Option<u32> {
    None
}
pub fn same_tree(path: &str, before: &str, after: &str) -> bool {
    false
}
pub struct Edit<'a>(pub &'a FileChange);
impl<'a> Edit<'a> {
    pub fn parse(change: &'a FileChange) -> Option<Self> {
        None
    }
    pub fn added_tests(
        &self,
        elsewhere: &dyn Fn() -> Vec<(String, String)>,
    ) -> Vec<TestDefinition> {
        Vec::new()
    }
    pub fn new_behaviour(
        &self,
        elsewhere: &dyn Fn() -> Vec<(String, String)>,
    ) -> Vec<NewBehaviour> {
        Vec::new()
    }
    pub fn touches_only_tests(&self) -> bool {
        false
    }
    pub fn weakenings(&self, kinds: &FileKinds) -> Vec<Remark> {
        Vec::new()
    }
}
pub fn compare_tests(changes: &[FileChange], kinds: &FileKinds) -> TestComparison {
    TestComparison::default()
}
pub fn with_old_source(change: &FileChange) -> Option<String> {
    None
}
