//! The committed JSON Schemas, and the files that must fit them. `just schemas` rebuilds them.

use std::{env, fs};

use greenlatch_model::config::Config;
use greenlatch_model::test_json::TestJson;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use crate::support::{Output, Project, repository};

const CONFIG: &str = "schemas/greenlatch.schema.json";
const TEST_JSON: &str = "schemas/test.schema.json";

/// Draft 7 is the newest that editors' TOML support reads.
fn generate<T: JsonSchema>(title: &str, adjust: fn(&mut Schema)) -> String {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(adjust));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".to_owned(), title.into());
    format!("{:#}\n", schema.as_value())
}

/// TOML has no null, and an editor should mark the keys that we warn about.
fn for_toml(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".to_owned(), false.into());
    }
    if schema.get("default").is_some_and(|value| value.is_null() || value.is_object()) {
        schema.remove("default");
    }
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.insert("type".to_owned(), types.into_iter().find(|name| name != "null").into());
    }
    if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf") {
        alternatives.retain(|alternative| alternative["type"] != "null");
    }
}

#[test]
fn are_current() {
    let schemas = [
        (CONFIG, generate::<Config>("greenlatch.toml", for_toml)),
        (TEST_JSON, generate::<TestJson>("test.json", |_| {})),
    ];
    for (file, text) in schemas {
        let path = repository().join(file);
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let committed = fs::read_to_string(path).unwrap();
        assert!(committed.lines().eq(text.lines()), "{file} is out of date; run `just schemas`");
    }
}

/// What tdd-guard 1.7 accepts: no `null`, three states, and any further keys.
fn tdd_guards() -> String {
    let text = json!({"type": "string"});
    let list = |required: &[&str], properties: Value| {
        let item = json!({"type": "object", "required": required, "properties": properties});
        json!({"type": "array", "items": item})
    };
    let errors = list(&["message"], json!({"message": text, "stack": text}));
    let state = json!({"enum": ["passed", "failed", "skipped"]});
    let test = json!({"name": text, "fullName": text, "state": state, "errors": errors});
    let module = json!({"moduleId": text, "tests": list(&["name", "fullName", "state"], test)});
    let unhandled = json!({"name": text, "message": text, "stack": text});
    let properties = json!({
        "testModules": list(&["moduleId", "tests"], module),
        "unhandledErrors": list(&["name", "message"], unhandled),
        "reason": {"enum": ["passed", "failed", "interrupted"]},
    });
    json!({"type": "object", "required": ["testModules"], "properties": properties}).to_string()
}

fn committed(file: &str) -> String {
    fs::read_to_string(repository().join(file)).unwrap()
}

/// `reader` is Python's module for the file's format.
fn validate(project: &Project, schema: &str, reader: &str, file: &str) -> Output {
    let program = format!(
        "import sys, json, jsonschema, {reader}\n\
         jsonschema.validate({reader}.load(open(sys.argv[2], 'rb')), json.loads(sys.argv[1]))"
    );
    project.command("python3").args(["-c", &program, schema, file]).output().unwrap().into()
}

#[test]
#[ignore = "needs pytest and Python's jsonschema; .ci/run runs it"]
fn test_json_fits_ours_and_tdd_guards_after_every_kind_of_run() {
    const FILE: &str = ".claude/tdd-guard/data/test.json";
    let project = Project::with(&[("pytest.ini", "[pytest]\n")]);
    let mixed = "import pytest\ndef test_a(): assert 0\ndef test_b(): pytest.skip()\n";
    let copies = format!("import shutil\ndef test_a(): shutil.copy('{FILE}', '../running.json')\n");
    let runs = [
        (copies.as_str(), "greenlatch run", "passed"),
        (mixed, "greenlatch run", "failed"),
        ("import absent\n", "greenlatch run", "failed"),
        ("import os\ndef test_a(): os._exit(0)\n", "greenlatch run", "interrupted"),
        (mixed, "pytest -v | greenlatch report -", "failed"),
        (mixed, "echo '<testsuite><test' | greenlatch report -", "interrupted"),
    ];
    for (tests, command, reason) in runs {
        project.write("test_a.py", tests);
        project.sh(command);
        assert_eq!(project.test_json()["reason"], reason, "{command} on {tests}");
        for schema in [committed(TEST_JSON), tdd_guards()] {
            validate(&project, &schema, "json", FILE).exits(0);
        }
    }
    project.write("wrong.json", project.read(FILE).replace("\"interrupted\"", "null"));
    for schema in [committed(TEST_JSON), tdd_guards()] {
        validate(&project, &schema, "json", "../running.json").exits(0);
        validate(&project, &schema, "json", "wrong.json").exits(1).says("reason");
    }
}

#[test]
#[ignore = "needs Python's jsonschema; .ci/run runs it"]
fn the_config_schema_takes_what_init_writes_and_no_misspelling() {
    let project = Project::with(&[("api/pytest.ini", "[pytest]\n"), ("api/test_a.py", "")]);
    project.greenlatch(&["init", "--strict", "--delegation"]).exits(0);
    let schema = committed(CONFIG);
    validate(&project, &schema, "tomllib", "greenlatch.toml").exits(0);
    for (text, word) in [("[rules]\nstop = 'blok'", "blok"), ("[gate]\nblocks = 1", "blocks")] {
        project.write("greenlatch.toml", text);
        validate(&project, &schema, "tomllib", "greenlatch.toml").exits(1).says(word);
    }
}
