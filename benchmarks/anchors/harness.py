"""What this benchmark shares with the others: their downloads, formatters and MCP client."""

import shutil
import sys
from pathlib import Path

for neighbour in ("common", "graph"):
    sys.path.append(str(Path(__file__).resolve().parent.parent / neighbour))

from formatters import FORMATTERS
from moorline import Json, Moorline, Session
from projects import DJANGO, Project, fetch, load

__all__ = [
    "DJANGO",
    "FORMATTERS",
    "Json",
    "Moorline",
    "Project",
    "Session",
    "fetch",
    "load",
]


def check_out(release: Path, root: Path) -> None:
    """Makes the files under `root` those of `release`."""
    for entry in root.iterdir() if root.exists() else []:
        if entry.name != ".git":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    shutil.copytree(release, root, dirs_exist_ok=True)
