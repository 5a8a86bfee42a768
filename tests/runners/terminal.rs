//! `greenlatch run` stands between a person and the runner, and must not be felt.

use super::languages::{python, rust};
use super::traps::slow_run;

#[test]
fn a_signal_reaches_the_tests() {
    for signal in ["INT", "TERM"] {
        let calc = rust(["cargo test", "cargo test zero"]);
        let mut run = slow_run(&calc);
        calc.project.sh(&format!("kill -{signal} {}", run.id())).exits(0);
        assert_eq!(run.wait().unwrap().code(), Some(if signal == "INT" { 130 } else { 143 }));
        assert!(calc.project.is("incomplete")["reason"].as_str().unwrap().contains("signal"));
    }
}

/// Runs its arguments on a terminal, and types Ctrl-C when they print `waiting`.
const TERMINAL: &str = "import os, pty, sys
def read(fd):
    text = os.read(fd, 65536)
    if b'waiting\\r' in text: os.write(fd, b'\\x03')
    return text
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:], read)))";

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_terminal_keeps_its_colours_and_its_ctrl_c() {
    let project = python().project;
    project.write("../terminal.py", TERMINAL);
    let line = "TERM=xterm python ../terminal.py greenlatch run -- pytest -s";
    project.sh(line).exits(0).says("\x1b[32m");
    project.is("green");
    project.sh("greenlatch run -- pytest").exits(0).never_says("\x1b[");

    let waits = "import time\ndef test_waits():\n print('waiting', flush=True)\n time.sleep(60)\n";
    project.write("test_more.py", waits);
    project.sh(line).exits(2).says("KeyboardInterrupt");
    project.is("incomplete");
}
