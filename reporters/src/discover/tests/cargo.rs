use super::*;
use crate::discover::cargo::{affected_packages, has_doctests, packages_selected_by_default};

const VIRTUAL: &str = "[workspace]\nmembers = ['crates/*']\n";
const ROOTED: &str = "[package]\nname = 'top'\n[workspace]\nmembers = ['crates/*']\n";

/// `app` uses `cart`, whose tests use `money`; `mail` stands alone.
fn workspace(top: &str, more: Files) -> TempDir {
    let files = [
        ("Cargo.toml", top),
        ("src/lib.rs", ""),
        ("crates/money/Cargo.toml", "[package]\nname = 'money'"),
        ("crates/money/src/lib.rs", RUST_TEST),
        (
            "crates/cart/Cargo.toml",
            "package.name = 'cart'\ndev-dependencies.money.path = '../money'",
        ),
        ("crates/cart/src/lib.rs", ""),
        ("crates/app/Cargo.toml", "package.name = 'app'\ndependencies.cart.path = '../cart'"),
        ("crates/app/src/main.rs", ""),
        ("crates/mail/Cargo.toml", "\u{feff}[package]\r\nname = 'mail'\r\n"),
        ("crates/mail/src/lib.rs", ""),
    ];
    project(&[&files, more].concat())
}

#[test]
fn the_command_covers_the_whole_workspace() {
    let implicit = "package.name = 'top'\ndependencies.money.path = 'crates/money'\n[workspace]";
    for top in [VIRTUAL, ROOTED, &format!("{VIRTUAL}default-members = ['crates/app']"), implicit] {
        let found = suites(workspace(top, &[]).path());
        assert_eq!(found, [Suite::new("cargo", "cargo test --workspace")], "{top}");
    }
    let alone = [("Cargo.toml", "[package]\nname = 'a'\n[workspace]"), ("tests/a.rs", RUST_TEST)];
    assert_eq!(commands(&alone), ["cargo test --workspace"]);
}

#[test]
fn bare_cargo_test_selects_by_folder() {
    for (top, dir, expected) in [
        (VIRTUAL, "", None),
        (VIRTUAL, "crates", None),
        (VIRTUAL, "crates/cart/src", Some("cart")),
        (ROOTED, "src", Some("top")),
        (&format!("{VIRTUAL}default-members = ['./crates/app/']"), "", Some("app")),
        (&format!("{VIRTUAL}exclude = ['crates/mail']"), "crates/mail", None),
    ] {
        let selected = packages_selected_by_default(&workspace(top, &[]).path().join(dir));
        assert_eq!(selected, expected.map(|name| vec![name.to_owned()]), "{top} in {dir}");
    }
}

#[test]
fn doctests_are_examples_that_rustdoc_compiles() {
    for (source, expected) in [
        ("/// ```\n/// assert!(true);\n/// ```", true),
        ("//! ```rust,no_run\r\n//! a();\r\n//! ```", true),
        ("/**\n * ```should_panic\n * a();\n * ```\n */", true),
        ("/// Use:\n///\n///     a();", true),
        ("#![doc = include_str!(\"../README.md\")]", true),
        ("/// ```text\n/// a\n/// ```\n/// ```ignore\n/// a\n/// ```", false),
        ("/// - an item\n///\n///     that goes on", false),
        ("// ```\n// a();\n// ```", false),
    ] {
        let files = [("crates/mail/src/a.rs", source), ("crates/mail/README.md", "```\na();\n```")];
        let root = workspace(VIRTUAL, &files);
        assert_eq!(has_doctests(root.path()), expected, "{source}");
        assert!(!has_doctests(&root.path().join("crates/cart")));
    }
    let example = "/// ```\n/// a();\n/// ```";
    let switched_off = ("crates/mail/Cargo.toml", "package.name = 'mail'\nlib.doctest = false");
    let files =
        [switched_off, ("crates/mail/src/lib.rs", example), ("crates/app/src/a.rs", example)];
    assert!(!has_doctests(workspace(VIRTUAL, &files).path()));
}

