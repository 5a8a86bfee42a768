//! What each runner means by a test case's attributes, so that its tests have the names that its
//! console gives them.

use greenlatch_model::report::{TestCase, TestState};

use super::attributes::Attributes;
use crate::naming::{self, ARROW};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Plain,
    Pytest,
    Nextest,
    Vitest,
    Bun,
    Mocha,
    Jest,
}

impl Dialect {
    /// The writer that the root or a suite directly under it gives away.
    pub fn of(suite: &Attributes) -> Self {
        match &*suite.name {
            "pytest" | "pytest tests" => Self::Pytest,
            "nextest-run" => Self::Nextest,
            "vitest tests" => Self::Vitest,
            "bun test" => Self::Bun,
            "Mocha Tests" => Self::Mocha,
            "jest tests" => Self::Jest,
            _ if suite.has_uuid => Self::Nextest,
            _ => Self::Plain,
        }
    }

    /// A passed test, from its attributes and the names of the suites around it.
    pub fn identify(self, case: &Attributes, suites: &[String]) -> TestCase {
        let state = TestState::Passed;
        let (name, class, file) = (case.name.trim(), case.classname.trim(), &*case.file);
        let under = |suites: &[String]| -> String {
            suites.iter().flat_map(|suite| [suite, ARROW]).chain([name]).collect()
        };
        match self {
            Self::Pytest => pytest_case(class, name),
            Self::Nextest => naming::rust(class, name, state),
            Self::Vitest => naming::nested(class, name, ARROW, state),
            Self::Bun => naming::case(file, name, &under(suites.get(1..).unwrap_or(&[])), state),
            Self::Jest if class == name => naming::case(file, name, name, state),
            // mocha-junit-reporter has the title and the full title the other way round.
            Self::Mocha if !class.is_empty() && name.ends_with(class) => {
                naming::case(file, class, name, state)
            }
            Self::Mocha => naming::case(file, name, [class, name].join(" ").trim(), state),
            _ if is_from_node(case) => naming::case(file, name, &under(suites), state),
            _ if class.is_empty() => {
                let suite = suites.last().map_or("", String::as_str);
                naming::case(if file.is_empty() { suite } else { file }, name, name, state)
            }
            _ if file.ends_with(".php") => {
                let class = class.replace('.', "\\");
                naming::case(&class, name, &[&class, name].join("::"), state)
            }
            _ if file.ends_with("_spec.rb") => naming::case(naming::file(file), name, name, state),
            // Go's package paths.
            _ if class.contains('/') && name.starts_with("Test") => {
                naming::nested(class, name, "/", state)
            }
            _ => naming::case(class, name, &[class, name].join("."), state),
        }
    }

    /// What failed, if this failed case stands for a file or a hook and not for a test.
    pub fn non_test(self, test: &TestCase, message: &str) -> Option<String> {
        match self {
            Self::Pytest if message.starts_with("collection failure") => {
                Some(format!("{}.py", test.name.replace('.', "/")))
            }
            Self::Bun if test.name == "(unhandled error)" => Some(test.module.clone()),
            Self::Vitest if test.full_name == test.module => Some(test.module.clone()),
            Self::Mocha if naming::is_mocha_hook(&test.full_name) => Some(test.full_name.clone()),
            _ => None,
        }
    }
}

/// node:test gives every case the same class.
pub fn is_from_node(case: &Attributes) -> bool {
    case.classname == "test"
}

/// A test under pytest's node id. In the dotted path, the classes are the capitalised last parts.
fn pytest_case(class: &str, name: &str) -> TestCase {
    if class.is_empty() {
        return naming::pytest(name, TestState::Passed);
    }
    let mut module = class;
    while let Some((rest, last)) = module.rsplit_once('.')
        && last.starts_with(char::is_uppercase)
    {
        module = rest;
    }
    let mut id = String::with_capacity(2 * class.len() + name.len() + 8);
    id.push_str(&module.replace('.', "/"));
    id.push_str(".py");
    let file_length = id.len();
    id.extend(class[module.len()..].split('.').flat_map(|part| [part, "::"]));
    id.push_str(name);
    naming::case(&id[..file_length], name, &id, TestState::Passed)
}
