use std::fmt::Write;

use serde_json::Value;

use super::{Output, Project};

/// Steps and all that they printed, with nothing in it that differs between machines.
pub struct Transcript<'a> {
    project: &'a Project,
    pub text: String,
}

impl<'a> Transcript<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, text: String::new() }
    }

    /// A step of the agent's, and the hook's replies to it. Their JSON is shown key by key.
    pub fn step(&mut self, what: &str, mut replies: Output) -> &mut Self {
        let mut shown = String::new();
        for reply in serde_json::Deserializer::from_str(&replies.stdout).into_iter() {
            flatten("", &reply.expect("a reply is JSON"), &mut shown);
        }
        replies.stdout = shown;
        self.add(&format!("> {what}"), &replies)
    }

    /// Runs our binary with these words.
    pub fn command(&mut self, words: &str) -> &mut Self {
        let mut command = self.project.command(&self.project.binary);
        let output = command.env("TZ", "UTC0").args(words.split(' ')).output().unwrap();
        self.add(&format!("$ greenlatch {words}"), &output.into())
    }

    fn add(&mut self, heading: &str, output: &Output) -> &mut Self {
        let errors: String = output.stderr.lines().map(|line| format!("! {line}\n")).collect();
        let status =
            if output.code == 0 { String::new() } else { format!("(exit {})\n", output.code) };
        let text = format!("{heading}\n{}{errors}{status}\n", output.stdout);
        self.text += &text.replace(&*self.project.root.to_string_lossy(), "[ROOT]");
        self
    }
}

fn flatten(path: &str, value: &Value, into: &mut String) {
    match value {
        Value::Object(keys) => {
            keys.iter().for_each(|(key, it)| flatten(&format!("{path}.{key}"), it, into))
        }
        _ => {
            let text =
                value.as_str().map_or_else(|| value.to_string(), |it| it.replace('\n', "\n    "));
            writeln!(into, "{}: {text}", &path[1..]).unwrap();
        }
    }
}
