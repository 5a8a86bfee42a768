//! Gives the agent's shell the witness, at the moment that its host allows.

use greenlatch_evidence::store::Store;
use greenlatch_hosts::setup::Channel;
use greenlatch_hosts::witness;

use super::call::Call;
use super::handler::Handler;
use greenlatch_reporters::Project;

use crate::attempts;

/// Where it fails, runs are still observed, and `doctor` tells why.
pub fn install(call: &Call<'_>) {
    let is_due = |home: &&std::path::PathBuf| {
        witness::is_due(call.host, &call.event.kind) && witness::is_open(call.host, home)
    };
    let Some(home) = call.home.as_ref().filter(is_due) else { return };
    let workspace = Handler::in_turn(call, home.clone()).workspace;
    let prelude = crate::witness::prelude(Project {
        root: workspace.root(),
        suites: workspace.known_suites(),
    });
    match prelude.and_then(|prelude| witness::install(call.host, &prelude)) {
        Ok(()) if is_per_session(call) => {
            attempts::note_witnessed(&Store::new(home), &call.session)
        }
        Ok(()) => {}
        Err(error) => tracing::debug!(%error, "the shell was given no witness"),
    }
}

/// Whether the shell of this call has the witness.
pub fn is_in_place(handler: &Handler<'_>) -> bool {
    let call = handler.call;
    call.home.as_ref().is_some_and(|home| match is_per_session(call) {
        true => attempts::is_witnessed(&Store::new(home), &call.session),
        false => witness::is_open(call.host, home),
    })
}

fn is_per_session(call: &Call<'_>) -> bool {
    matches!(call.host.layout().channel, Channel::SessionFile(_))
}
