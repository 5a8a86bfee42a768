//! All that the commands print. Text from tests and files passes through here, so control
//! characters are stripped; and a closed pipe is no error.

use std::io::{self, Write};

use greenlatch_model::text;

/// Prints a line on standard output.
pub fn say(line: &str) {
    let _ = writeln!(io::stdout(), "{}", text::plain(line));
}

/// Prints a line on standard error, under our name.
pub fn warn(line: &str) {
    let _ = writeln!(io::stderr(), "greenlatch: {}", text::plain(line));
}
