"""Runs `codex exec` against a scripted model and prints a JSON transcript."""

import json
import sys

from mock_model import DUMMY_KEY, Run, drive


def launch(run: Run) -> tuple[list[str], dict[str, str]]:
    """A script's optional "config" is TOML text, appended to the user's config.toml."""
    config = f"""
model = {json.dumps(run.script.get("model", "gpt-5.5"))}
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "{run.url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""
    run.write(".codex/config.toml", config + run.script.get("config", ""))
    return [
        str(run.client),
        "exec",
        *run.script.get("args", []),
        run.script["prompt"],
    ], {"MOCK_API_KEY": DUMMY_KEY}


if __name__ == "__main__":
    # Codex wants its home outside the system's temporary directory.
    sys.exit(drive(launch, __doc__, scratch="/var/tmp"))
