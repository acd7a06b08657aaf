"""A scratch Moorline server on loopback, and a small keep-alive client for it."""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Server:
    binary: Path
    home: Path
    environment: dict[str, str]
    pid: int
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def command(self, *words: str) -> Json:
        output = subprocess.check_output(
            [self.binary, *words, "--json"], env=self.environment, cwd=self.home
        )
        result: Json = json.loads(output)
        return result

    def organisation(self, name: str) -> str:
        """Makes an organisation, and gives a member's token."""
        self.command("org", "create", name)
        return str(self.command("token", "create", "--org", name)["token"])


def resident_megabytes(pid: int) -> int:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") >> 20


def cpu_seconds(*pids: int) -> float:
    stats = (
        Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split() for pid in pids
    )
    return sum(int(it[11]) + int(it[12]) for it in stats) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve(binary: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        environment = {**os.environ, "MOORLINE_HOME": folder}
        log = home / "server.log"
        command = [str(binary), "serve", "--http", "0", "--rate-limit", "0"]
        with log.open("w") as sink:
            process = subprocess.Popen(command, env=environment, cwd=home, stderr=sink)
        try:
            while "listening on " not in log.read_text():
                if process.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.05)
            time.sleep(0.05)
            url = log.read_text().split("listening on ")[1].split()[0]
            port = int(url.rsplit(":", 1)[1])
            yield Server(binary, home, environment, process.pid, port)
        finally:
            process.terminate()
            process.wait()


def tool_request(tool: str, arguments: Json) -> bytes:
    params = {"name": tool, "arguments": arguments}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return json.dumps(request).encode()


def tool_result(reply: bytes) -> Json:
    result = json.loads(reply)["result"]
    content: Json = result["structuredContent"]
    if result.get("isError") or content.get("status") == "error":
        raise RuntimeError(content)
    return content


@dataclass
class Client:
    """MCP over one HTTP connection."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    token: str

    @classmethod
    async def connect(cls, server: Server, token: str) -> "Client":
        return cls(*await asyncio.open_connection("127.0.0.1", server.port), token)

    async def call(self, tool: str, arguments: Json) -> Json:
        body = tool_request(tool, arguments)
        head = (
            f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}\r\n"
            "Content-Type: application/json\r\nMCP-Protocol-Version: 2025-11-25\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        self.writer.write(head.encode() + body)
        answer = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        length = int(answer.split(b"content-length:")[1].split()[0])
        reply = await self.reader.readexactly(length)
        if answer.split()[1] != b"200":
            raise RuntimeError(reply)
        return tool_result(reply)

    async def await_model(self) -> None:
        for _ in range(600):
            if (await self.call("health", {}))["model"]["ready"]:
                return
            await asyncio.sleep(0.5)
        raise SystemExit("the model did not load; run `moorline model fetch`")


def percentile(seconds: list[float], share: float) -> float:
    """In milliseconds."""
    return 1000 * sorted(seconds)[int(share * (len(seconds) - 1))]
