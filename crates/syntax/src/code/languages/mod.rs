//! All that is particular to a language: one file each, named in the list below.

mod language;
mod shape;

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
