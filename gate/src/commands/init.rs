//! `greenlatch init`: finds the suites, writes the config and registers the hooks.

mod config_file;
mod migration;
pub mod plan;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use greenlatch_hosts::setup::{self, Scope};
use greenlatch_hosts::{HOSTS, Host};
use greenlatch_model::config::Config;
use greenlatch_model::files::CONFIG_FILE;
use greenlatch_model::text::one_line;
use greenlatch_reporters::discover;

use self::config_file::ConfigFile;
use self::plan::Plan;
use super::doctor::programs;
use crate::console;
use crate::workspace::project_root;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Refuse new behaviour without a failing test, and several new tests at once
    #[arg(long)]
    strict: bool,
    /// Hold the top-level agent to delegating, and define an agent for each role
    #[arg(long)]
    delegation: bool,
    /// Take out tdd-guard's hooks and take over its settings
    #[arg(long)]
    migrate: bool,
}

/// The files that `init` and `uninstall` work on.
#[derive(clap::Args)]
pub struct Target {
    /// The coding agent; may be repeated [default: claude-code for init, all for uninstall]
    #[arg(long = "host", value_name = "HOST", ignore_case = true, value_parser = host_names())]
    pub hosts: Vec<&'static dyn Host>,
    /// Use the project's settings file that is not committed
    #[arg(long, conflicts_with = "user")]
    local: bool,
    /// Use your own settings, for every project that has a greenlatch.toml
    #[arg(long)]
    user: bool,
    /// Show the changes and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Target {
    pub fn scope(&self) -> Scope {
        match (self.local, self.user) {
            (true, _) => Scope::Local,
            (_, true) => Scope::User,
            _ => Scope::Project,
        }
    }

    /// The project's root. `--user` works without one.
    pub fn root(&self, dir: &Path) -> Result<Option<PathBuf>> {
        match project_root(dir) {
            Err(_) if self.user => Ok(None),
            root => root.map(Some),
        }
    }
}

fn host_names() -> impl TypedValueParser<Value = &'static dyn Host> {
    PossibleValuesParser::new(HOSTS.map(Host::name))
        .try_map(|name| greenlatch_hosts::named(&name).context("no such host"))
}

pub fn run(args: Args, dir: &Path) -> Result<u8> {
    let project = args.target.root(dir)?;
    let root = project.as_deref().unwrap_or(dir);
    let scope = args.target.scope();
    let mut hosts = args.target.hosts.clone();
    if hosts.is_empty() {
        hosts.push(HOSTS[0]);
    }
    let mut plan = Plan::new(root);
    let mut notes = Vec::new();
    let config = match project {
        Some(_) => configure(&args, root, &mut plan, &mut notes)?,
        None => Config::default(),
    };
    notes.extend(migration::hooks(root, scope, args.migrate, &mut plan)?);
    for host in hosts {
        let layout = host.layout();
        let file = layout.hook_file(scope, root).with_context(|| {
            format!("{} has no settings file for{}; leave that out", layout.title, scope.option())
        })?;
        plan.edit(&file, |text| setup::register(host, scope, text).map(Some))?;
        if let Some(flaw) = plan.read(&file)?.and_then(|text| setup::flaw(host, &text)) {
            notes.push(format!("Warning: {}: {flaw}. Remove that.", plan::shown(&file, root)));
        }
        if let Some(folder) = layout.folder_for(scope, root).filter(|_| args.delegation) {
            for agent in setup::definitions(layout, &config.delegation) {
                plan.create(&folder.join("agents").join(agent.file), agent.text);
            }
        }
        notes.push(format!("{}: {}", layout.title, layout.trust));
    }
    if programs::for_host("greenlatch", root).is_none() {
        notes.push(format!("The hooks won't find greenlatch. {}", programs::INSTALL));
    }
    if !plan.carry_out(args.target.dry_run)? {
        console::say("Already set up; nothing changed.");
    }
    notes.iter().for_each(|note| console::say(note));
    console::say("`greenlatch doctor` checks the set-up.");
    Ok(0)
}

/// Plans the new or changed `greenlatch.toml`, and returns what it will say.
fn configure(args: &Args, root: &Path, plan: &mut Plan, notes: &mut Vec<String>) -> Result<Config> {
    let path = root.join(CONFIG_FILE);
    let existing = plan.read(&path)?;
    let is_new = existing.is_none();
    let mut file = ConfigFile::parse(existing.unwrap_or_else(|| {
        let found = discover::for_init(root);
        let text = config_file::draft(&found);
        notes.extend(found.notes);
        text
    }))?;
    if args.strict {
        file.set("rules", "test_first", "block");
        file.set("rules", "one_test", "block");
    }
    if args.delegation {
        file.set("rules", "delegation", "block");
    }
    notes.extend(migration::reporters(root, is_new || args.migrate, &mut file));
    if args.migrate {
        notes.extend(migration::settings(root, &mut file));
    }
    let text = file.text();
    let parsed = greenlatch_model::config::parse(&text)?;
    plan.edit(&path, |_| Ok(Some(text)))?;
    notes.extend(parsed.warnings);
    notes.extend(parsed.config.suites.iter().map(|suite| {
        one_line(&format!("Suite {}: `{}`", suite.name, suite.command_from_root()), 300)
    }));
    if is_new && parsed.config.suites.is_empty() {
        notes.push(format!("No tests were found. Name their command in {CONFIG_FILE}."));
    }
    Ok(parsed.config)
}
