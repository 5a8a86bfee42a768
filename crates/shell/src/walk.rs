//! Walks a line's syntax tree in the order in which the shell would run it.

use std::mem;
use std::ops::Range;

use greenlatch_model::command::{Action, IfPart, Joint, Step, Syntax};
use tree_sitter::{Node, Parser};

use crate::defined::Defined;
use crate::state::{ENV_FILE, Shell};
use crate::words::{Budget, Environment, Word, children};
use crate::{Aliases, Start, effects, git, launchers, locate, powershell};

const MAX_DEPTH: usize = 200;
const MAX_BYTES: usize = 1 << 20;
/// Aliases may call each other in a circle.
const MAX_ALIASES: usize = 16;

#[derive(Default)]
pub(crate) struct Walk {
    pub steps: Vec<Step>,
    pub understood: bool,
    pub shell: Shell,
    /// What joins the next step to the last.
    joint: Joint,
    nested: bool,
    /// The first step of the outermost construct that makes the present ones nested.
    nest_start: usize,
    /// How many groups, branches and shells lie around the present step.
    levels: usize,
    /// The first step of the command or group that ended last, all of which a `|` takes in.
    last_command: usize,
    depth: usize,
    budget: Budget,
    defined: Defined,
    aliases: Option<Aliases>,
    aliases_followed: usize,
}

impl Walk {
    pub fn over(syntax: Syntax, line: &str, start: Start<'_>, aliases: Option<Aliases>) -> Self {
        let (dir, env) = (Some(start.0.to_owned()), start.1.to_vec());
        let shell = Shell::starting_as(&Step { dir, env, ..Step::default() });
        let mut walk = Self { understood: true, shell, aliases, ..Self::default() };
        match syntax {
            Syntax::Posix => walk.line(line),
            Syntax::PowerShell => walk.powershell(line),
        }
        walk
    }

    pub fn line(&mut self, source: &str) {
        let mut parser = Parser::new();
        let ready = source.len() <= MAX_BYTES
            && parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_ok();
        match ready.then(|| parser.parse(source, None)).flatten() {
            Some(tree) => {
                self.understood &= !tree.root_node().has_error();
                self.node(tree.root_node(), source, &[]);
            }
            None => self.understood = false,
        }
    }

    pub fn powershell(&mut self, source: &str) {
        let translation = (source.len() <= MAX_BYTES).then(|| powershell::translate(source));
        self.understood &= translation.as_ref().is_some_and(|it| it.is_whole);
        translation.iter().for_each(|it| self.line(&it.line));
    }

    /// Adds what a line does, besides testing, that `step` hands to PowerShell or cmd. The step
    /// stays, as one that may do anything.
    fn look_inside(&mut self, step: &Step) {
        let Some(line) = powershell::inline_script(&step.words) else { return };
        let shell = Shell::starting_as(step);
        let budget = mem::take(&mut self.budget);
        let mut inner =
            Self { shell, budget, aliases: self.aliases, depth: self.depth, ..Self::default() };
        inner.powershell(&line);
        self.budget = inner.budget;
        let acts = |it: &Step| {
            !it.writes.is_empty()
                || !matches!(it.action, Action::Unknown | Action::Contained | Action::Search)
        };
        let nested = |it| Step { joint: step.joint, nested: true, pipes_into: None, ..it };
        self.steps.extend(inner.steps.into_iter().filter(acts).map(nested));
    }

    fn scope<'a>(&'a self, source: &'a str) -> Environment<'a> {
        let (variables, dir) = (&self.shell.variables, self.shell.dir.as_deref());
        Environment { source, variables, dir, budget: &self.budget }
    }

