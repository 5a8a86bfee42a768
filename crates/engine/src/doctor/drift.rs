//! Whether `init` would still write the suites that the config has.

use std::path::Path;

use greenlatch_model::config::Config;
use greenlatch_model::files::CONFIG_FILE;
use greenlatch_model::text::list;
use greenlatch_reporters::discover;

use super::Findings;
use crate::init::differences;

/// The user may have chosen otherwise on purpose, so a difference is no problem.
pub fn check(root: &Path, config: &Config, findings: &Findings) {
    let found = discover::for_init(root);
    found.broken.iter().for_each(|manifest| findings.note(manifest));
    let differences = differences::between(&config.suites, &found);
    if !config.suites.is_empty() && !differences.is_empty() {
        findings.note(&format!(
            "`init` would now write {CONFIG_FILE} differently: {}. `greenlatch init` shows how, and \
            keeps your lines.",
            list(&differences, 3)
        ));
    }
}
