"""Execute the notebooks afresh for a build, side by side, with a line for each as it ends.

MyST-NB would run them one after another. With ``IDEALOBSERVER_STORED=1`` nothing is executed, and
the pages show the stored outputs.
"""

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

# Kernels share the cores, and a progress bar is no part of a chapter.
KERNEL_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "IDEALOBSERVER_PROGRESS": "0",
}
CORES = os.cpu_count() or 1
if CORES <= 2:  # the notebooks fill them, so workers would only cost their imports
    KERNEL_SETTINGS["JOBLIB_MULTIPROCESSING"] = "0"
SHARING = ("three_classes", "two_classes", "what_passing_proves", "scoreboard")
fresh: dict[Path, NotebookNode] = {}


def queues(paths: Iterable[Path]) -> list[list[Path]]:
    """Group notebooks to be run side by side. Those that share seed studies take turns.

    The others go from the back, so that Part II's study is ready before the scoreboard needs it.
    """
    paths = sorted(paths, reverse=True)
    sharing = [path for name in SHARING for path in paths if path.stem == name]
    return [sharing, *([path] for path in paths if path not in sharing)]


def execute_all(
    paths: Iterable[Path],
    *,
    first: Callable[[NotebookNode], None] | None = None,
    then: Callable[[Path, NotebookNode], None] | None = None,
) -> None:
    """Execute each notebook in an empty folder. ``first`` may edit it, and ``then`` keep it."""

    def run_in_turn(group: list[Path]) -> None:
        for path in group:
            start, notebook = time.perf_counter(), nbformat.read(path, as_version=4)
            if first:
                first(notebook)
            execute(notebook, cache)
            if then:
                then(path, notebook)
            seconds = time.perf_counter() - start
            print(f"{seconds:6.1f} s  {path.parent.name}/{path.stem}", flush=True)

    with TemporaryDirectory() as cache, ThreadPoolExecutor(CORES) as pool:
        list(pool.map(run_in_turn, queues(paths)))


def execute(notebook: NotebookNode, cache: str) -> None:
    with TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook,
            timeout=1800,
            record_timing=False,
            coalesce_streams=True,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": folder}},
        )
        shared = {"IDEALOBSERVER_CACHE": cache}
        client.execute(env={**shared, **os.environ, **KERNEL_SETTINGS})


def execute_changed(app: Any, env: Any, docnames: list[str]) -> None:
    """Execute the notebooks that Sphinx is about to read."""
    paths = [Path(env.doc2path(name)) for name in docnames]
    notebooks = [path for path in paths if path.suffix == ".ipynb"]
    if notebooks and os.environ.get("IDEALOBSERVER_STORED") != "1":
        print(f"Executing {len(notebooks)} notebooks.", flush=True)
        start = time.perf_counter()
        execute_all(notebooks, then=fresh.__setitem__)
        seconds = time.perf_counter() - start
        print(f"Executed them in {seconds:.0f} seconds.", flush=True)


def use_fresh_outputs(app: Any, docname: str, source: list[str]) -> None:
    if notebook := fresh.get(Path(app.env.doc2path(docname))):
        source[0] = nbformat.writes(notebook)


def setup(app: Any) -> dict[str, bool]:
    app.connect("env-before-read-docs", execute_changed)
    app.connect("source-read", use_fresh_outputs, priority=0)  # before any other edit
    return {"parallel_read_safe": True}