    /// `redirects` are those that follow the node.
    fn node<'t>(&mut self, node: Node<'t>, source: &str, redirects: &[Node<'t>]) {
        if self.depth >= MAX_DEPTH {
            self.understood = false;
            return;
        }
        // Steps and subshells each get a copy of the shell.
        if !self.budget.allows(self.shell.size()) {
            (self.shell, self.understood) = (Shell::default(), false);
        }
        if let Some(name) = node.child_by_field_name("variable") {
            self.shell.variables.remove(source.get(name.byte_range()).unwrap_or_default());
        }
        self.depth += 1;
        let first = self.steps.len();
        match node.kind() {
            "comment" => {}
            "command" => {
                self.command(node, source, redirects);
                self.last_command = first;
            }
            // The grammar hangs the last command's redirections on the whole list.
            "program" | "list" | "pipeline" | "ERROR" => {
                self.sequence(&children(node), source, redirects)
            }
            "redirected_statement" => self.redirected(node, source, redirects),
            "variable_assignment" | "variable_assignments" | "declaration_command" => {
                self.assign(node, source)
            }
            "unset_command" => {
                self.substitutions(node, source);
                let names = children(node).into_iter().filter(|it| it.kind() == "variable_name");
                for name in names.filter_map(|it| source.get(it.byte_range())) {
                    self.shell.unset(name, self.nested);
                }
            }
            kind => {
                let is_group = matches!(kind, "subshell" | "compound_statement");
                let nested = self.nested || !is_group || self.joint == Joint::Or;
                let outer = (kind == "subshell").then(|| self.shell.clone());
                self.shell.is_fresh |= outer.is_some();
                match kind {
                    "if_statement" => {
                        self.within(true, |walk| walk.branches(&children(node), source))
                    }
                    _ => self.within(nested, |walk| walk.sequence(&children(node), source, &[])),
                }
                self.shell = outer.unwrap_or_else(|| mem::take(&mut self.shell));
                self.shell.is_fresh &= self.steps.len() == first;
                self.redirect(first..self.steps.len(), redirects, source);
                self.last_command = first;
                if let Some(name) =
                    node.child_by_field_name("name").filter(|_| kind == "function_definition")
                {
                    self.defined.note_function(&source[name.byte_range()], &self.steps[first..]);
                }
            }
        }
        self.depth -= 1;
    }

