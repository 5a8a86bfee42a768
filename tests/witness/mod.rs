//! Test runs that the agent's shell starts through us.

mod by_status;
mod channels;
mod guards;
mod invisible;
mod real_runners;
mod starts;
mod strictness;
mod wrappers;

use crate::support::{Agent, Output};

/// Makes a test for bash and one for zsh of each function that takes the shell's name.
macro_rules! in_both_shells {
    ($($name:ident),* $(,)?) => {
        mod bash {
            $(#[test]
            fn $name() {
                super::$name("bash");
            })*
        }
        mod zsh {
            $(#[test]
            #[ignore = "needs zsh; .ci/run runs it"]
            fn $name() {
                super::$name("zsh");
            })*
        }
    };
}
use in_both_shells;

impl Agent<'_> {
    /// Runs a line, and checks which runs it adds to the log.
    #[track_caller]
    fn records(&self, line: &str, expected: &[&str]) -> Output {
        let before = self.project.runs().len();
        let answer = self.bash(line);
        assert_eq!(self.project.runs()[before..], *expected, "`{line}`: {}", answer.text());
        answer
    }

    /// What a line prints and how it ends, with no hook events around it.
    fn sees(&self, line: &str) -> Output {
        self.shell(line).output().unwrap().into()
    }
}
