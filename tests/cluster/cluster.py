"""A primary with a synchronous standby, replicas of Moorline, and nginx, all on loopback."""

import http.client
import json
import os
import pwd
import socket
import subprocess
import time

GIVEN_PORTS = set()


def free_port():
    """Never the same one twice, although its first taker may not be listening yet."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        if port not in GIVEN_PORTS:
            GIVEN_PORTS.add(port)
            return port


def until(what, happened, seconds=90):
    give_up = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < give_up, f"never happened: {what}"
        time.sleep(0.1)


def request(port, path, body=None, headers=None):
    """The status and body of one request; status 0 if the connection failed."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(
            method, path, text, {"Content-Type": "application/json", **(headers or {})}
        )
        response = connection.getresponse()
        return response.status, response.read()
    except (OSError, http.client.HTTPException):
        return 0, b""
    finally:
        connection.close()


class Cluster:
    def __init__(self, binary, folder):
        self.binary, self.folder, self.processes = binary, folder, []
        self.ports = {"primary": free_port(), "standby": free_port()}
        self.owner = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self.owner = {"user": nobody.pw_uid, "group": nobody.pw_gid}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        hosts = ",".join(f"127.0.0.1:{port}" for port in self.ports.values())
        trust = f"sslmode=verify-full&sslrootcert={folder}/server.crt"
        self.url = f"postgres://moorline@{hosts}/postgres?{trust}"

    def postgres(self, *command, check=True):
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, check=False, **self.owner
        )
        assert done.returncode == 0 or not check, done
        return done.stdout.decode().strip()

    def sql(self, server, statement):
        place = (
            f"host=127.0.0.1 port={self.ports[server]} user=moorline dbname=postgres"
        )
        return self.postgres("psql", place, "-Atc", statement)

    def start_database(self, name, standbys):
        settings = {
            "port": self.ports[name],
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "''",
            "synchronous_standby_names": standbys,
            "ssl": "on",
            "ssl_cert_file": self.folder / "server.crt",
            "ssl_key_file": self.folder / "server.key",
        }
        options = " ".join(f"-c {key}={value}" for key, value in settings.items())
        self.postgres(
            "pg_ctl", "start", "-w", "-D", name, "-l", f"{name}.log", "-o", options
        )

    def start_databases(self):
        certificate = "req -x509 -newkey rsa:2048 -nodes -days 1 -keyout server.key -out server.crt"
        names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        self.postgres("openssl", *certificate.split(), *names.split())
        self.postgres(
            "initdb",
            "-D",
            "primary",
            "-U",
            "moorline",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "-N",
        )
        self.start_database("primary", "'*'")
        source = f"host=127.0.0.1 port={self.ports['primary']} user=moorline"
        self.postgres(
            "pg_basebackup", "-d", source, "-D", "standby", "-R", "-N", "-c", "fast"
        )
        self.start_database("standby", "''")
        state = "SELECT sync_state FROM pg_stat_replication"
        until("a synchronous standby", lambda: self.sql("primary", state) == "sync")

    def environment(self, name):
        home = str(self.folder / name)
        own = {"MOORLINE_HOME": home, "HF_HOME": home, "HF_HUB_OFFLINE": "1"}
        return {**os.environ, **own, "MOORLINE_STORE_URL": self.url}

    def run(self, *words):
        command = [self.binary, *words, "--json"]
        return json.loads(
            subprocess.check_output(command, env=self.environment("operator"))
        )

    def start_replica(self):
        port = free_port()
        command = [self.binary, "serve", "--http", str(port)]
        environment = self.environment(f"replica-{port}")
        self.processes.append(
            subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        )
        return port, self.processes[-1]

    def start_nginx(self, replica_ports):
        port = free_port()
        servers = " ".join(
            f"server 127.0.0.1:{it} fail_timeout=1s;" for it in replica_ports
        )
        # Run as root, nginx looks for a group that not every system has.
        user = "user root;" if self.owner else ""
        kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        scratch = " ".join(f"{kind}_temp_path {self.folder}/{kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(f"""
            {user} daemon off; master_process off; pid {self.folder}/nginx.pid; events {{}}
            http {{
                access_log off; {scratch}
                upstream moorline {{ {servers} }}
                server {{
                    listen 127.0.0.1:{port};
                    location / {{ proxy_pass http://moorline; proxy_set_header Host $http_host; }}
                }}
            }}""")
        command = [
            "nginx",
            "-e",
            self.folder / "nginx.log",
            "-c",
            self.folder / "nginx.conf",
        ]
        self.processes.append(subprocess.Popen(command))
        return port

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()
        for name in self.ports:
            self.postgres("pg_ctl", "stop", "-D", name, "-m", "immediate", check=False)