    fn within(&mut self, nested: bool, act: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.nested, nested);
        if !outer {
            self.nest_start = self.steps.len();
        }
        // The steps of a group that reads a pipe all start, whatever becomes of what feeds it.
        let reader = Some(self.steps.len());
        let feeders = self.steps.iter_mut().rev().take_while(|it| it.pipes_into == reader);
        feeders.for_each(|step| step.fails_pipe = false);
        self.levels += 1;
        act(self);
        self.levels -= 1;
        self.nested = outer;
    }

    fn sequence<'t>(&mut self, parts: &[Node<'t>], source: &str, redirects: &[Node<'t>]) {
        let mut statement = self.steps.len();
        for (rank, part) in parts.iter().enumerate() {
            match part.kind() {
                "&&" => self.joint = Joint::And,
                "||" => self.joint = Joint::Or,
                "|" | "|&" => self.pipe(),
                "&" => self.steps[statement..].iter_mut().for_each(|step| step.background = true),
                _ if part.is_named() => {
                    let follows_statement = rank > 0
                        && !matches!(
                            parts[rank - 1].kind(),
                            "&&" | "||" | "|" | "|&" | "(" | "{" | "!" | "$(" | "`"
                        );
                    if follows_statement && self.steps.len() > statement {
                        self.joint = Joint::Then;
                    }
                    statement = self.steps.len();
                    self.node(*part, source, if rank + 1 == parts.len() { redirects } else { &[] });
                }
                _ => {}
            }
        }
    }

    /// Walks the parts of an `if`.
    fn branches(&mut self, parts: &[Node<'_>], source: &str) {
        let is_other = |it: &Node<'_>| matches!(it.kind(), "elif_clause" | "else_clause");
        let (own, others) = parts.split_at(parts.iter().position(is_other).unwrap_or(parts.len()));
        let (condition, then) =
            own.split_at(own.iter().position(|it| it.kind() == "then").unwrap_or(own.len()));
        let mut starts = Vec::new();
        for part in [condition, then, others] {
            if starts.first().is_some_and(|first| self.steps.len() > *first) {
                self.joint = Joint::Then;
            }
            starts.push(self.steps.len());
            self.sequence(part, source, &[]);
        }
        let mut commands = condition.iter().filter(|it| it.is_named());
        let is_simple =
            |it: &Node<'_>| it.child_by_field_name("body").unwrap_or(*it).kind() == "command";
        if commands.next().is_some_and(is_simple)
            && commands.next().is_none()
            && starts[1] == starts[0] + 1
        {
            // An inner `if` loses its own marks, as its branch would seem to be this one's.
            self.steps[starts[1]..starts[2]]
                .iter_mut()
                .for_each(|it| it.in_if = Some(IfPart::Then));
            let step = &mut self.steps[starts[0]];
            step.in_if = Some(IfPart::Condition).filter(|_| !step.background);
        }
    }

    fn pipe(&mut self) {
        let reader = self.steps.len();
        for step in &mut self.steps[self.last_command..] {
            step.pipes_into.get_or_insert(reader);
        }
        self.joint = Joint::Pipe;
    }

    fn redirected<'t>(&mut self, node: Node<'t>, source: &str, outer: &[Node<'t>]) {
        // Whatever follows `<<END` on its line is a child of that redirection.
        let (mut redirects, mut rest) = (outer.to_vec(), Vec::new());
        for redirect in children(node).into_iter().filter(is_redirect) {
            redirects.push(redirect);
            if redirect.kind() == "heredoc_redirect" {
                let is_own = |part: &Node<'_>| {
                    part.kind().starts_with("heredoc") || part.kind().starts_with("<<")
                };
                let parts = children(redirect).into_iter().filter(|part| !is_own(part));
                let (more, statements): (Vec<_>, Vec<_>) = parts.partition(is_redirect);
                redirects.extend(more);
                rest.extend(statements);
            }
        }
        match node.child_by_field_name("body") {
            Some(body) => self.node(body, source, &redirects),
            None => {
                self.push(Step { words: vec![":".to_owned()], ..self.blank() }, None);
                self.redirect(self.steps.len() - 1..self.steps.len(), &redirects, source);
            }
        }
        self.sequence(&rest, source, &[]);
    }

    fn assign(&mut self, node: Node<'_>, source: &str) {
        self.substitutions(node, source);
        let text = |node: Node<'_>| source.get(node.byte_range()).unwrap_or_default();
        let words: Vec<_> = text(node).split_whitespace().take(2).collect();
        let exports = matches!(words[..], ["export", ..])
            || matches!(words[..], [_, option] if option.starts_with('-') && option.contains('x'));
        for part in children(node).into_iter().chain([node]) {
            if let Some((name, value)) = self.assignment(part, source) {
                self.shell.assign(name, value, exports, self.nested);
            } else if exports && part.kind() == "variable_name" {
                self.shell.export(text(part));
            } else if exports && part.kind() == "command_substitution" {
                self.shell.exported.push((ENV_FILE.to_owned(), text(part).to_owned()));
            }
        }
    }

    fn assignment(&self, node: Node<'_>, source: &str) -> Option<(String, Word)> {
        let scope = self.scope(source);
        let name =
            node.child_by_field_name("name").filter(|_| node.kind() == "variable_assignment")?;
        let value = node.child_by_field_name("value").map(|value| scope.word(value));
        let mut value = value.unwrap_or_default();
        value.dynamic |= children(node).iter().any(|part| part.kind() == "+=");
        Some((scope.text(name).to_owned(), value))
    }

    /// Walks the commands that are run to make up the words of `node`.
    fn substitutions(&mut self, node: Node<'_>, source: &str) {
        let mut pending = children(node);
        while let Some(part) = pending.pop() {
            if matches!(part.kind(), "command_substitution" | "process_substitution") {
                let (first, joint, shell) = (self.steps.len(), self.joint, self.shell.clone());
                self.node(part, source, &[]);
                self.steps[first..].iter_mut().for_each(|step| step.stdout_redirected = true);
                (self.joint, self.shell) = (joint, shell);
            } else {
                pending.extend(children(part));
            }
        }
    }

    fn blank(&self) -> Step {
        let Shell { dir, exported, .. } = &self.shell;
        Step {
            env: exported.clone(),
            dir: dir.clone(),
            unsure_dir: self.shell.is_unsure_after(self.joint),
            joint: self.joint,
            nested: self.nested,
            is_inner: self.nested && self.steps.len() > self.nest_start,
            is_outermost: self.levels == 0,
            fails_pipe: self.shell.has_pipefail,
            ..Step::default()
        }
    }

    fn command<'t>(&mut self, node: Node<'t>, source: &str, outer: &[Node<'t>]) {
        self.substitutions(node, source);
        let (mut redirects, mut parts): (Vec<_>, Vec<_>) =
            children(node).into_iter().partition(is_redirect);
        redirects.extend(outer);
        // Words after a redirection's target are the command's.
        for redirect in &redirects {
            parts.extend(redirect.children_by_field_name("destination", &mut node.walk()).skip(1));
        }
        let mut step = self.blank();
        for part in parts {
            match self.assignment(part, source) {
                Some((name, value)) => step.env.push((name, value.text)),
                None => {
                    for mut word in self.scope(source).fields(part) {
                        if step.words.is_empty() && word.stands_for_git() {
                            word = Word { text: "git".to_owned(), dynamic: false };
                        }
                        step.dynamic |= word.dynamic;
                        if word.text.contains(['*', '?'])
                            && word.text == self.scope(source).text(part)
                        {
                            step.bare_globs.push(word.text.clone());
                        }
                        step.words.push(word.text);
                    }
                }
            }
        }
        self.defined.unwrap(&mut step);
        launchers::strip(&mut step);
        self.follow_finder(&mut step);
        launchers::strip_unknown(&mut step);
        let scope = self.scope(source);
        let input = redirects.iter().find_map(|redirect| scope.input(*redirect));
        let first = self.steps.len();
        let script = launchers::inline_script(&step.words, input.as_deref());
        let script = script.or_else(|| self.defined.script_of(&step));
        if let Some(line) = script.or_else(|| self.unaliased(&mut step)) {
            let outer = mem::replace(&mut self.shell, Shell::starting_as(&step));
            self.within(self.nested || self.joint == Joint::Or, |walk| walk.line(&line));
            self.shell = outer;
            self.shell.is_fresh = false;
            redirects.retain(|redirect| redirect.kind() == "file_redirect");
        } else {
            self.shell.follow(&step);
            self.look_inside(&step);
            self.push(step, input.as_deref());
        }
        self.redirect(first..self.steps.len(), &redirects, source);
        if let Some(step) = self.steps.get(first) {
            self.defined.note_output(step, input);
        }
    }

    /// Puts the commands that `find` or `fd` starts before it, if one of them commits or pushes.
    fn follow_finder(&mut self, step: &mut Step) {
        let Some((search, lines)) = effects::finder_parts(&step.words) else { return };
        let budget = mem::take(&mut self.budget);
        let mut inner = Self {
            budget,
            aliases: self.aliases,
            depth: self.depth,
            understood: true,
            ..Self::default()
        };
        for line in lines {
            inner.shell = Shell::starting_as(step);
            inner.line(&line);
        }
        self.budget = inner.budget;
        let stores = |it: &Step| matches!(it.action, Action::Commit(_) | Action::Publish { .. });
        if !inner.steps.iter().any(stores) {
            return;
        }
        self.understood &= inner.understood;
        let Step { joint, is_inner, .. } = *step;
        let nested = |it| Step { joint, is_inner, nested: true, pipes_into: None, ..it };
        self.steps.extend(inner.steps.into_iter().map(nested));
        step.words = search;
    }

    /// The line that a git alias stands for. The step moves to where that runs.
    fn unaliased(&mut self, step: &mut Step) -> Option<String> {
        let may_follow = self.aliases_followed < MAX_ALIASES;
        let (line, dir) = may_follow.then(|| git::unaliased(step, &self.steps, self.aliases))??;
        (step.dir, self.aliases_followed) = (Some(dir), self.aliases_followed + 1);
        Some(line)
    }

    fn push(&mut self, mut step: Step, input: Option<&str>) {
        effects::describe(&mut step, input);
        self.steps.push(step);
        self.joint = Joint::Then;
    }

    fn redirect(&mut self, steps: Range<usize>, redirects: &[Node<'_>], source: &str) {
        for redirect in redirects {
            let scope = self.scope(source);
            let part = |name| redirect.child_by_field_name(name);
            let stream = part("descriptor").map_or("1", |number| scope.text(number)).to_owned();
            let target = part("destination").map(|word| scope.word(word)).unwrap_or_default();
            let operator = children(*redirect).into_iter().find(|part| !part.is_named());
            let operator = operator.map_or("", |operator| operator.kind());
            for step in &mut self.steps[steps.clone()] {
                step.inline_input |= operator.starts_with("<<");
                if operator.contains('>') {
                    redirect_output(step, &stream, operator, &target);
                }
            }
        }
    }
}

fn redirect_output(step: &mut Step, stream: &str, operator: &str, target: &Word) {
    match (operator, target.text.as_str()) {
        (">&", "1") | (_, "/dev/stdout") => {
            step.stderr_redirected |= stream == "2" && step.stdout_redirected;
            step.stderr_in_log |= stream == "2" && step.log.is_some();
        }
        (">&", "2") | (_, "/dev/stderr") => {}
        (_, path) => {
            let both = operator.starts_with('&') || (operator == ">&" && stream == "1");
            let is_log = !(path.starts_with("/dev/") || target.dynamic || operator.ends_with(">>"));
            if both || stream == "1" {
                let is_first = !step.stdout_redirected;
                step.log = locate(step.dir.as_deref(), path).filter(|_| is_log && is_first);
            }
            step.stderr_in_log = both;
            step.stdout_redirected |= both || stream == "1";
            step.stderr_redirected |= both || stream == "2";
            if !path.starts_with("/dev/") && !path.is_empty() {
                crate::note_write(step, path, target.dynamic);
            }
        }
    }
}

fn is_redirect(node: &Node<'_>) -> bool {
    node.kind().ends_with("_redirect")
}
