//! How each host is made to give the prelude to its shells.
//!
//! Whatever a shell sources runs in every later command, past the user's permission rules. So the
//! prelude never lies in the project, and a file that holds it is set right before each command.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use greenlatch_model::event::{EventKind, Tool, ToolCall};

use super::{Prelude, Shell, quoted};
use crate::Host;
use crate::setup::{Channel, SettingsFile, SettingsScope};

/// Our start-up files, from the home folder.
const FOLDER: &str = ".local/state/greenlatch/shell";
const BASH_FILE: &str = "bash_env";
const ZSH_FILE: &str = ".zshenv";
const BEGIN: &str = "# greenlatch: begin\n";
const END: &str = "# greenlatch: end\n";

impl SettingsFile {
    /// Whether this text has our setting.
    pub fn is_set_in(&self, text: &str) -> bool {
        text.contains(FOLDER)
    }
}

/// The value of `BASH_ENV` for a file that a team shares. bash expands it.
pub fn bash_env_setting(host: &str) -> String {
    format!("$HOME/{FOLDER}/{host}/{BASH_FILE}")
}

fn folder(host: &str) -> Option<PathBuf> {
    Some(env::home_dir()?.join(FOLDER).join(host))
}

/// The variables that lead a shell to the host's start-up files, if those are there.
pub fn variables(host: &str) -> Vec<(&'static str, String)> {
    let Some(folder) = folder(host).filter(|own| own.join(ZSH_FILE).is_file()) else {
        return Vec::new();
    };
    let variables = [("BASH_ENV", folder.join(BASH_FILE)), ("ZDOTDIR", folder)];
    variables.map(|(name, path)| (name, path.to_string_lossy().into_owned())).into()
}

/// Whether the host's shells in the project at `root` are given the prelude.
pub fn is_open(host: &dyn Host, root: &Path) -> bool {
    let layout = host.layout();
    match &layout.channel {
        Channel::SessionFile(_) | Channel::PlugIn => true,
        Channel::Settings(file) => SettingsScope::ALL.into_iter().any(|scope| {
            let path = layout.folder_for(scope, root).map(|folder| folder.join(file.name));
            path.and_then(|path| fs::read_to_string(path).ok())
                .is_some_and(|it| file.is_set_in(&it))
        }),
        Channel::Closed => false,
    }
}

/// Whether `event` is the moment to [`install`] the prelude for this host.
pub fn is_due(host: &dyn Host, event: &EventKind) -> bool {
    let is_command =
        matches!(event, EventKind::BeforeTool(ToolCall { tool: Tool::Shell { .. }, .. }));
    match host.layout().channel {
        Channel::SessionFile(variable) => {
            matches!(event, EventKind::SessionStart(_)) && session_file(variable).is_some()
        }
        Channel::PlugIn | Channel::Settings(_) => is_command,
        Channel::Closed => false,
    }
}

/// Puts the prelude where the host's shells find it.
pub fn install(host: &dyn Host, prelude: &Prelude) -> io::Result<()> {
    let missing = || io::Error::from(io::ErrorKind::NotFound);
    match &host.layout().channel {
        Channel::SessionFile(variable) => {
            add_to_session_file(&session_file(variable).ok_or_else(missing)?, prelude)
        }
        channel => {
            write_start_up_files(&folder(host.name()).ok_or_else(missing)?, channel, prelude)
        }
    }
}

fn session_file(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// A session that is resumed or compacted starts again, with the same file.
fn add_to_session_file(path: &Path, prelude: &Prelude) -> io::Result<()> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text?,
    };
    let (before, ours) = text.split_once(BEGIN).unwrap_or((&text, ""));
    let after = ours.split_once(END).map_or("", |(_, after)| after);
    let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
    fs::write(path, format!("{before}{gap}{BEGIN}{}{END}{after}", prelude.text_for_any()))
}

fn write_start_up_files(folder: &Path, channel: &Channel, prelude: &Prelude) -> io::Result<()> {
    let users = |name| env::var(name).ok().filter(|value| !value.contains(FOLDER));
    let restore = |name| match users(name) {
        Some(value) => format!("export {name}={}\n", quoted(&value)),
        None => format!("unset {name}\n"),
    };
    // A host that sets the variable from its settings may pass through one shell to another.
    let is_once = matches!(channel, Channel::PlugIn);
    let restored = if is_once { restore("BASH_ENV") + &restore("ZDOTDIR") } else { String::new() };
    let own_file = users("BASH_ENV").map(|path| format!("[ ! -r {0} ] || . {0}\n", quoted(&path)));
    // A script is not the agent's line, and neither is a shell that a test starts.
    let bash = format!(
        "{restored}{}[[ ${{BASH_EXECUTION_STRING-}} && ! ${{GREENLATCH_RUN-}} ]] || return 0\n{}",
        own_file.unwrap_or_default(),
        prelude.text(Shell::Bash)
    );
    replace(&folder.join(BASH_FILE), &bash)?;
    if !is_once {
        return Ok(());
    }
    let own_file = "[[ ! -r ${ZDOTDIR:-$HOME}/.zshenv ]] || . \"${ZDOTDIR:-$HOME}/.zshenv\"\n";
    replace(&folder.join(ZSH_FILE), &format!("{restored}{own_file}{}", prelude.text(Shell::Zsh)))
}

/// Another session's shell may be reading the file.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    if !path.is_symlink() && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(&draft, text)?;
    Ok(draft.persist(path).map(drop)?)
}