#[test]
fn a_change_affects_its_package_and_all_that_use_it() {
    let reader = ("crates/mail/src/lib.rs", "const A: &str = include_str!(\"../../app/a.txt\");");
    let root = workspace(ROOTED, &[reader]);
    for (changed, expected) in [
        ("crates/money/src/lib.rs", Some("cart money")),
        ("crates/app/src/gone.rs", Some("app")),
        ("crates/app/a.txt", Some("app mail")),
        ("src/lib.rs", Some("top")),
        ("Cargo.toml", None),
        ("Cargo.lock", None),
        (".cargo/config.toml", None),
        ("data/rates.csv", None),
    ] {
        let affected = affected_packages(root.path(), root.path(), &[changed.to_owned()]);
        assert_eq!(affected.map(|names| names.join(" ")).as_deref(), expected, "{changed}");
    }
    assert!(!root.path().join("Cargo.lock").exists());
}

#[test]
fn what_only_a_package_s_own_tests_use_reaches_no_further() {
    let top = "workspace.members = ['crates/*']\npackage.name = 'top'\nbin = [{ name = 'top', path = 'cli/main.rs' }]";
    let root = workspace(
        top,
        &[
            ("cli/main.rs", ""),
            ("crates/money/src/lib.rs", "include!(concat!(env!(\"DIR\"), \"/examples/a.rs\"));"),
        ],
    );
    for (changed, expected) in [
        ("crates/money/src/lib.rs", "cart money"),
        ("crates/money/tests/a.rs", "money"),
        ("crates/money/examples/a.rs", "cart money"),
        ("crates/cart/src/lib.rs", "app cart"),
        ("cli/flags/mod.rs", "top"),
    ] {
        let affected = affected_packages(root.path(), root.path(), &[changed.to_owned()]);
        assert_eq!(affected.unwrap().join(" "), expected, "{changed}");
    }
}

#[test]
fn a_broken_manifest_keeps_the_suite_and_narrows_nothing() {
    let root = workspace("[workspace", &[]);
    assert_eq!(suites(root.path()).len(), 1);
    assert_eq!(affected_packages(root.path(), root.path(), &["src/lib.rs".to_owned()]), None);
}

#[test]
fn a_package_that_lacks_a_feature_when_alone_needs_the_whole_workspace() {
    let money = "package.name = 'money'\n[features]\ndefault = ['round']\nround = []\nexact = []";
    for (mail, expected) in [
        ("dependencies.money = { path = '../money', features = ['exact'] }", None),
        ("dev-dependencies.money = { path = '../money', features = ['exact'] }", None),
        ("dependencies.money.path = '../money'\nfeatures.default = ['money/exact']", None),
        (
            "dependencies.money.path = '../money'\nfeatures.extra = ['money/exact']",
            Some("app cart"),
        ),
        ("dependencies.money = { path = '../money', features = ['round'] }", Some("app cart")),
        ("dependencies.serde = { version = '1', features = ['derive'] }", Some("app cart")),
    ] {
        let mail = format!("package.name = 'mail'\n{mail}");
        let files = [("crates/money/Cargo.toml", money), ("crates/mail/Cargo.toml", &mail)];
        let root = workspace(VIRTUAL, &files);
        let changed = ["crates/cart/src/lib.rs".to_owned()];
        let affected = affected_packages(root.path(), root.path(), &changed);
        assert_eq!(affected.map(|names| names.join(" ")).as_deref(), expected, "{mail}");
    }
}

#[test]
fn a_patch_needs_the_whole_workspace_only_if_another_crate_uses_a_member() {
    let top = format!("{VIRTUAL}[patch.crates-io]\nmail.path = 'crates/mail'\n");
    let lock = |used: &str| {
        format!(
            "[[package]]\nname = 'app'\ndependencies = ['cart', 'other']\n[[package]]\nname = 'other'\nsource = 'registry'\ndependencies = ['{used}']\n"
        )
    };
    for (lock, expected) in [
        (Some(lock("libc")), Some("mail")),
        (Some(lock("mail")), None),
        (Some(lock("mail 0.1.0")), None),
        (None, None),
    ] {
        let root = workspace(&top, &Vec::from_iter(lock.as_deref().map(|it| ("Cargo.lock", it))));
        let changed = ["crates/mail/src/lib.rs".to_owned()];
        let affected = affected_packages(root.path(), root.path(), &changed);
        assert_eq!(affected.map(|names| names.join(" ")).as_deref(), expected, "{lock:?}");
    }
}
