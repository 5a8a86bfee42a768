//! Content fingerprints and the locked ledger of test runs.
