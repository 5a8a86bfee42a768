//! Ruby projects: RSpec, and minitest through Rails, Rake or Ruby alone.

use greenlatch_model::config::Suite;

use super::folder::{Folder, Search};
use super::{Ecosystem, Part, Survey};

const EVERY_TEST: &str =
    r#"ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].each { |file| require file }'"#;

pub(super) fn detect(folder: &Folder, survey: &mut Survey) {
    let is_manifest = |name: &str| {
        matches!(name, "Gemfile" | "Rakefile" | ".rspec") || name.ends_with(".gemspec")
    };
    let is_bare_root = folder.dir.is_empty() && survey.parts.is_empty();
    if !(is_bare_root || folder.files().any(is_manifest)) {
        return;
    }
    let holds = |place: &str, is_test: fn(&str) -> bool| {
        folder.has(place)
            && folder.child(place).search(|_| true, |_, name| is_test(name)) == Search::Found
    };
    let bundled = |command: &str| {
        if folder.has("Gemfile") { format!("bundle exec {command}") } else { command.to_owned() }
    };
    let mut part = Part::new(Ecosystem::Ruby, folder, &folder.read_all(is_manifest));
    if holds("spec", |name| name.ends_with("_spec.rb")) {
        part.suites.push(Suite::new("rspec", bundled("rspec")));
    }
    if holds("test", is_minitest_file) {
        let command = if folder.path("bin/rails").exists() {
            "bin/rails test".to_owned()
        } else {
            bundled(if folder.read("Rakefile").contains("Test") { "rake test" } else { EVERY_TEST })
        };
        part.suites.push(Suite::new("minitest", command));
    }
    if !part.suites.is_empty() {
        survey.parts.push(part);
    }
}

fn is_minitest_file(name: &str) -> bool {
    name.ends_with("_test.rb")
        || (name.starts_with("test_") && name.ends_with(".rb") && name != "test_helper.rb")
}
