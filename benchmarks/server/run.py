"""Loads a scratch server on loopback, and times what HTTP and a link add to a call.

It reads /proc, and so needs Linux.
"""

import argparse
import asyncio
import json
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from team_server import (
    Client,
    Json,
    Server,
    cpu_seconds,
    percentile,
    resident_megabytes,
    serve,
    tool_request,
    tool_result,
)

VOCABULARY = """refund invoice cache retry queue schema deploy timeout index payment session
webhook migration ledger replica checkout currency tenant backup quota export"""
SEARCHES_PER_WRITE = 4
ROUNDS = 500


def sentence(dice: random.Random, length: int) -> str:
    return " ".join(dice.choices(VOCABULARY.split(), k=length))


def note(dice: random.Random, title: str) -> Json:
    return {"title": title, "content": sentence(dice, 20), "kind": "fact"}


async def load(server: Server, organisations: int, clients: int, seconds: int) -> None:
    names = [f"team{number}" for number in range(organisations)]
    tokens = {name: server.organisation(name) for name in names}
    await (await Client.connect(server, tokens[names[0]])).await_model()
    times: dict[str, list[float]] = {"semantic_search": [], "remember_note": []}
    written: Counter[str] = Counter()
    errors: list[str] = []
    started, cpu = time.monotonic(), cpu_seconds(server.pid)

    async def work(number: int) -> None:
        org, dice = names[number % organisations], random.Random(number)
        client = await Client.connect(server, tokens[org])
        step = number
        while time.monotonic() < started + seconds:
            step += 1
            tool, arguments = "semantic_search", {"query": sentence(dice, 5)}
            if step % (SEARCHES_PER_WRITE + 1) == 0:
                tool, arguments = "remember_note", note(dice, f"{org} {number} {step}")
            before = time.perf_counter()
            try:
                result = await client.call(tool, arguments)
            except RuntimeError as error:
                errors.append(str(error))
                continue
            times[tool].append(time.perf_counter() - before)
            written[org] += tool == "remember_note"
            titles = [item["title"] for item in result.get("items", [])]
            errors.extend(f"{org} saw {it}" for it in titles if it.split()[0] != org)

    async def watch_memory() -> list[int]:
        samples = []
        for _ in range(6):
            await asyncio.sleep(seconds / 6)
            samples.append(resident_megabytes(server.pid))
        return samples

    memory = asyncio.create_task(watch_memory())
    await asyncio.gather(*(work(number) for number in range(clients)))
    elapsed, cpu = time.monotonic() - started, cpu_seconds(server.pid) - cpu
    lost = 0
    for org, token in tokens.items():
        info = await (await Client.connect(server, token)).call("server_info", {})
        lost += abs(written[org] - info["storage_stats"]["project_notes"])
    calls = sum(map(len, times.values()))
    print(
        f"{calls} calls, {calls / elapsed:.0f} a second, {1000 * cpu / calls:.1f} ms CPU each"
    )
    for tool, samples in times.items():
        print(
            f"{tool}: p50 {percentile(samples, 0.5):.0f} ms, p99 {percentile(samples, 0.99):.0f} ms"
        )
    print(f"errors {len(errors)}, notes written {written.total()}, lost {lost}")
    print(f"resident MB, each sixth of the run: {await memory}")
    if errors or lost:
        raise SystemExit(f"failed: {errors[:3]}")


async def compare(
    what: str, pids: list[int], *calls: Callable[[], Awaitable[Json]]
) -> None:
    """Takes turns, so that both calls meet the same load."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, samples in zip(calls, times):
            before = time.perf_counter()
            await call()
            samples.append(time.perf_counter() - before)
    base, other = (percentile(samples, 0.5) for samples in times)
    cpu = []
    for call in calls:
        before = cpu_seconds(*pids)
        for _ in range(ROUNDS):
            await call()
        cpu.append(1000 * (cpu_seconds(*pids) - before) / ROUNDS)
    print(
        f"{what} adds {cpu[1] - cpu[0]:.2f} ms of CPU ({cpu[0]:.2f} and {cpu[1]:.2f})"
    )
    print(f"{what} adds {other - base:.2f} ms (medians {base:.2f} and {other:.2f})")


async def overheads(provider: Server, partner: Server) -> None:
    owner = await Client.connect(provider, provider.organisation("owner"))
    reader = await Client.connect(partner, partner.organisation("reader"))
    await owner.await_model()
    dice = random.Random(0)
    for number in range(200):
        await owner.call("remember_note", note(dice, f"note {number}"))
    entry = {"namespace": "faq", "id": "one"}
    await owner.call("memory_upsert", {**entry, "text": sentence(dice, 20)})

    pipe = asyncio.subprocess.PIPE
    stdio = await asyncio.create_subprocess_exec(
        *(provider.binary, "serve", "--org", "owner"),
        env=provider.environment,
        cwd=provider.home,
        stdin=pipe,
        stdout=pipe,
    )

    async def exchange(line: bytes) -> bytes:
        assert stdio.stdin and stdio.stdout
        stdio.stdin.write(line + b"\n")
        return await stdio.stdout.readline()

    async def over_stdio() -> Json:
        return tool_result(await exchange(tool_request("memory_get", entry)))

    client = {"name": "benchmark", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    await exchange(
        json.dumps(
            {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}
        ).encode()
    )
    await compare(
        "HTTP with its token check",
        [provider.pid, stdio.pid],
        over_stdio,
        lambda: owner.call("memory_get", entry),
    )
    stdio.terminate()
    await stdio.wait()

    terms = ["--domain", "default", "--url", provider.url]
    link = provider.command("link", "invite", "--org", "owner", *terms)
    partner.command("link", "redeem", "--org", "reader", link["invite"])
    provider.command("link", "accept", "--org", "owner", link["link_id"])
    question = sentence(dice, 8)
    await compare(
        "A link between two servers",
        [provider.pid, partner.pid],
        lambda: owner.call("search_memory", {"query": question, "domain": "default"}),
        lambda: reader.call(
            "search_partner_memory", {"sentence": question, "link_id": link["link_id"]}
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moorline", type=Path, help="a release build")
    parser.add_argument("--organisations", type=int, default=8)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=60, help="0 skips the load")
    options = parser.parse_args()
    binary = options.moorline.resolve()
    print(f"load average before: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with serve(binary) as provider, serve(binary) as partner:
        asyncio.run(overheads(provider, partner))
    if options.seconds:
        with serve(binary) as server:
            asyncio.run(
                load(server, options.organisations, options.clients, options.seconds)
            )


if __name__ == "__main__":
    main()
