"""Search on PostgreSQL as a collection grows, and calls a second with one replica and with two.

Usage: scripts/with-postgres python3 benchmarks/store/postgres.py MOORLINE [SIZE ...]
"""

import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from moorline import Moorline, Session
from sentences import sentences

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
QUERIES, BATCH, CLIENTS, SECONDS = 60, 1000, 8, 8


def median_ms(session: Session, namespace: str) -> float:
    times = []
    for query in islice(sentences(9), QUERIES):
        started = time.perf_counter()
        found = session.call(
            "memory_search", namespace=namespace, query=query, top_k=10
        )
        times.append(1000 * (time.perf_counter() - started))
        if found.get("degraded"):
            raise SystemExit(f"the search was degraded: {found['degraded']}")
    return statistics.median(times)


def search_at(moorline: Moorline, size: int) -> None:
    namespace, text = f"size-{size}", sentences(size)
    with moorline.serve("bench") as session:
        for _ in range(size // BATCH):
            entries = [{"text": it} for it in islice(text, BATCH)]
            session.call("memory_upsert_bulk", namespace=namespace, entries=entries)
    # Returns when the vectors, and a large collection's graph, are complete.
    moorline.run("index", "--project", str(moorline.folder / "projects" / "bench"))
    with moorline.serve("bench") as session:
        session.wait_for_vectors()
        whole = median_ms(session, namespace)
        # An empty namespace leaves the embedding of the query, and the call itself.
        floor = median_ms(session, "empty")
    print(
        f"{size} entries: {whole:.1f} ms a search, of which {floor:.1f} ms with nothing to search"
    )


def client(port: int, token: str, number: int) -> int:
    """Four searches to each write, for a fixed time."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    text, calls, end = sentences(number), 0, time.monotonic() + SECONDS
    while time.monotonic() < end:
        tool, key = (
            ("memory_search", "query") if calls % 5 else ("memory_upsert", "text")
        )
        body = json.dumps({"namespace": f"load-{port}-{number}", key: next(text)})
        connection.request(
            "POST", f"/v1/tools/{tool}", body, {"Authorization": f"Bearer {token}"}
        )
        response = connection.getresponse()
        if (answer := response.read()) and response.status != 200:
            raise SystemExit(f"{tool} failed: {answer!r}")
        calls += 1
    return calls


def throughput(moorline: Moorline, replicas: int) -> None:
    binary, environment = str(moorline.binary), moorline.environment
    create = [binary, "token", "create", "--org", "local", "--role", "member", "--json"]
    token = json.loads(subprocess.check_output(create, env=environment))["token"]
    servers, ports = [], []
    try:
        for number in range(replicas):
            log = moorline.folder / f"replica-{number}.log"
            with log.open("w") as sink:
                serve = [binary, "serve", "--http", "0"]
                servers.append(subprocess.Popen(serve, env=environment, stderr=sink))
            time.sleep(2)
            ports.append(int(log.read_text().split("http://127.0.0.1:")[1].split()[0]))
        with ThreadPoolExecutor(CLIENTS) as pool:
            calls = sum(
                pool.map(
                    lambda n: client(ports[n % replicas], token, n), range(CLIENTS)
                )
            )
    finally:
        for server in servers:
            server.terminate()
            server.wait()
    print(
        f"{replicas} replica(s), {CLIENTS} clients: {calls / SECONDS:.0f} calls a second"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        moorline = Moorline(Path(sys.argv[1]).resolve(), Path(scratch))
        moorline.environment["MOORLINE_STORE_URL"] = os.environ[
            "MOORLINE_TEST_POSTGRES"
        ]
        moorline.run("config", "set", "embedding.model", MODEL)
        moorline.run("model", "fetch")
        throughput(moorline, 1)
        throughput(moorline, 2)
        for size in sys.argv[2:] or ["10000", "100000"]:
            search_at(moorline, int(size))
            print(
                f"  load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores",
                flush=True,
            )


if __name__ == "__main__":
    main()
