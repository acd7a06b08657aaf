"""Makes one series of everyday calls to M3 and to Moorline, and compares the outcomes.

    python benchmarks/peers/m3_calls.py --moorline BIN --m3 PROGRAM

An outcome is what a caller acts on: whether a call worked, and the records and keys that it gave.
Ids, times and scores differ by nature. M3 answers in prose or in JSON inside a string.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import servers
from client import Client

UUID = r"[0-9a-f]{8}-[0-9a-f-]{27}"
RECORD_KEYS = (
    "id content title type importance confidence corroboration_count "
    "contradiction_count helpful_count unhelpful_count pinned valid_to created_at "
    "source change_agent origin_device score"
)
ROW_KEYS = "type title content agent_id importance is_deleted user_id scope pinned"
MEMORIES: list[dict[str, Any]] = [
    {"type": "fact", "title": "Till", "content": "The till rounds to two digits.",
     "importance": 0.8, "user_id": "u1", "metadata": '{"shop": 1}'},
    {"type": "decision", "title": "Deploys", "content": "Deploy only on Tuesdays.",
     "agent_id": "planner", "conversation_id": "c1"},
    {"type": "procedure", "title": "Backups", "content": "Copy the ledger each night.",
     "agent_id": "keeper", "scope": "org"},
    {"type": "fact", "title": "Bench", "content": "A row for a trial.", "variant": "v1"},
]  # fmt: skip
FILTERS: list[dict[str, Any]] = [
    {},
    {"k": 1},
    {"search_mode": "keyword"},
    {"type_filter": "decision"},
    {"agent_filter": "keeper"},
    {"user_id": "u1"},
    {"scope": "org"},
    {"conversation_id": "c1"},
    {"requesting_agent": "keeper"},
    {"variant": "v1"},
    {"include_bench_data": True},
    {"as_of": "2001-01-01T00:00:00Z"},
]


class Caller:
    def __init__(self, client: Client) -> None:
        self.client = client

    def call(self, tool: str, **args: object) -> Any:
        """Its result, or None if it failed."""
        call = {"name": "m3_call", "arguments": {"tool": tool, "args": args}}
        reply = json.loads(
            self.client.request("tools/call", call)["content"][0]["text"]
        )
        result = reply.get("result")
        if isinstance(result, str) and result.startswith(("{", "[")):
            return json.loads(result)
        return None if str(result).startswith("Error") else result

    def works(self, tool: str, **args: object) -> bool:
        return self.call(tool, **args) is not None

    def made(self, tool: str, **args: object) -> str:
        result = self.call(tool, **args)
        if isinstance(result, str):
            return str(re.findall(UUID, result)[-1])
        return str(result.get("task", result)["id"])

    def write(self, row: dict[str, object]) -> str:
        """Called directly, since M3's dispatcher blanks `agent_id`."""
        said = self.client.call("memory_write", row)
        return str(
            json.loads(said)["id"] if said[0] == "{" else re.findall(UUID, said)[0]
        )

    def column(self, key: str, tool: str, **args: object) -> list[Any]:
        return [it[key] for it in self.call(tool, as_records=True, **args)["items"]]

    def row(self, memory: str) -> list[Any]:
        row = self.call("memory_get", id=memory)
        return [*(row[it] for it in ROW_KEYS.split()), json.loads(row["metadata_json"])]


def outcomes(it: Caller) -> Iterator[tuple[str, object]]:
    till, deploys, backups, *_ = map(it.write, MEMORIES)
    query = {"query": "how many digits does the till keep"}
    hit = it.call("memory_search", as_records=True, explain=True, **query)["items"][0]
    yield "a hit's keys", [key for key in RECORD_KEYS.split() if key not in hit]
    yield "the best hit", (hit["title"], hit["type"], hit["importance"])
    for more in FILTERS:
        words = {"query": "digits"} if "search_mode" in more else query
        titles = it.column("title", "memory_search", **words, **more)
        yield f"search with {more}", sorted(titles)
    yield "get", it.row(till)
    yield "get by a prefix", it.row(deploys[:8])
    yield "get an unknown id", it.works("memory_get", id="0" * 8)
    it.call("memory_update", id=till, content="Three digits.", metadata='{"shop": 2}')
    yield "update", it.row(till)
    yield "pin", it.works("memory_pin", id=till) and it.row(till)
    yield "unpin", it.works("memory_unpin", id=till) and it.row(till)
    yield "link", it.works("memory_link", from_id=till, to_id=deploys)
    it.call("memory_link", from_id=deploys, to_id=backups, relationship_type="supports")
    yield "link to nothing", it.works("memory_link", from_id=till, to_id="0" * 36)
    for number, root in enumerate((till, deploys, backups)):
        for depth in (1, 2):
            titles = it.column("title", "memory_graph", memory_id=root, depth=depth)
            yield f"graph {number} to depth {depth}", sorted(titles)
    newer = it.made("memory_supersede", old_id=till, content="Four digits.")
    yield "supersede", [it.row(till), it.row(newer)]
    # M3 orders them only to the second.
    yield "history", sorted(it.column("event", "memory_history", memory_id=till))
    yield "delete", it.works("memory_delete", id=backups) and it.row(backups)
    yield "search afterwards", sorted(it.column("content", "memory_search", **query))
    for more in ({}, {"type_filter": "decision"}, {"agent_filter": "planner"}):
        exported = it.call("memory_export", **more)["items"]
        yield f"export with {more}", sorted(row["content"] for row in exported)
    it.write(
        {"type": "scratchpad", "title": "Draft", "content": "Ask about the kettle."}
    )
    for wanted in (False, True):
        titles = it.column("title", "memory_search", include_scratchpad=wanted, **query)
        yield f"search with include_scratchpad {wanted}", "Draft" in titles
    task = it.made("task_create", title="Count", created_by="planner")
    it.call("task_set_result", task_id=task, result_memory_id=newer)
    yield "a task's result", newer in json.dumps(it.call("task_get", task_id=task))
    yield "delete a task", [it.works("task_delete", task_id=task) for _ in range(2)]
    yield "get it afterwards", it.works("task_get", task_id=task)
    yield "list corpora", it.works("files_corpus_list")
    names = it.column("name", "m3_help_capabilities", query="task_delete")
    yield "help", names[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moorline", type=Path, required=True)
    parser.add_argument("--m3", type=Path, required=True)
    options, results = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        ours, theirs = Path(name, "moorline"), Path(name, "m3")
        binary, model = options.moorline.resolve(), "Xenova/all-MiniLM-L6-v2"
        with servers.m3(options.m3.absolute(), theirs) as server:
            with (theirs / "home/.m3/config/m3_config.toml").open("a") as settings:
                settings.write("[mcp]\nallow_destructive = true\n")
            with server.connect() as client:
                results.append(dict(outcomes(Caller(client))))
        with servers.moorline(binary, ours, model) as server:
            gate = [str(binary), "config", "set", "mcp.allow_destructive", "true"]
            subprocess.run(
                gate, env=server.environment, capture_output=True, check=True
            )
            with server.connect() as client:
                client.call("self_test", {})
                results.append(dict(outcomes(Caller(client))))
    m3, moorline = results
    differing = [step for step in m3 if m3[step] != moorline[step]]
    for step in differing:
        print(f"{step}:\n  M3       {m3[step]}\n  Moorline {moorline[step]}")
    print(f"{len(m3) - len(differing)} of {len(m3)} outcomes are the same.")
    raise SystemExit(bool(differing))


if __name__ == "__main__":
    main()
