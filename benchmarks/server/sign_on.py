"""What checking a provider's RS256 token adds to a call, beside one of Moorline's own tokens.

python benchmarks/server/sign_on.py BIN     (needs pyjwt[crypto])
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CALLS = 2000
AUDIENCE = "https://memory.example.com"
KEY = rsa.generate_private_key(65537, 2048)


class Provider(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        issuer = f"http://{self.headers['Host']}"
        key = json.loads(jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key()))
        self.send_response(200)
        self.end_headers()
        both = {"issuer": issuer, "jwks_uri": f"{issuer}/keys", "keys": [key]}
        self.wfile.write(json.dumps(both).encode())

    def log_message(self, *_: object) -> None:
        pass


def call(connection: HTTPConnection, token: str) -> float:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    started = time.perf_counter()
    connection.request("POST", "/v1/tools/memory_namespaces", "{}", headers)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise SystemExit(body.decode())
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    binary = str(Path(sys.argv[1]).resolve())
    provider = HTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    issuer = f"http://127.0.0.1:{provider.server_port}"
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ["PATH"], "HF_HUB_OFFLINE": "1"}

        def run(*words: str) -> bytes:
            return subprocess.check_output(
                [binary, "--json", *words], env=env, cwd=home
            )

        run("org", "create", "acme")
        run("config", "set", "oidc.issuer", issuer)
        run("config", "set", "oidc.public_url", AUDIENCE)
        run("config", "set", "oidc.orgs.acme.members", *(f"sub:{n}" for n in range(50)))
        own = json.loads(run("token", "create", "--org", "acme", "--role", "member"))
        claims = {"iss": issuer, "aud": AUDIENCE, "sub": "49", "exp": time.time() + 600}
        tokens = [own["token"], jwt.encode(claims, KEY, "RS256")]
        log = Path(home, "log")
        serve = [binary, "serve", "--http", "0"]
        with (
            log.open("w") as file,
            subprocess.Popen(serve, env=env, cwd=home, stderr=file) as server,
        ):
            try:
                while "http://" not in log.read_text() and server.poll() is None:
                    time.sleep(0.1)
                connection = HTTPConnection(
                    log.read_text().split("http://")[1].split()[0]
                )
                rounds = [[call(connection, it) for it in tokens] for _ in range(CALLS)]
            finally:
                server.terminate()
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"Own token {ours:.2f} ms, the provider's {theirs:.2f} ms; load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    main()
