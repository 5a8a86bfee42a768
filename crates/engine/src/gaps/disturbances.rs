//! What the code loads and git does not hold: generated code, local settings, installed packages,
//! empty folders. No scan sees them, so a generator or an `rm` after the last run would leave its
//! pass standing.

use std::cell::LazyCell;
use std::path::Path;

use greenlatch_evidence::reads::changed_at;
use greenlatch_evidence::{CLOCK_TICK, git};
use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files::FileKind;
use greenlatch_model::gap::{Disturbance, Gap};
use greenlatch_model::globs::is_within;
use greenlatch_model::tooling::holds_settings;
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{RelPath, Timestamp, files};
use greenlatch_rules::Touches;
use greenlatch_syntax::references::{imports, loads};

use super::{MAX_SEARCHED, suites::may_read};
use crate::workspace::Workspace;

const MAX_LOOKED_AT: usize = 20;
/// An ignored folder with more files than this is searched only so far.
const MAX_ENTRIES: usize = 2000;
/// Builds fill these, and agents clean them up. `reach` tells whether a run loaded an old build.
#[rustfmt::skip]
const OUTPUT_FOLDERS: &[&str] = &[
    "bin", "build", "_build", "coverage", "dist", "env", "lib", "obj", "out", "site", "target", "temp",
    "tmp", "venv",
];

struct Change {
    what: Disturbance,
    time: Timestamp,
    /// The ignored folder in which it lies, or the path itself.
    top: String,
}

pub(super) fn at_stop(workspace: &Workspace, touches: &Touches) -> Vec<Gap> {
    let packages = touches.packages.iter().map(|(name, time)| Change {
        what: Disturbance::Package(name.clone()),
        time: *time,
        top: name.to_lowercase().replace('-', "_"),
    });
    let changes = (removed(workspace, touches).chain(removed_folders(workspace, touches)))
        .chain(packages)
        .chain(written(workspace, touches));
    let code = LazyCell::new(|| {
        let paths = workspace.tree().paths().filter(|it| files::is_code(it)).collect::<Vec<_>>();
        let with_text = |path: RelPath| workspace.checkout.text(&path).map(|text| (path, text));
        paths.into_iter().take(MAX_SEARCHED).filter_map(with_text).collect::<Vec<(RelPath, _)>>()
    });
    let (mut gaps, kinds) = (Vec::new(), &workspace.checkout.kinds);
    for change in changes.take(MAX_LOOKED_AT) {
        let is_due = |suite: &&Suite| {
            let last = workspace.verdict(suite);
            let is_older = last.verdict == Verdict::Incomplete
                || last.finished.is_none_or(|it| it < change.time);
            let loads_it = |(path, text): &(RelPath, String)| {
                suite.depends_on(path)
                    && may_read(&suite.command, path)
                    && change.is_loaded_by(path, text, kinds.of(path) == FileKind::Test)
            };
            // Code that makes the folder will make it again.
            let is_made_again = || {
                matches!(change.what, Disturbance::RemovedFolder(_))
                    && code.iter().any(|it| loads_it(it) && makes_folders(&it.1))
            };
            suite.is_needed_at(NeededAt::Stop)
                && is_older
                && code.iter().any(&loads_it)
                && !is_made_again()
        };
        let due = workspace.known_suites().iter().filter(is_due);
        let gap = |suite| Gap::Disturbed {
            change: change.what.clone(),
            next: workspace.command_of(suite),
        };
        gaps.extend(due.map(gap));
    }
    gaps
}

impl Change {
    fn is_loaded_by(&self, path: &str, text: &str, is_test: bool) -> bool {
        let name = files::name(&self.top);
        match &self.what {
            Disturbance::Package(_) if files::extension(path) == "py" => imports(text, name),
            Disturbance::Package(package) => {
                let is_imported =
                    ['\'', '"', '/'].iter().any(|it| text.contains(&format!("{it}{package}")));
                files::share_a_toolchain("js", &files::extension(path))
                    && is_imported
                    && imports(text, package)
            }
            Disturbance::RemovedFolder(folder) => {
                let mut strings =
                    text.split(['"', '\'', '`']).map(|it| it.trim_start_matches("./"));
                strings.any(|it| is_within(it, name) || is_within(it, folder))
            }
            _ if name.starts_with(".env") => {
                ["dotenv", "'.env", "\".env"].iter().any(|sign| text.contains(sign))
            }
            Disturbance::Written(data) if !may_be_loaded(files::name(data)) => {
                is_test && text.contains(files::name(data))
            }
            _ if may_be_loaded(name) => loads(path, text, &self.top),
            _ => imports(text, name),
        }
    }
}

