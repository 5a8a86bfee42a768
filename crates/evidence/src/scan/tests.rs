#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use greenlatch_model::config::{FilesConfig, Suite};
use greenlatch_model::files::FileKinds;

use super::CACHE;
use crate::stamp::Stamp;
use crate::testing::{Scratch, tick};

const FILES: &[(&str, &str)] =
    &[(".gitignore", "build/\n*.gen\n"), ("src/a.py", "one"), ("src/deep/b.py", "two")];

impl Scratch {
    pub(super) fn inputs(&self) -> BTreeSet<String> {
        self.checkout.scan().paths().map(|path| path.to_string()).collect()
    }

    /// What a scan with a trusted cache finds changed by `act`. One with no cache must agree.
    #[track_caller]
    fn changed_by_doing(&self, act: impl FnOnce()) -> Vec<String> {
        self.checkout.scan();
        tick();
        let before = self.checkout.scan();
        act();
        let after = self.checkout.scan();
        fs::remove_file(self.checkout.store.path(CACHE)).unwrap();
        assert_eq!(after.mark(), self.checkout.scan().mark(), "the cache changed the result");
        let changes = after.changes_since(before.mark()).unwrap();
        assert_eq!(changes.is_empty(), after.mark() == before.mark());
        changes.into_iter().map(|change| change.path.to_string()).collect()
    }

    #[track_caller]
    fn changed_by(&self, line: &str) -> String {
        self.changed_by_doing(|| drop(self.sh(line))).join(" ")
    }

    #[track_caller]
    pub(super) fn sees(&self, steps: &[(&str, &str)]) {
        for (line, changed) in steps {
            assert_eq!(self.changed_by(line), *changed, "after `{line}`");
        }
    }
}

#[test]
fn every_kind_of_change_is_seen_with_or_without_git() {
    for scratch in [Scratch::committed(FILES), Scratch::without_git(FILES)] {
        scratch.sees(&[
            ("echo > src/deep/new.py", "src/deep/new.py"),
            ("mkdir -p x/y && : > x/y/empty", "x/y/empty"),
            ("cp -p src/a.py ../a; printf eno > src/a.py; touch -r ../a src/a.py", "src/a.py"),
            ("chmod +x src/a.py", "src/a.py"),
            ("mv src/a.py src/c.py", "src/a.py src/c.py"),
            ("mv x z", "x/y/empty z/y/empty"),
            ("rm -r z; echo > z", "z z/y/empty"),
            ("rm src/deep/b.py", "src/deep/b.py"),
            ("echo > Cargo.lock", "Cargo.lock"),
            ("mkdir tests; echo > tests/page.md", "tests/page.md"),
        ]);
    }
}

#[test]
fn what_cannot_affect_a_test_changes_nothing() {
    for scratch in [Scratch::committed(FILES), Scratch::without_git(FILES)] {
        scratch.sees(&[
            ("touch src/a.py; printf two > src/deep/b.py; chmod g+w src/a.py", ""),
            ("echo > README.md; mkdir empty; echo > .claude/notes.py", ""),
            ("mkdir node_modules src/__pycache__; echo | tee node_modules/a src/__pycache__/a", ""),
            ("mkdir build; echo | tee build/a.py src/a.gen", ""),
            ("mkdir -p env/lib; echo | tee env/pyvenv.cfg env/lib/a.py", ""),
        ]);
    }
}

#[test]
fn ignore_rules_count_from_wherever_they_come() {
    let scratch = Scratch::committed(FILES);
    scratch.sh("echo | tee src/deep/x.gen src/deep/loose.py");
    scratch.sees(&[
        ("echo build/ > .gitignore", ".gitignore src/deep/x.gen"),
        ("echo '*.gen' > src/.gitignore", "src/.gitignore src/deep/x.gen"),
        (
            r"printf '\357\273\277!x.gen\r\n' > src/deep/.gitignore",
            "src/deep/.gitignore src/deep/x.gen",
        ),
        ("mkdir -p .git/info; echo loose.py > .git/info/exclude", "src/deep/loose.py"),
        ("echo '*.py' > .git/info/exclude", ""),
        (": > .git/info/exclude", "src/deep/loose.py"),
        ("echo LOOSE.py > ../rules; git config core.excludesFile ../rules", ""),
        ("git config core.ignorecase true", "src/deep/loose.py"),
    ]);
}

#[test]
fn an_empty_git_folder_is_no_repository() {
    let scratch = Scratch::committed(FILES);
    scratch.sees(&[("mkdir src/.git; echo > src/x.gen", "")]);
    let root = crate::root::marked(&scratch.path("src/a.py"));
    assert_eq!(root, Some(scratch.checkout.root.clone()));
}

