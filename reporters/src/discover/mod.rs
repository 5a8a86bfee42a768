//! Finds a project's suites from its manifests.
