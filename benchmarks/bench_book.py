"""Wall time of the whole book and of ``make test``, against the release. It needs an idle machine.

The release gets its own environment, from its own Makefile, before the clock starts.
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from measure import ROOT, print_table, release

# The release's build says this after each notebook, and ours once, after the last.
EXECUTED = re.compile(r"Executed \w+ in ([\d.]+) seconds")
# Left to itself the release finds neither this browser nor the data, and skips their tests.
SETTINGS = {
    "CHROMIUM": "chromium-headless-shell",
    "IDEALOBSERVER_SHARED": str(ROOT.parent / "shared"),
    "IDEALOBSERVER_NO_SKIPS": "1",
    **os.environ,
}


def wall_times(target: str, folder: Path) -> dict[str, float]:
    """Return the seconds that ``make target`` takes and, for a build, those in its notebooks."""
    subprocess.run(["make", ".venv/installed"], cwd=folder, check=True, capture_output=True)
    start = time.perf_counter()
    made = subprocess.run(
        ["make", target], cwd=folder, env=SETTINGS, capture_output=True, text=True
    )
    times = {f"`make {target}`": time.perf_counter() - start}
    if made.returncode:
        sys.exit(f"{made.stdout}{made.stderr}\n`make {target}` failed in {folder}.")
    if target == "book":
        times["Executing the notebooks"] = sum(map(float, EXECUTED.findall(made.stdout)))
    return times


if __name__ == "__main__":
    rows = []
    for target in sys.argv[1:] or ["book", "test"]:
        then, now = wall_times(target, release()), wall_times(target, ROOT)
        rows += [[w, f"{now[w]:.0f}", f"{then[w]:.0f}", f"{now[w] / then[w]:.2f}"] for w in now]
    print_table(["Work", "Now (s)", "The release (s)", "Ratio"], rows)
