//! Readers for what test runners write.
