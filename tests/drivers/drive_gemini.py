"""Runs `gemini --prompt` against a scripted model and prints a JSON transcript."""

import json
import sys

from mock_model import DUMMY_KEY, Run, drive


def launch(run: Run) -> tuple[list[str], dict[str, str]]:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    run.write(".gemini/settings.json", json.dumps(settings))
    model = run.script.get("model", "gemini-2.5-pro")
    command = [
        str(run.client),
        "--model",
        model,
        *run.script.get("args", []),
        "--prompt",
        run.script["prompt"],
    ]
    return command, {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": run.url}


if __name__ == "__main__":
    sys.exit(drive(launch, __doc__))
