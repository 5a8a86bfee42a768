//! TypeScript, which shares JavaScript's table. JSX needs a grammar of its own.

use super::Language;
use super::javascript::JAVASCRIPT;

pub const TYPESCRIPT: Language = Language {
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..JAVASCRIPT
};

pub const TSX: Language = Language {
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..JAVASCRIPT
};
