//! Facts about source code and tests.
