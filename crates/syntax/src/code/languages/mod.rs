//! All that is particular to a language: one file each, named in the list below.

mod language;
mod shape;

use std::sync::OnceLock;

use greenlatch_model::files::extension;

pub use language::{Feature, Language};
pub use shape::Shape;

macro_rules! languages {
    ($($file:ident),*) => {
        $(#[rustfmt::skip] mod $file;)*
        static LANGUAGES: &[Language] = &[$($file::LANGUAGE),*];
    };
}

languages!(csharp, go, java, javascript, php, python, ruby, rust, tsx, typescript);

/// The language of the file at `path`.
pub fn language_of(path: &str) -> Option<&'static Language> {
    let extension = extension(path);
    LANGUAGES.iter().find(|language| language.extensions.contains(&&*extension))
}

/// Gives the shape of a node. Each language's table is read once.
pub fn shapes_of(language: &Language) -> impl Fn(tree_sitter::Node) -> Shape + Copy + use<> {
    static BY_KIND: [OnceLock<Vec<Shape>>; LANGUAGES.len()] = [const { OnceLock::new() }; _];
    let at = LANGUAGES.iter().take_while(|other| !std::ptr::eq(*other, language)).count();
    let shapes = BY_KIND[at].get_or_init(|| shape::by_kind(&(language.grammar)(), language.shapes));
    move |node| shapes.get(usize::from(node.kind_id())).copied().unwrap_or(Shape::Other)
}
