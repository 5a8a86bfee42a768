//! Linters' JSON: one document or one per line, with the tool's other output around it.

use greenlatch_model::lint::{LintIssue, Severity};
use percent_encoding::percent_decode_str;
use serde_json::{Deserializer, Value};

use super::issue::{Place, severity};

/// Gives a document's findings, or `None` if it is another linter's.
type Reader = fn(&Value) -> Option<Vec<LintIssue>>;

const READERS: [Reader; 6] = [sarif, eslint, ruff, clippy, golangci_lint, rubocop];

pub fn read(mut output: &str) -> Option<Vec<LintIssue>> {
    let mut found: Option<Vec<LintIssue>> = None;
    while !output.is_empty() {
        let mut length = 0;
        if output.starts_with(['{', '[']) {
            let mut values = Deserializer::from_str(output).into_iter::<Value>();
            match values.next() {
                Some(Ok(value)) => {
                    length = values.byte_offset();
                    if let Some(issues) = READERS.iter().find_map(|read| read(&value)) {
                        found.get_or_insert_default().extend(issues);
                    }
                }
                Some(Err(error)) if error.is_eof() => return None,
                _ => {}
            }
        }
        output = output[length..].split_once('\n').map_or("", |(_, rest)| rest);
    }
    found
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn place<'a>(file: &'a str, line: &Value, column: &Value) -> Place<'a> {
    let number = |value: &Value| value.as_u64().and_then(|it| it.try_into().ok()).unwrap_or(0);
    Place { file, line: number(line), column: number(column) }
}

fn eslint(document: &Value) -> Option<Vec<LintIssue>> {
    let mut issues = Vec::new();
    for result in document.get("results").unwrap_or(document).as_array()? {
        let file = result["filePath"].as_str()?;
        for it in list(&result["messages"]) {
            let severity = if it["severity"] == 2 { Severity::Error } else { Severity::Warning };
            // A warning with no line says that the file is ignored.
            if severity == Severity::Error || it["line"].is_number() {
                let place = place(file, &it["line"], &it["column"]);
                issues.push(place.issue(severity, it["ruleId"].as_str(), text(&it["message"])));
            }
        }
    }
    Some(issues)
}

fn ruff(document: &Value) -> Option<Vec<LintIssue>> {
    let issue = |it: &Value| {
        let start = it.get("location")?;
        let place = place(it["filename"].as_str()?, &start["row"], &start["column"]);
        let severity = severity(text(&it["severity"]));
        Some(place.issue(severity, it["code"].as_str(), it["message"].as_str()?))
    };
    let findings = document.as_array().map_or(std::slice::from_ref(document), Vec::as_slice);
    findings.iter().map(issue).collect()
}

fn clippy(document: &Value) -> Option<Vec<LintIssue>> {
    let diagnostic = match document["reason"].as_str() {
        Some("compiler-message") => &document["message"],
        Some("build-finished") if document["success"] == true => return Some(Vec::new()),
        _ => document,
    };
    let mut span = list(&diagnostic["spans"]).iter().find(|span| span["is_primary"] == true)?;
    // Inside a macro, the place to mend is the call.
    while let Some(call) = span["expansion"].get("span") {
        span = call;
    }
    let place = place(span["file_name"].as_str()?, &span["line_start"], &span["column_start"]);
    let (level, rule) = (text(&diagnostic["level"]), diagnostic["code"]["code"].as_str());
    Some(vec![place.issue(severity(level), rule, text(&diagnostic["message"]))])
}

fn golangci_lint(document: &Value) -> Option<Vec<LintIssue>> {
    let issue = |it: &Value| {
        let start = &it["Pos"];
        let place = place(start["Filename"].as_str()?, &start["Line"], &start["Column"]);
        let severity = severity(text(&it["Severity"]));
        Some(place.issue(severity, it["FromLinter"].as_str(), text(&it["Text"])))
    };
    list(document.get("Issues")?).iter().map(issue).collect()
}

fn rubocop(document: &Value) -> Option<Vec<LintIssue>> {
    let mut issues = Vec::new();
    for result in document["files"].as_array()? {
        let file = result["path"].as_str()?;
        for it in result["offenses"].as_array()?.iter().filter(|it| it["corrected"] != true) {
            let place = place(file, &it["location"]["line"], &it["location"]["column"]);
            let (rule, message) = (text(&it["cop_name"]), text(&it["message"]));
            let message = message.strip_prefix(&format!("{rule}: ")).unwrap_or(message);
            issues.push(place.issue(severity(text(&it["severity"])), Some(rule), message));
        }
    }
    Some(issues)
}

fn sarif(document: &Value) -> Option<Vec<LintIssue>> {
    let mut issues = Vec::new();
    for run in document["runs"].as_array()? {
        let results = list(&run["results"]).iter().filter(|result| stands(result));
        issues.extend(results.filter_map(|result| sarif_issue(run, result)));
    }
    Some(issues)
}

/// SARIF also lists checks that passed, and findings that are suppressed or gone.
fn stands(result: &Value) -> bool {
    let holds = |suppression: &Value| matches!(text(&suppression["status"]), "" | "accepted");
    matches!(text(&result["kind"]), "" | "fail")
        && result["baselineState"] != "absent"
        && !list(&result["suppressions"]).iter().any(holds)
}

fn sarif_issue(run: &Value, result: &Value) -> Option<LintIssue> {
    let location = &result["locations"][0]["physicalLocation"];
    let artifact = &location["artifactLocation"];
    let listed = || &run["artifacts"][index(&artifact["index"])]["location"];
    let artifact = if artifact["uri"].is_string() { artifact } else { listed() };
    let uri = artifact["uri"].as_str()?;
    let base = text(&run["originalUriBaseIds"][text(&artifact["uriBaseId"])]["uri"]);
    let file = path_of(&if uri.starts_with("file:") { uri.into() } else { format!("{base}{uri}") });

    let rules = &run["tool"]["driver"]["rules"];
    let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
    let named = list(rules).iter().find(|rule| id.is_some_and(|id| rule["id"] == id));
    let rule = named.unwrap_or(&rules[index(&result["ruleIndex"])]);
    let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str());

    let message = &result["message"];
    let template =
        message.get("text").unwrap_or(&rule["messageStrings"][text(&message["id"])]["text"]);
    let arguments = list(&message["arguments"]).iter().enumerate();
    let message = arguments.fold(text(template).to_owned(), |message, (number, argument)| {
        let filled = message.replace(&format!("{{{number}}}"), text(argument));
        greenlatch_model::text::shorten(&filled, greenlatch_model::text::MESSAGE_LIMIT)
    });
    let place = place(&file, &location["region"]["startLine"], &location["region"]["startColumn"]);
    Some(place.issue(severity(level.unwrap_or("warning")), id.or(rule["id"].as_str()), &message))
}

/// A position in a list; past its end if the value is none.
fn index(value: &Value) -> usize {
    value.as_u64().and_then(|it| it.try_into().ok()).unwrap_or(usize::MAX)
}

fn path_of(uri: &str) -> String {
    let path = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
    let path = percent_decode_str(path).decode_utf8_lossy();
    let has_drive = matches!(path.as_bytes(), [b'/', _, b':', ..]);
    path.get(usize::from(has_drive)..).unwrap_or(&path).to_owned()
}
