//! What is known of each test runner.
