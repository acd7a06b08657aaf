"""No acknowledged write is lost when a replica is killed and the primary fails over.

Usage: scripts/with-postgres python3 tests/cluster/failover.py MOORLINE
"""

import json
import sys
import tempfile
import threading
import time
from pathlib import Path

from cluster import Cluster, request, until

WRITERS, MOST_WRITES_EACH, WRITES_PER_PHASE = 4, 5000, 100


def check_both_protocol_eras(port, headers):
    """Each request of one conversation reaches another replica."""
    headers = {**headers, "Accept": "application/json, text/event-stream"}

    def send(method, params, **more):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        status, body = request(port, "/mcp", message, {**headers, **more})
        assert status == 200 and not json.loads(body)["result"].get("isError"), body

    client = {"name": "test", "version": "1"}
    send(
        "initialize",
        {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
    )
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    newest = {
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": "tools/call",
        "Mcp-Name": "list_notes",
    }
    for _ in range(3):
        send(
            "tools/call",
            {"name": "list_notes"},
            **{"MCP-Protocol-Version": "2025-11-25"},
        )
    for _ in range(3):
        send("tools/call", {"name": "list_notes", "_meta": meta}, **newest)


def main(cluster):
    cluster.start_databases()
    replicas = [cluster.start_replica() for _ in range(3)]
    port = cluster.start_nginx([port for port, _ in replicas])

    def all_answer(status):
        living = [it for it, process in replicas if process.poll() is None]
        return all(request(it, "/readyz")[0] == status for it in living)

    until(
        "ready replicas", lambda: all_answer(200) and request(port, "/readyz")[0] == 200
    )
    token = cluster.run("token", "create", "--org", "local", "--role", "member")[
        "token"
    ]
    headers = {"Authorization": f"Bearer {token}"}
    check_both_protocol_eras(port, headers)

    acknowledged, refusals, finished = [], set(), threading.Event()

    def write(writer):
        for number in range(MOST_WRITES_EACH):
            if finished.is_set():
                return
            word = f"w{writer}n{number}"
            entry = {"namespace": "n", "id": word, "text": word}
            status, _ = request(port, "/v1/tools/memory_upsert", entry, headers)
            if status == 200:
                acknowledged.append(word)
            else:
                refusals.add(status)
                time.sleep(0.1)

    def let_them_write():
        goal = len(acknowledged) + WRITES_PER_PHASE
        until("more writes", lambda: len(acknowledged) >= goal)

    writers = [
        threading.Thread(target=write, args=[it], daemon=True) for it in range(WRITERS)
    ]
    for writer in writers:
        writer.start()
    let_them_write()
    replicas[0][1].kill()
    let_them_write()
    cluster.postgres("pg_ctl", "stop", "-D", "primary", "-m", "immediate")
    until("replicas that say so", lambda: all_answer(503))
    cluster.postgres("pg_ctl", "promote", "-w", "-D", "standby")
    until("replicas that recover by themselves", lambda: all_answer(200))
    let_them_write()
    finished.set()
    for writer in writers:
        writer.join()

    assert 503 in refusals and refusals <= {502, 503}, refusals
    for word in acknowledged:
        question = {"namespace": "n", "query": word, "mode": "keyword", "top_k": 1}
        _, body = request(replicas[1][0], "/v1/tools/memory_search", question, headers)
        assert [it["id"] for it in json.loads(body)["matches"]] == [word], (
            f"{word} is lost"
        )
    print(f"{len(acknowledged)} acknowledged writes were all found")
    print("failover: 1 passed, 0 failed")


with tempfile.TemporaryDirectory() as folder:
    cluster = Cluster(str(Path(sys.argv[1]).resolve()), Path(folder))
    try:
        main(cluster)
    finally:
        cluster.stop()
