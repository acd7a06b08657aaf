"""Starting any memory server, calling it, and reading what it uses."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).parents[1] / "common"))
from mcp_stdio import Connection


class Client(Connection):
    def __init__(self, process: subprocess.Popen[bytes], started: float) -> None:
        self.pid, self.started = process.pid, started
        super().__init__(process)

    def call(self, tool: str, arguments: dict[str, object]) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(part["text"] for part in result["content"])
        if result.get("isError") or text.startswith("Error"):
            raise SystemExit(f"{tool} failed: {text}")
        return text


@contextmanager
def connect(
    command: list[str], environment: dict[str, str], folder: Path
) -> Iterator[Client]:
    with (folder / "stderr.log").open("ab") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            env=environment,
            cwd=folder / "project",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
        )
        try:
            client = Client(process, started)
            yield client
            client.requests.close()
            process.wait(30)
        finally:
            process.kill()
            process.wait()


def family(pids: list[int]) -> list[psutil.Process]:
    parents = [psutil.Process(pid) for pid in pids]
    return parents + [
        child for parent in parents for child in parent.children(recursive=True)
    ]


def cpu_seconds(pids: list[int]) -> float:
    """User and system time of these processes and their children, living or ended."""
    return float(sum(sum(process.cpu_times()[:4]) for process in family(pids)))


def resident_megabytes(pids: list[int]) -> float:
    return float(sum(process.memory_info().rss for process in family(pids)) / 1e6)
