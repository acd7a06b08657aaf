"""MCP over a child's standard input and output, adding as little as it can to what is timed."""

import json
import subprocess
from typing import Any

Json = dict[str, Any]


class Connection:
    """A connection to any server, after its handshake."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.process = process
        self.requests, self.replies, self.last_id = process.stdin, process.stdout, 0
        client = {"name": "benchmark", "version": "1"}
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": client,
        }
        self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        self.requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.requests.flush()

    def request(self, method: str, params: Json) -> Json:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.replies:
            reply = json.loads(line)
            if reply.get("id") == self.last_id and "method" not in reply:
                if "error" in reply:
                    raise SystemExit(f"{method} failed: {reply['error']}")
                return dict(reply["result"])
        raise SystemExit("the server ended without answering")
