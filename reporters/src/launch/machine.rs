//! Weighs a runner's machine report against its console. Each hides things that the other shows.

use greenlatch_model::report::Report;

use crate::observe::Console;
use crate::reports::read_file;
use crate::runners::Delivery;

/// What the run says, or `None` where the console alone must tell.
pub fn report(delivery: &Delivery, console: &Console, exit_code: i32) -> Option<Report> {
    let path = match delivery {
        Delivery::File(path) => path,
        Delivery::FileOrNothing(path) if path.is_file() => path,
        _ => return None,
    };
    let machine = path.is_file().then(|| read_file(path, None));
    Some(combine(machine, console.report(None), exit_code))
}

fn combine(machine: Option<Report>, mut console: Report, exit_code: i32) -> Report {
    let Some(mut report) = machine.filter(|report| !report.unreadable) else {
        // A test can print a summary and then end the process, but it leaves no report.
        let cause = format!("the runner ended with status {exit_code} and wrote no report");
        console.unfinished = console.unfinished.filter(|_| !console.unreadable).or(Some(cause));
        return console;
    };
    if console.unreadable {
        return report;
    }
    report.narrowed = report.narrowed.or(console.narrowed);
    // nextest's report leaves ignored tests out.
    if console.counts.passed == report.counts.passed {
        report.counts.skipped = report.counts.skipped.max(console.counts.skipped);
    }
    // With a clean report and status, a failure on the console is a test's own print.
    if exit_code != 0 && report.errors.is_empty() {
        if report.counts.failed == 0 || console.counts.failed == report.counts.failed {
            report.errors = console.errors;
        }
        report.unfinished = report.unfinished.or(console.unfinished);
    } else if console.counts.passed > 0 && console.counts == report.counts {
        report.unfinished = report.unfinished.or(console.unfinished);
    }
    report
}
