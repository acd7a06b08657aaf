"""A Moorline of its own, driven through the tools that an agent would call."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcp_stdio import Connection, Json

__all__ = ["Json", "Moorline", "Session"]


class Session(Connection):
    """A connection to Moorline."""

    def call(self, tool: str, **arguments: object) -> Json:
        return dict(json.loads(self.text(tool, **arguments)))

    def text(self, tool: str, **arguments: object) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {result['content'][0]['text']}")
        return str(result["content"][0]["text"])

    def cpu_seconds(self) -> float:
        """The server's CPU time so far, on Linux."""
        # This is the clock that clock_getcpuclockid(3) gives, which Python lacks.
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def wait_for_vectors(self) -> None:
        left, since = None, time.monotonic()
        while (health := self.call("health"))["pending_embeddings"] > 0:
            if health["pending_embeddings"] != left:
                left, since = health["pending_embeddings"], time.monotonic()
            elif time.monotonic() - since > 300:
                raise SystemExit(f"embedding has stopped: {health}")
            time.sleep(0.5)


class Moorline:
    """The binary, with its data and projects under `folder`."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        own = {k: v for k, v in os.environ.items() if not k.startswith("MOORLINE_")}
        self.environment = {**own, "MOORLINE_HOME": str(folder / "home")}

    def run(self, *arguments: str) -> None:
        command = [str(self.binary), *arguments]
        subprocess.run(
            command, env=self.environment, stdout=subprocess.DEVNULL, check=True
        )

    @contextmanager
    def serve(self, project: str) -> Iterator[Session]:
        root = self.folder / "projects" / project
        root.mkdir(parents=True, exist_ok=True)
        # Its own repository, lest it be taken for part of one above it.
        subprocess.run(["git", "init", "--quiet", str(root)], check=True)
        with self.serve_tree(root) as session:
            yield session

    @contextmanager
    def serve_tree(self, root: Path) -> Iterator[Session]:
        with subprocess.Popen(
            [str(self.binary), "serve", "--project", str(root)],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            yield Session(process)