#[test]
fn a_tracked_file_counts_whatever_ignores_it() {
    let scratch = Scratch::committed(FILES);
    scratch.sh("mkdir -p build/in; echo | tee build/in/kept.py build/in/other.py src/x.gen");
    scratch.sees(&[
        ("git add -f build/in/kept.py src/x.gen", "build/in/kept.py src/x.gen"),
        ("echo more | tee build/in/kept.py build/in/other.py", "build/in/kept.py"),
        ("git add -f build/in/other.py", "build/in/other.py"),
        ("git rm -qf --cached src/x.gen", "src/x.gen"),
        ("echo > src/CACHEDIR.TAG", ""),
        ("echo more > src/deep/b.py", "src/deep/b.py"),
    ]);
}

#[test]
fn a_listing_made_while_git_was_failing_is_not_kept() {
    let scratch = Scratch::committed(FILES);
    scratch.sh("echo > x.gen; git add -f x.gen; cp .git/config ../config; echo '[' > .git/config");
    assert_eq!(scratch.changed_by("cp ../config .git/config"), "x.gen");
}

#[test]
fn the_user_can_take_back_a_file_in_an_ignored_folder() {
    let mut scratch = Scratch::committed(FILES);
    scratch.sh("mkdir build; echo | tee build/schema.json build/other.json README.md");
    tick();
    let before = scratch.inputs();
    let inert = ["!build/schema.json", "!README.md"].map(String::from).into();
    scratch.checkout.kinds = FileKinds::new(&FilesConfig { inert, ..FilesConfig::default() });
    assert_eq!(Vec::from_iter(&scratch.inputs() - &before), ["README.md", "build/schema.json"]);
}

#[test]
fn odd_links_and_pipes_are_never_opened() {
    Scratch::committed(FILES).sees(&[
        ("ln -s .. src/up; ln -s b a; ln -s a b; ln -s nowhere c", "a b c src/up"),
        ("rm c; ln -s elsewhere c", "c"),
        ("mkfifo pipe src/.gitignore src/deep/.git", ""),
        ("ln -s /dev/zero endless", "endless"),
        ("rm src/a.py; mkfifo src/a.py", "src/a.py"),
        ("rm src/a.py; ln -s one src/a.py", "src/a.py"),
        ("rm src/a.py; printf one > src/a.py", "src/a.py"),
    ]);
}

