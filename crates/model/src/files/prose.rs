//! Which files are written for people.

use super::testing::is_test_folder_name;
use super::{extension, folders, name};

/// Whether a name in capitals, with no ending, is that of a file which every project has.
pub fn is_notice(stem: &str) -> bool {
    ["README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CHANGES"]
        .contains(&stem)
}

/// Whether the file is written for people. Among tests and fixtures it is data that a test may read.
pub fn is_prose(path: &str) -> bool {
    const IN_MANUALS: &[&str] = &[
        "txt",
        "mdx",
        "png",
        "jpg",
        "jpeg",
        "gif",
        "svg",
        "webp",
        "pdf",
        "ico",
        "avif",
        "mp4",
        "webm",
        "drawio",
        "excalidraw",
    ];
    let extension = extension(path);
    let name = name(path).to_ascii_uppercase();
    let stem = name.split(['.', '-']).next().unwrap_or_default();
    let notice = is_notice(stem) && matches!(extension.as_str(), "" | "txt");
    let in_manual = folders(path).any(|folder| matches!(folder, "docs" | "doc"))
        // pytest runs `test*.txt` as a doctest.
        && !(stem.starts_with("TEST") && extension == "txt")
        && IN_MANUALS.contains(&extension.as_str());
    let is_data_folder = |folder: &str| {
        is_test_folder_name(folder) || matches!(folder, "fixtures" | "fixture" | "templates")
    };
    let is_markup = matches!(extension.as_str(), "md" | "markdown" | "rst" | "adoc");
    let may_be_data = || stem != "README" && folders(path).any(is_data_folder);
    (notice || in_manual || is_markup) && !may_be_data()
}
