//! The setting that leads a host's shell to the witness, for a host that needs one.

use std::path::{Path, PathBuf};

use anyhow::Result;
use greenlatch_hosts::Host;
use greenlatch_hosts::setup::{Channel, SettingsFile, SettingsScope};

use super::plan::{self, Plan};

/// The host's file for that setting, and where it lies.
pub fn file(
    host: &dyn Host,
    scope: SettingsScope,
    root: &Path,
) -> Option<(&'static SettingsFile, PathBuf)> {
    let Channel::Settings(file) = &host.layout().channel else { return None };
    Some((file, host.layout().folder_for(scope, root)?.join(file.name)))
}

/// A file of the user's that is hidden by one that holds our setting alone, or would be.
pub fn hidden(file: &SettingsFile, path: &Path, text: Option<&str>) -> Option<PathBuf> {
    let is_users = text.is_some_and(|text| {
        (file.remove)(text).is_ok_and(|rest| !rest.is_empty() || text.is_empty())
    });
    path.parent().filter(|_| !is_users).and_then(file.hides)
}

/// Plans the setting. Gives a note if it would displace something of the user's.
pub fn add(
    host: &dyn Host,
    scope: SettingsScope,
    root: &Path,
    plan: &mut Plan,
) -> Result<Option<String>> {
    let Some((file, path)) = file(host, scope, root) else { return Ok(None) };
    let (title, name) = (host.layout().title, plan::shown(&path, root));
    let fallback = format!("{title}: test runs are read from their output, and not witnessed, as");
    if let Some(users) = hidden(file, &path, plan.read(&path)?.as_deref()) {
        remove(host, scope, root, plan)?;
        return Ok(Some(format!("{fallback} {name} would hide {}.", plan::shown(&users, root))));
    }
    plan.edit(&path, |text| (file.add)(text.unwrap_or_default()).map(Some))?;
    let is_set = plan.read(&path)?.is_some_and(|text| file.is_set_in(&text));
    Ok((!is_set).then(|| format!("{fallback} {name} has a BASH_ENV of yours.")))
}

/// Plans to take the setting out, and the file too if nothing else is in it.
pub fn remove(host: &dyn Host, scope: SettingsScope, root: &Path, plan: &mut Plan) -> Result<()> {
    let is_set = |(file, path): &(&SettingsFile, PathBuf)| {
        plan.read(path).ok().flatten().is_some_and(|it| file.is_set_in(&it))
    };
    let Some((file, path)) = file(host, scope, root).filter(is_set) else { return Ok(()) };
    plan.edit(&path, |text| {
        Ok(Some((file.remove)(text.unwrap_or_default())?).filter(|rest| !rest.is_empty()))
    })
}
