//! TypeScript, which shares JavaScript's table.

use super::language::Language;

pub const LANGUAGE: Language = Language {
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..super::javascript::LANGUAGE
};