fn may_be_loaded(name: &str) -> bool {
    files::is_code(name) || holds_settings(name) || name.starts_with(".env")
}

fn makes_folders(code: &str) -> bool {
    let code = code.to_lowercase();
    ["mkdir", "makedirs", "create_dir", "createdirector", "ensuredir"]
        .iter()
        .any(|it| code.contains(it))
}

/// Programs write such files too, so only one that a test names is taken to be read.
fn is_table(path: &str) -> bool {
    matches!(&*files::extension(path), "csv" | "tsv" | "jsonl" | "ndjson" | "parquet" | "sql")
}

pub fn is_worth_a_look(workspace: &Workspace, path: &str) -> bool {
    let is_output = |part: &str| {
        OUTPUT_FOLDERS.contains(&part) || (part.starts_with('.') && !part.starts_with(".env"))
    };
    let kinds = &workspace.checkout.kinds;
    !is_output(files::name(path)) && !kinds.is_inert(path) && !kinds.is_inert_folder(path)
}

fn removed<'a>(
    workspace: &'a Workspace,
    touches: &'a Touches,
) -> impl Iterator<Item = Change> + 'a {
    let is_removed = move |(path, _): &(&RelPath, &Timestamp)| {
        let (root, name) = (workspace.root(), files::name(path));
        (may_be_loaded(name) || !name.contains(['.', '*']))
            && is_worth_a_look(workspace, path)
            && !touches.edited.contains_key(*path)
            && !root.join(path).exists()
            && git::would_ignore(root, path)
    };
    let change = |(path, time): (&RelPath, &Timestamp)| Change {
        what: Disturbance::Removed(path.clone()),
        time: *time,
        top: path.to_string(),
    };
    // The time of a line with a test run does not tell which came first.
    let written = touches.written.iter().filter(|(path, time)| {
        !touches.test_runs.may_hold(**time) && touches.swept.get(*path).is_none_or(|it| it < *time)
    });
    touches.swept.iter().chain(written).filter(is_removed).map(change)
}

fn removed_folders<'a>(
    workspace: &'a Workspace,
    touches: &'a Touches,
) -> impl Iterator<Item = Change> + 'a {
    let gone = touches.empty_folders.iter().filter(|it| !workspace.root().join(it).exists());
    gone.filter_map(|path| {
        let what = Disturbance::RemovedFolder(path.clone());
        Some(Change { what, time: *touches.swept.get(path)?, top: path.to_string() })
    })
}

fn written(workspace: &Workspace, touches: &Touches) -> Vec<Change> {
    let Some(since) = touches.unknown_since else { return Vec::new() };
    let (root, tree) = (workspace.root(), workspace.tree());
    let (mut loaded, mut tables) = (Vec::new(), Vec::new());
    for top in tree.ignored().filter(|it| is_worth_a_look(workspace, it)) {
        let if_written = |file: &Path, is_wanted: fn(&str) -> bool| {
            is_wanted(file.file_name()?.to_str()?).then_some(())?;
            let (path, time) = (workspace.relative(file)?, changed_at(file)? + CLOCK_TICK);
            let is_news = time >= since && tree.modified(&path).is_none();
            is_news.then(|| Change { what: Disturbance::Written(path), time, top: top.to_string() })
        };
        let files = files_in(&root.join(&top));
        loaded.extend(files.iter().find_map(|it| if_written(it, may_be_loaded)));
        tables.extend(files.iter().filter_map(|it| if_written(it, is_table)));
    }
    loaded.into_iter().chain(tables).collect()
}

/// The file itself, or those below a folder.
pub fn files_in(path: &Path) -> Vec<std::path::PathBuf> {
    let entries = ignore::WalkBuilder::new(path).standard_filters(false).build();
    entries.flatten().take(MAX_ENTRIES).map(ignore::DirEntry::into_path).collect()
}
