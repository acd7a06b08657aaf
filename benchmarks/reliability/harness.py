"""A server with a project of generated files, and what Linux says that it uses."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from moorline import Moorline, Session
from sentences import sentences
from team_server import Client, Server, serve

__all__ = ["Client", "Moorline", "Server", "Session", "sentences", "serve"]


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("moorline", type=lambda it: Path(it).resolve())
    parser.add_argument(
        "--no-model", action="store_true", help="search by keyword, and embed nothing"
    )
    return parser


@contextmanager
def fresh(options: argparse.Namespace) -> Iterator[Moorline]:
    with tempfile.TemporaryDirectory() as folder:
        if options.no_model:
            os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=folder)
        moorline = Moorline(options.moorline, Path(folder))
        if not options.no_model:
            moorline.run("model", "fetch")
        yield moorline


def write_source(moorline: Moorline, number: int, edit: int = 0) -> None:
    """A module whose function calls that of the module before it."""
    path = moorline.folder / "projects" / "shop" / f"part{number}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    before = max(number - 1, 0)
    path.write_text(
        f"import part{before}\n\n"
        f"def step{number}(amount):\n    return part{before}.step{before}(amount) + {edit}\n\n"
        f"def helper{number}x{edit}():\n    return step{number}(1)\n"
    )


def write_page(moorline: Moorline, number: int, text: str) -> None:
    path = moorline.folder / "projects" / "shop" / f"page{number}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# Page {number}\n\n{text}\n")


def status(pid: int, *fields: str) -> int:
    """The sum of some fields of /proc/PID/status."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(it.split()[1]) for it in lines if it.split(":")[0] in fields)


def megabytes(pid: int) -> float:
    """Resident memory and swap."""
    return status(pid, "VmRSS", "VmSwap") / 1000


def peak_megabytes(pid: int) -> float:
    return status(pid, "VmHWM") / 1000
