"""Runs `copilot --prompt`, in its offline mode, against a scripted model and prints a JSON transcript."""

import sys

from mock_model import DUMMY_KEY, Run, drive


def launch(run: Run) -> tuple[list[str], dict[str, str]]:
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{run.url}/v1",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_MODEL": run.script.get("model", "scripted"),
    }
    return [
        str(run.client),
        *run.script.get("args", []),
        "--prompt",
        run.script["prompt"],
    ], env


if __name__ == "__main__":
    sys.exit(drive(launch, __doc__))
