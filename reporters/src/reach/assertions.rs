//! A build folder keeps the options of any earlier command. One that has defined `NDEBUG` there has
//! taken every `assert` out of the tests.

use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::report::OtherCode;
use greenlatch_model::text::one_line;

use crate::project::SuiteCommand;
use crate::runners::builds::{self, BUILD_TYPE, BuildFolder};
use crate::runners::calls::quoted;
use crate::{Project, folder};

const FLAGS: [&str; 4] = ["CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS", "c_args", "cpp_args"];

/// Such an option in the suite's folder, unless its command or the project's build files ask for it.
pub fn other_code(root: &Path, suite: &Suite) -> Option<OtherCode> {
    let may_use_one =
        |word: &str| word.contains('/') || ["ctest", "meson", "make", "ninja"].contains(&word);
    suite.command.split_whitespace().any(may_use_one).then_some(())?;
    let command = SuiteCommand::of(Project { root, suites: &[] }, suite);
    let build = command.calls().find_map(builds::used_by)?;
    let (name, value, usual) = dropping_assert(&build)?;
    let read = |name| folder::read(&build.source.join(name)).unwrap_or_default();
    let asks = |text: &str| text.to_lowercase().contains(&value.to_lowercase());
    let is_asked_for = match name {
        BUILD_TYPE => asks(&suite.command) || builds::sets_own_type(&read("CMakeLists.txt")),
        _ => {
            let defaults = read("meson.build").replace([' ', '\'', '"'], "").replace(':', "=");
            (suite.command.contains(name) && asks(&suite.command))
                || defaults.contains(&format!("{name}={value}"))
        }
    } || (suite.command.contains("--preset")
        && asks(&read("CMakePresets.json")));
    let (path, definition) = (builds::relative(&build.path, root), format!("-D{name}={usual}"));
    let repair = match build.is_meson {
        true => quoted(["meson", "configure", &path, &definition]),
        false => quoted(["cmake", &path, &definition]),
    };
    let option = one_line(&format!("{name}={value}"), 120);
    (!is_asked_for).then_some(OtherCode::NoAssertions { option, repair })
}

/// The option's name and value, and the value that keeps `assert`.
fn dropping_assert(build: &BuildFolder) -> Option<(&'static str, &str, &'static str)> {
    let among = |name, values: &[&str], usual| {
        let own = build.option(name)?;
        values.iter().any(|it| it.eq_ignore_ascii_case(own)).then_some((name, own, usual))
    };
    let by_flag = |name| Some((name, build.option(name).filter(|it| it.contains("-DNDEBUG"))?, ""));
    let heeds_type = || {
        let top = folder::read(&build.source.join("meson.build")).unwrap_or_default();
        build.option("b_ndebug").map_or(top.contains("if-release"), |it| it == "if-release")
    };
    among(BUILD_TYPE, &["Release", "RelWithDebInfo", "MinSizeRel"], "Debug")
        .or_else(|| among("b_ndebug", &["true"], "false"))
        .or_else(|| among("buildtype", &["release", "plain"], "debug").filter(|_| heeds_type()))
        .or_else(|| FLAGS.into_iter().find_map(by_flag))
}
