use serde_json::Value;

/// What a finished process left.
#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Output {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text().contains(words), "`{words}` is missing from:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn never_says(&self, words: &str) -> &Self {
        assert!(!self.text().contains(words), "`{words}` is in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }

    fn is_refusal(&self) -> bool {
        self.code == 2 || self.stdout.contains(r#""decision":"block""#)
    }

    /// The hook, in Claude Code's dialect, had no opinion.
    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!((self.code, self.text().as_str()), (0, ""));
    }

    /// The hook refused, with these words.
    #[track_caller]
    pub fn refuses(&self, words: &str) -> &Self {
        assert!(self.is_refusal(), "not refused: {self:?}");
        self.says(words)
    }

    /// The hook did not refuse.
    #[track_caller]
    pub fn passes(&self) -> &Self {
        assert!(!self.is_refusal(), "refused: {self:?}");
        self.exits(0)
    }
}
