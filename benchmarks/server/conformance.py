"""Runs the official MCP conformance suite against a scratch server. Needs Node 22.

The suite cannot send a token, so a relay on loopback adds one and changes nothing else
but `Connection`.
"""

import argparse
import asyncio
import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from team_server import Server, serve

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
# The others need the suite's fixture tools, or a capability that Moorline does not declare.
SCENARIOS = {
    "2025-11-25": [
        "server-initialize",
        "ping",
        "tools-list",
        "resources-list",
        "prompts-list",
        "dns-rebinding-protection",
    ],
    "2026-07-28": [
        "server-stateless",
        "http-header-validation",
        "caching",
        "tools-list",
        "resources-list",
        "prompts-list",
        "dns-rebinding-protection",
    ],
}
NOT_APPLICABLE = {
    # These call fixture tools.
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}


async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(ConnectionError):
        while chunk := await source.read(1 << 16):
            sink.write(chunk)
    sink.close()


async def check(server: Server, revision: str, token: str, results: Path) -> None:
    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(
            asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError
        ):
            head = (await reader.readuntil(b"\r\n\r\n")).split(b"\r\n")[:-2]
            head = [
                line for line in head if not line.lower().startswith(b"connection:")
            ]
            head += [f"Authorization: Bearer {token}".encode(), b"Connection: close"]
            answers, requests = await asyncio.open_connection("127.0.0.1", server.port)
            requests.write(b"\r\n".join(head) + b"\r\n\r\n")
            await asyncio.gather(copy(reader, requests), copy(answers, writer))

    listener = await asyncio.start_server(relay, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/mcp"
    options = ["--url", url, "--requirements", revision, "--output-dir", str(results)]
    suite = await asyncio.create_subprocess_exec(
        "npx", "--yes", SUITE, "server", *options, stdout=asyncio.subprocess.DEVNULL
    )
    await suite.wait()
    listener.close()


def report(results: Path, scenarios: list[str]) -> bool:
    passed = True
    for scenario in scenarios:
        (file,) = results.glob(f"server-{scenario}-2*/checks.json")
        checks = json.loads(file.read_text())
        failures = [check for check in checks if check["status"] == "FAILURE"]
        faults = [check for check in failures if check["id"] not in NOT_APPLICABLE]
        successes = sum(check["status"] == "SUCCESS" for check in checks)
        excused = len(failures) - len(faults)
        print(
            f"  {scenario}: {successes} pass, {len(faults)} fail, {excused} do not apply"
        )
        for check in faults:
            print(f"    {check['id']}: {check.get('errorMessage')}")
        passed = passed and successes > 0 and not faults
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moorline", type=Path)
    passed = True
    with serve(parser.parse_args().moorline.resolve()) as server:
        token = server.organisation("suite")
        for revision, scenarios in SCENARIOS.items():
            with tempfile.TemporaryDirectory() as results:
                asyncio.run(check(server, revision, token, Path(results)))
                print(revision)
                passed = report(Path(results), scenarios) and passed
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
