//! PHP projects: PHPUnit and Pest.

use greenlatch_model::config::Suite;
use serde_json::Value;

use super::folder::{Folder, Search};
use super::{Ecosystem, Part, Survey, quoted};

const CONFIGS: [&str; 3] = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];

pub(super) fn detect(folder: &Folder, survey: &mut Survey) {
    let is_configured = folder.has_any(&CONFIGS);
    if !(is_configured || folder.has("composer.json")) {
        return;
    }
    let mut first = String::new();
    let is_test = |inner: &Folder, name: &str| {
        first = inner.join(name);
        name.ends_with("Test.php")
    };
    if folder.search(|inner| !inner.has("composer.json"), is_test) != Search::Found {
        return;
    }
    let text = folder.read("composer.json");
    let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
    let suite = if manifest["require-dev"].get("pestphp/pest").is_some() {
        // Pest's console is its own, but it takes PHPUnit's flag for a report.
        let command = "vendor/bin/pest --log-junit .phpunit.cache/junit.xml";
        Suite { report: Some(".phpunit.cache/junit.xml".into()), ..Suite::new("pest", command) }
    } else {
        let program = if text.contains("phpunit") { "vendor/bin/phpunit" } else { "phpunit" };
        let place = folder.relative(&first).split_once('/').map_or(".", |(top, _)| top);
        let unconfigured = format!("{program} {}", quoted(place));
        Suite::new("phpunit", if is_configured { program } else { &unconfigured })
    };
    let mut part = Part::new(Ecosystem::Php, folder, &text).with_suite(suite);
    part.name = manifest["name"].as_str().map(str::to_owned);
    survey.parts.push(part);
}
