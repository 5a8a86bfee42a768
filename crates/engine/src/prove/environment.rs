//! The variables that keep a suite's run inside the copy.

use std::ffi::OsString;
use std::time::Duration;
use std::{env, fs};

use anyhow::Result;
use greenlatch_model::config::Suite;
use greenlatch_reporters::{launch, variables_that_name_passes};

use super::copy::Copy;

pub type Variables = Vec<(OsString, OsString)>;

const SWITCHES: [(&str, &str); 4] = [
    // Python trusts bytecode whose source has the same size and second.
    ("PYTHONDONTWRITEBYTECODE", "1"),
    // These would install the copy into the user's environment.
    ("UV_NO_SYNC", "1"),
    ("npm_config_verify_deps_before_run", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
];

pub fn of(copy: &Copy, suite: &Suite) -> Result<Variables> {
    let (python, target) = (copy.scratch.join("python"), copy.scratch.join("target"));
    fs::create_dir_all(&python)?;
    fs::write(python.join("sitecustomize.py"), include_str!("old_source.py"))?;
    let inherited = env::var_os("PYTHONPATH").unwrap_or_default();
    let inherited = env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty());
    let own: [(_, OsString); 6] = [
        ("GREENLATCH_PROVE_ROOT", copy.original.clone().into()),
        ("GREENLATCH_PROVE_COPY", copy.root.clone().into()),
        ("GREENLATCH_PROVE_SUITE", copy.root.join(&suite.dir).into()),
        ("PYTHONPATH", env::join_paths([python].into_iter().chain(inherited))?),
        // In a shared build folder, cargo would take one source's products for the other's.
        ("CARGO_TARGET_DIR", target.clone().into()),
        ("CARGO_BUILD_BUILD_DIR", target.into()),
    ];
    let switches = SWITCHES.map(|(name, value)| (name, value.into()));
    let poetry = poetry_environment(copy, suite).map(|path| ("VIRTUAL_ENV", path));
    let all = own.into_iter().chain(variables_that_name_passes()).chain(switches).chain(poetry);
    Ok(all.map(|(name, value)| (name.into(), value)).collect())
}

/// Poetry finds its environment by the project's path, and would make an empty one for the copy.
fn poetry_environment(copy: &Copy, suite: &Suite) -> Option<OsString> {
    let dir = suite.command.contains("poetry run").then(|| copy.original.join(&suite.dir))?;
    let asked = launch::capture("poetry env info --path", &dir, "", &[], Duration::from_secs(60));
    Some(asked.ok().filter(|said| said.exit_code == Some(0))?.stdout.trim().into())
}
