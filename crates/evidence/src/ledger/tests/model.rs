//! Random edits, reverts, runs and crashes, against a model that is too simple to be wrong.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use super::*;

const SOURCES: [&str; 2] = ["src/a.py", "src/deep/b.py"];
const NAMES: [&str; 3] = ["alpha", "beta", "gamma"];

/// Each source file's version, with 0 for a file that is absent.
type Content = [u8; 2];

#[derive(Default)]
struct Known {
    has_full_pass: bool,
    failing: BTreeSet<&'static str>,
    /// The last run on this content did not end.
    is_unsettled: bool,
}

struct World {
    project: Project,
    content: Content,
    model: HashMap<Content, Known>,
    random: fastrand::Rng,
}

impl World {
    /// All versions have one size and one mtime.
    fn set(&mut self, file: usize, version: u8) {
        let path = self.project.path(SOURCES[file]);
        if version > 0 {
            self.project.write(SOURCES[file], &version.to_string());
            let file = fs::File::options().write(true).open(path).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
        } else if self.content[file] > 0 {
            fs::remove_file(path).unwrap();
        }
        self.content[file] = version;
    }

    fn edit(&mut self) {
        let file = self.random.usize(..SOURCES.len());
        let version = (self.content[file] + self.random.u8(1..3)) % 3;
        self.set(file, version);
    }

    fn run(&mut self, is_full: bool) {
        let one = self.random.usize(..NAMES.len());
        let names = if is_full { &NAMES[..] } else { &NAMES[one..=one] };
        let known = self.model.entry(self.content).or_default();
        let mut words = String::new();
        for name in names {
            let fails = self.random.u8(..7) == 0;
            _ = if fails { known.failing.insert(name) } else { known.failing.remove(name) };
            words += &format!("{}{name} ", if fails { "!" } else { "" });
        }
        if is_full {
            known.has_full_pass = !words.contains('!');
        }
        known.is_unsettled = false;
        let (start, _lock) = self.project.announce(is_full);
        self.project.finish(start, if is_full { full(&words) } else { partial(&words) });
    }

    fn step(&mut self) -> &'static str {
        let steps = ["edit", "edit", "edit", "full", "full", "full", "partial", "partial"];
        let faults = ["killed", "cut short", "overtaken", "cache lost", "prose", "ledger cut"];
        let kinds = if self.random.u8(..4) == 0 { &faults[..] } else { &steps[..] };
        let step = *self.random.choice(kinds).unwrap();
        let data = |name: &str| self.project.checkout.store.path(name);
        match step {
            "edit" => self.edit(),
            "full" | "partial" => self.run(step == "full"),
            "killed" | "cut short" => {
                let project = &self.project;
                _ = if step == "killed" {
                    project.crash(true)
                } else {
                    project.run(cut_short(full("")))
                };
                let known = self.model.entry(self.content).or_default();
                (known.has_full_pass, known.is_unsettled) = (false, true);
            }
            "overtaken" => {
                let start = self.project.start();
                self.edit();
                self.project.finish(start, full(&NAMES.join(" ")));
            }
            "cache lost" => _ = fs::remove_file(data("inputs.cache")),
            "prose" => self.project.write("README.md", &self.random.u32(..).to_string()),
            _ => {
                let ledger = crate::ledger::state::file_name(&self.project.suite, "ledger.json");
                _ = fs::write(data(&ledger), r#"{"version":1,"da"#);
                self.model.clear();
            }
        }
        step
    }
}

#[test]
fn green_if_and_only_if_the_model_says_so() {
    let (mut greens, mut reds) = (0, 0);
    for seed in 0..40 {
        let project = Project::around(Scratch::without_git(&[("tests/test_a.py", "")]));
        let random = fastrand::Rng::with_seed(seed);
        let mut world = World { project, content: [0; 2], model: HashMap::new(), random };
        let mut steps = Vec::new();
        for _ in 0..60 {
            steps.push((world.step(), world.content));
            let known = world.model.get(&world.content);
            let is_red = known.is_some_and(|known| !known.failing.is_empty());
            let is_green = !is_red && known.is_some_and(|it| it.has_full_pass && !it.is_unsettled);
            let verdict = world.project.verdict();
            let found = (verdict.verdict == Verdict::Green, verdict.verdict == Verdict::Red);
            assert_eq!(found, (is_green, is_red), "seed {seed}: {steps:?}\n{verdict:#?}");
            (greens, reds) = (greens + u32::from(is_green), reds + u32::from(is_red));
        }
    }
    assert!(greens > 300 && reds > 300, "too few cases: {greens} green, {reds} red");
}
