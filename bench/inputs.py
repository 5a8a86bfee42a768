"""Builds the projects, reports and payloads that are measured."""

from __future__ import annotations

import json
import os
import random
import shlex
import string
import subprocess
import time
from pathlib import Path
from typing import Any

from timing import Command

DATA = ".claude/tdd-guard/data"
FILES_PER_FOLDER = 20

CONFIG = """\
[[suite]]
name = "unit"
command = "sh suite.sh"

[rules]
test_first = "block"
"""

# $1 is a number of bytes to print first.
SUITE = """\
[ -z "$1" ] || yes 'a line that some test printed while it ran' | head -c "$1"
echo
echo 'running 1 test'
echo 'test works ... ok'
echo
echo 'test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out'
"""

PROBITY_CONFIG = """\
import { appendFileSync } from "node:fs";
import { enforceTdd } from "@nizos/probity";

const reason = async () => {
  appendFileSync(process.env.HOME + "/asked", "probity\\n");
  return { kind: "pass", reason: "" };
};
export default { rules: [enforceTdd()], ai: { reason } };
"""

# tdd-guard's `cli` client starts this in place of the model.
CLAUDE_STUB = r"""#!/bin/sh
cat >/dev/null
echo tdd-guard >>"$HOME/asked"
printf '%s' '{"result": "{\"decision\": null, \"reason\": \"\"}"}'
"""


def source(functions: int) -> str:
    """Python code, with ten lines to a function."""
    return "".join(
        f"def total_{n}(items, rate):\n"
        f"    total = {n}\n"
        "    for item in items:\n"
        "        if item.price > 100 and not item.exempt:\n"
        "            total += item.price * rate\n"
        "        else:\n"
        "            total += item.price\n"
        f"    return round(total, 2) - {n}\n\n\n"
        for n in range(functions)
    )


def write_junit(path: Path, cases: int) -> None:
    """A passing report in pytest's style, with 50 cases to a class."""
    with path.open("w") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<testsuites>')
        file.write(f'<testsuite name="pytest" failures="0" tests="{cases}">\n')
        for n in range(cases):
            place = f"tests.area_{n // 2500}.test_module_{n // 50}"
            name = f"test_handles_the_case_numbered_{n}"
            file.write(f'<testcase classname="{place}" name="{name}" time="0.001"/>\n')
        file.write("</testsuite></testsuites>\n")


def empty_program(scratch: Path) -> str:
    """The path of a Rust program that does nothing."""
    (scratch / "empty.rs").write_text("fn main() {}\n")
    subprocess.run(["rustc", "-O", "empty.rs"], cwd=scratch, check=True)
    return str(scratch / "empty")


def made_up_words(count: int, seed: int) -> list[str]:
    """Words that are too long to turn up by chance."""
    pick = random.Random(seed)
    return [
        "".join(pick.choices(string.ascii_lowercase, k=pick.randint(7, 12)))
        for _ in range(count)
    ]


