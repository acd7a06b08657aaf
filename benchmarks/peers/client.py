"""An MCP client over stdio that adds as little as it can to what it times."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil


class Client:
    def __init__(self, process: subprocess.Popen[bytes], started: float) -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies, self.last_id = process.stdin, process.stdout, 0
        self.pid, self.started = process.pid, started
        who = {"name": "benchmark", "version": "1"}
        self.request(
            "initialize",
            {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": who},
        )
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, object]) -> None:
        self.requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.requests.flush()

    def request(self, method: str, params: dict[str, object]) -> dict[str, Any]:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.replies:
            reply = json.loads(line)
            if reply.get("id") == self.last_id and "method" not in reply:
                if "error" in reply:
                    raise SystemExit(f"{method} failed: {reply['error']}")
                return dict(reply["result"])
        raise SystemExit("the server ended without answering; see its stderr.log")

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
