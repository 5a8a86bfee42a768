"""Runs `opencode run` against a scripted model and prints a JSON transcript."""

import json
import sys

from mock_model import DUMMY_KEY, Run, drive


def launch(run: Run) -> tuple[list[str], dict[str, str]]:
    model = run.script.get("model", "scripted")
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{run.url}/v1", "apiKey": DUMMY_KEY},
        "models": {model: {"tool_call": True}},
    }
    config = {
        "model": f"mock/{model}",
        "provider": {"mock": provider},
        "enabled_providers": ["mock"],
        "share": "disabled",
    }
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        # Plugins load only after a dependency install has ended; this makes it fail at once.
        "npm_config_offline": "true",
    }
    return [
        str(run.client),
        "run",
        *run.script.get("args", []),
        run.script["prompt"],
    ], env


if __name__ == "__main__":
    sys.exit(drive(launch, __doc__))
