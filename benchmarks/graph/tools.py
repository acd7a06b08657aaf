"""Runs the tools that are compared, and reads their call edges."""

import os
import resource
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from projects import Project
from score import Edge

CODEGRAPH_PACKAGE = "@colbymchenry/codegraph@1.6.1"
CODEGRAPH_SETTINGS = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}


@dataclass(frozen=True)
class Run:
    """What a tool found, and the processor time that it took."""

    edges: list[Edge]
    cpu_seconds: float


def timed(command: list[str], settings: dict[str, str]) -> tuple[str, float]:
    """A command's output and processor time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(
        command,
        env=os.environ | settings,
        check=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return printed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def read_edges(printed: str) -> list[Edge]:
    rows = (line.split("\t") for line in printed.splitlines())
    return [
        Edge(r[0], int(r[1]), int(r[1]), r[2], int(r[3]), int(r[4]), r[5], r[6])
        for r in rows
    ]


def resolver(program: Path, folder: Path) -> Run:
    """Edges from the `edges` example of the resolve crate, which needs no index."""
    printed, seconds = timed([str(program), str(folder)], {})
    return Run(read_edges(printed), seconds)


def moorline(build: Path, folder: Path) -> Run:
    """Edges from the index that `moorline index` writes, read by the `indexed_edges` example."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, folder.name))
        home = Path(scratch, "home")
        settings = {"MOORLINE_HOME": str(home), "HF_HUB_OFFLINE": "1"}
        index = [str(build / "moorline"), "--project", str(copy), "index", "--no-embed"]
        _, seconds = timed(index, settings)
        written = sorted(home.glob("**/*.db"))
        reader = build / "examples" / "indexed_edges"
        printed, _ = timed([str(reader), str(copy), str(home)], {})
        if written != sorted(home.glob("**/*.db")):
            raise RuntimeError("indexed_edges did not find the binary's index")
        return Run(read_edges(printed), seconds)


def codegraph(project: Project, folder: Path, work: Path) -> Run:
    """Edges from codegraph's database, built in a copy because it writes there."""
    program = work / "codegraph" / "node_modules" / ".bin" / "codegraph"
    if not program.exists():
        install = ["npm", "install", "--silent", "--prefix", str(work / "codegraph")]
        subprocess.run([*install, CODEGRAPH_PACKAGE], check=True)
    # In Go and Rust what it calls an instantiation is a literal, not a call.
    construction = "calls" if project.language in ("go", "rust") else "instantiates"
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, project.name))
        settings = CODEGRAPH_SETTINGS | {"HOME": scratch}
        _, seconds = timed([str(program), "init", str(copy)], settings)
        with closing(sqlite3.connect(copy / ".codegraph" / "codegraph.db")) as database:
            # It gives the line where a chain of calls starts, so the name may be on
            # any later line of the caller. Its guesses at dynamic dispatch
            # (provenance "heuristic") and its routes are not call sites, and are left out.
            rows = database.execute(
                """SELECT a.file_path, e.line, max(e.line, a.end_line), b.file_path,
                          b.start_line, b.end_line, b.name, ''
                   FROM edges e JOIN nodes a ON a.id = e.source JOIN nodes b ON b.id = e.target
                   WHERE e.kind IN ('calls', ?) AND e.line IS NOT NULL
                     AND e.provenance IS NOT 'heuristic' AND a.kind != 'route'""",
                (construction,),
            )
            return Run([Edge(*row) for row in rows], seconds)