#[test]
fn a_huge_file_is_hashed_to_its_end() {
    let scratch = Scratch::without_git(FILES);
    let (file, size) = (fs::File::create(scratch.path("model.bin")).unwrap(), 40 << 20);
    file.set_len(size).unwrap();
    let changed = scratch.changed_by_doing(|| file.write_all_at(b"x", size - 1).unwrap());
    assert_eq!(changed, ["model.bin"]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_utf8() {
    Scratch::committed(FILES).sees(&[
        (r#"d=$(printf 'd\377'); mkdir $d; echo > $d/$(printf '\376').py"#, r"d\xFF/\xFE.py"),
        (r"cd d*; mv * $(printf '\375').py", r"d\xFF/\xFD.py d\xFF/\xFE.py"),
        (r"f=$(printf '\377').gen; echo > $f; git add -f $f", r"\xFF.gen"),
        ("echo > 'two\nlines.py'", "two\nlines.py"),
    ]);
}

#[test]
fn deep_folders_are_reached() {
    let (scratch, path) = (Scratch::without_git(FILES), "d/".repeat(400) + "a.py");
    assert_eq!(scratch.changed_by_doing(|| scratch.write(&path, "")), [path.as_str()]);
}

#[test]
fn a_submodule_is_part_of_its_parent_under_its_own_rules() {
    let library = Scratch::committed(&[(".gitignore", "*.tmp\n"), ("lib.py", "")]);
    let scratch = Scratch::committed(FILES);
    let add = "git -c protocol.file.allow=always submodule -q add -f";
    scratch.sh(&format!("{add} '{}' build/lib", library.checkout.root.display()));
    scratch.sees(&[
        ("echo more > build/lib/lib.py", "build/lib/lib.py"),
        ("cd build/lib; echo | tee new.gen new.tmp", "build/lib/new.gen"),
        ("cd build/lib; git add -f new.tmp", "build/lib/new.tmp"),
    ]);
    let root = crate::root::marked(&scratch.path("build/lib/lib.py"));
    assert_eq!(root, Some(scratch.checkout.root.clone()));
}

#[test]
fn a_nested_worktree_is_a_project_of_its_own() {
    let scratch = Scratch::committed(FILES);
    scratch.sees(&[("git worktree add -q trees/one", ""), ("echo > trees/one/src/a.py", "")]);
    let root = crate::root::marked(&scratch.path("trees/one/src/a.py")).unwrap();
    assert_eq!(root, scratch.path("trees/one"));
    scratch.sh("cd trees/one; echo | tee x.gen y.gen; git add -f x.gen");
    let inner: Vec<_> = crate::Checkout::new(root, FileKinds::default()).scan().paths().collect();
    assert_eq!(inner, [".gitignore", "x.gen", "src/a.py", "src/deep/b.py"]);
}

#[test]
fn a_project_inside_a_checkout_follows_the_outer_rules() {
    let mut scratch = Scratch::committed(FILES);
    scratch.checkout = crate::Checkout::new(scratch.path("src"), FileKinds::default());
    scratch.sees(&[("echo > deep/x.gen", ""), ("git add -f deep/x.gen", "deep/x.gen")]);
}

#[test]
fn a_warm_scan_reads_only_what_changed() {
    let scratch = Scratch::committed(FILES);
    let files_read = || {
        let read = AtomicUsize::new(0);
        scratch.checkout.scan_with(&|so_far| _ = read.fetch_max(so_far, Relaxed));
        read.into_inner()
    };
    tick();
    assert_eq!((files_read(), files_read()), (3, 0));
    scratch.write("src/a.py", "changed");
    assert_eq!(files_read(), 1);
}

#[test]
fn a_stamp_from_the_tick_of_the_scan_or_from_the_future_proves_nothing() {
    const SECOND: i64 = 1_000_000_000;
    let vouches = |changed, scanned| {
        let stamp = Stamp { changed, ..Stamp::default() };
        stamp.vouches_for(stamp, scanned)
    };
    assert!(vouches(SECOND + 7, 2 * SECOND));
    assert!(!vouches(SECOND + 7, SECOND + 4_000_000));
    assert!(!vouches(9 * SECOND + 7, SECOND));
    assert!(!vouches(SECOND, 2 * SECOND), "this file system counts whole seconds");
}

#[test]
fn a_damaged_cache_is_no_cache() {
    let scratch = Scratch::without_git(FILES);
    tick();
    let (mark, path) = (scratch.checkout.scan().mark().clone(), scratch.checkout.store.path(CACHE));
    let whole = fs::read(&path).unwrap();
    for at in (0..whole.len()).step_by(11) {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for bytes in [&whole[..at], &flipped] {
            fs::write(&path, bytes).unwrap();
            assert_eq!(*scratch.checkout.scan().mark(), mark);
        }
    }
}

#[test]
fn a_suite_is_keyed_by_its_own_inputs_and_its_command() {
    let scratch = Scratch::without_git(FILES);
    let suite = Suite { paths: vec!["src/deep/**".into()], ..Suite::new("deep", "pytest") };
    let now = |suite: &Suite| scratch.checkout.scan().fingerprint(suite);
    let first = now(&suite);
    assert_eq!(Scratch::committed(FILES).checkout.scan().fingerprint(&suite), first);
    assert_ne!(now(&Suite { command: "true".into(), ..suite.clone() }), first);
    scratch.write("src/a.py", "changed");
    assert_eq!(now(&suite), first);
    scratch.write("src/deep/b.py", "changed");
    assert_ne!(now(&suite), first);
}

#[test]
fn the_inputs_are_what_git_tracks_or_would_track() {
    let folders = ["", "a/", "a/b/", "b/", "b/a/"];
    let rules = ["*.x", "!*.x", "a", "/a", "b/", "!b/", "a/*", "**/b/*.y", "!f.y", "*", "f.?"];
    let mut random = fastrand::Rng::with_seed(8);
    let scratch = Scratch::committed(&[("first", "")]);
    for step in 0..60 {
        let folder = random.choice(folders).unwrap();
        let file = format!("{folder}{}", random.choice(["f.x", "f.y", "g.y"]).unwrap());
        scratch.write(&file, &step.to_string());
        match random.u8(..6) {
            0 => drop(scratch.sh(&format!("git add -f {file}"))),
            1 => drop(scratch.sh(&format!("git rm -qf --cached --ignore-unmatch {file}"))),
            2 | 3 => {
                let lines = [random.choice(rules).unwrap(), random.choice(rules).unwrap()];
                scratch.write(&format!("{folder}.gitignore"), &lines.join("\n"));
            }
            _ => {}
        }
        tick();
        let listed = scratch.sh("git ls-files -co --exclude-standard -- . ':!.claude'");
        assert_eq!(scratch.inputs(), listed.lines().map(String::from).collect(), "step {step}");
    }
}

#[test]
fn a_build_folder_is_no_input_even_if_git_sees_it() {
    let scratch = Scratch::committed(FILES);
    scratch.sh("mkdir -p out lib ../execroot/main; ln -s ../execroot/main bazel-calc");
    scratch.sees(&[
        ("echo | tee out/CMakeCache.txt out/generated.c", ""),
        ("echo > bazel-calc/generated.c", ""),
        (
            "echo | tee lib/CMakeLists.txt lib/CMakeCache.txt",
            "lib/CMakeCache.txt lib/CMakeLists.txt",
        ),
        ("echo > lib/new.c", "lib/new.c"),
    ]);
}