class Project:
    """A committed checkout, run with a cleared environment and a throw-away home."""

    def __init__(self, scratch: Path, binary: Path, name: str, files: int) -> None:
        self.root, self.home = scratch / name, scratch / f"{name}-home"
        self.binary = str(binary)
        self.home.mkdir()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home)}
        self.write("greenlatch.toml", CONFIG)
        self.write("suite.sh", SUITE)
        self.write(".gitignore", "build/\n*.log\n")
        self.write("build/output.log", "")
        self.write("src/cart.py", source(30))
        self.write(
            "tests/test_cart.py", "def test_total():\n    assert total_0([], 1) == 0\n"
        )
        sizes, texts = random.Random(8), [source(size) for size in range(1, 8)]
        for n in range(files):
            folder = n // FILES_PER_FOLDER
            path = f"packages/p{folder // 50}/m{folder % 50}/module_{n}.py"
            self.write(path, f"# {n}\n{sizes.choice(texts)}")
        # Git rereads files that are as young as its index.
        time.sleep(1.1)
        identity = "-c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0"
        self.sh(f"git init -q && git add -A && git {identity} commit -qm first").run()
        os.sync()

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def command(self, *words: str, **options: Any) -> Command:
        return Command(list(words), self.root, self.environment, **options)

    def sh(self, line: str) -> Command:
        return self.command("sh", "-c", line)

    def greenlatch(self, *words: str, **options: Any) -> Command:
        return self.command(self.binary, *words, **options)

    def bash(self, prelude: str, line: str, **options: Any) -> Command:
        """A line as Claude Code starts it."""
        text = f"{prelude}\n: && eval {shlex.quote(line)}"
        return self.command("bash", "-c", text, **options)

    def witnessed(self, line: str, **options: Any) -> Command:
        """The same, after what the hook writes at a session's start."""
        file = self.home / "env.sh"
        start = self.greenlatch("hook", stdin=self.payload("SessionStart"))
        start.environment = {**self.environment, "CLAUDE_ENV_FILE": str(file)}
        start.run()
        return self.bash(file.read_text(), line, **options)

    def payload(self, event: str, **fields: Any) -> Path:
        """A file with a payload in Claude Code's dialect."""
        transcript = self.home / "transcript.jsonl"
        prompt = {
            "type": "user",
            "message": {"role": "user", "content": "Add a discount."},
        }
        transcript.write_text(json.dumps(prompt) + "\n")
        common = {
            "session_id": "bench",
            "transcript_path": str(transcript),
            "cwd": str(self.root),
        }
        path = self.home / f"payload-{len(list(self.home.iterdir()))}.json"
        path.write_text(json.dumps({**common, "hook_event_name": event, **fields}))
        return path

    def tool_call(self, tool: str, event: str = "PreToolUse", **arguments: str) -> Path:
        return self.payload(
            event, tool_name=tool, tool_input=arguments, tool_use_id="call"
        )

    def edit(self, new: str) -> Path:
        """A payload that replaces one line in the middle of the 300-line file."""
        path, old = str(self.root / "src/cart.py"), "    return round(total, 2) - 15\n"
        return self.tool_call("Edit", file_path=path, old_string=old, new_string=new)

    def forbid(self, words: list[str]) -> None:
        terms = [
            {"term": word, "why": "It is too vague.", "alt": ["a plainer word"]}
            for word in words
        ]
        self.write(
            ".claude/terms.blocklist.jsonc", json.dumps({"terms": terms}, indent=2)
        )

    def report(self, cases: int) -> Command:
        path = self.home / f"junit-{cases}.xml"
        write_junit(path, cases)
        return self.greenlatch("report", "--exit-code", "0", str(path))

    def work_until_green(self, cases: int) -> None:
        """Begins a session in which the agent changes a file and the tests then pass."""
        self.greenlatch(
            "hook", stdin=self.payload("SessionStart", source="startup")
        ).run()
        self.greenlatch(
            "hook", stdin=self.payload("UserPromptSubmit", prompt="Tidy up.")
        ).run()
        line = "echo '# tidied' >> src/cart.py"
        self.greenlatch("hook", stdin=self.tool_call("Bash", command=line)).run()
        self.sh(line).run()
        time.sleep(0.1)
        self.report(cases).run()
        self.greenlatch("check").run()

    def edit_since_green(self) -> None:
        """Gives the file an earlier text, which a refusal has to compare with too."""
        path, text = str(self.root / "src/cart.py"), source(30) + "# edited\n"
        call = self.tool_call("Write", file_path=path, content=text)
        self.greenlatch("hook", stdin=call).run()
        self.write("src/cart.py", text)

    def admit_peers(self, peers: Path) -> None:
        """Sets both up with a model that answers at once."""
        (self.root / "node_modules").symlink_to(peers / "node_modules")
        self.write("probity.config.mjs", PROBITY_CONFIG)
        stub = self.home / ".claude/local/claude"
        stub.parent.mkdir(parents=True)
        stub.write_text(CLAUDE_STUB)
        stub.chmod(0o755)
        self.environment["VALIDATION_CLIENT"] = "cli"
