"""How each memory server is set up and called. Each has a home and a project of its own."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from client import Client, connect
from huggingface_hub import constants
from minilm import REVISION, model_file
from notes import Note

HITS = 5


@dataclass
class Server:
    """One that has Turbo Quant Memory's tools, as Moorline does."""

    folder: Path
    command: list[str]
    environment: dict[str, str]
    helpers: list[int] = field(default_factory=list)
    """Other processes whose time and memory are part of its cost."""

    def connect(self) -> AbstractContextManager[Client]:
        return connect(self.command, self.environment, self.folder)

    def write(self, client: Client, note: Note) -> None:
        client.call(
            "remember_note",
            {"title": note.title, "content": note.content, "kind": "lesson"},
        )

    def search(self, client: Client, query: str) -> str:
        return client.call("semantic_search", {"query": query, "limit": HITS})


class M3Server(Server):
    def write(self, client: Client, note: Note) -> None:
        client.call(
            "memory_write",
            {"title": note.title, "content": note.content, "type": "note"},
        )

    def search(self, client: Client, query: str) -> str:
        return client.call("memory_search", {"query": query, "k": HITS})


def isolate(folder: Path) -> dict[str, str]:
    """Makes the folders, and gives an environment that leads to nothing else."""
    for name in ["home", "project", "tmp"]:
        (folder / name).mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", str(folder / "project")], check=True)
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "HF_HUB_OFFLINE": "1",
    }


@contextmanager
def moorline(program: Path, folder: Path, model: str) -> Iterator[Server]:
    own = {
        "MOORLINE_HOME": str(folder / "home"),
        "HF_HUB_CACHE": constants.HF_HUB_CACHE,
    }
    environment = isolate(folder) | own
    online = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("MOORLINE_")
    } | own
    for arguments in [["config", "set", "embedding.model", model], ["model", "fetch"]]:
        subprocess.run(
            [program, *arguments],
            env=online,
            cwd=folder / "project",
            stdout=subprocess.DEVNULL,
            check=True,
        )
    yield Server(folder, [str(program), "serve"], environment)


@contextmanager
def turbo_quant_memory(program: Path, folder: Path) -> Iterator[Server]:
    environment = isolate(folder) | {
        "TQMEMORY_HOME": str(folder / "home/store"),
        "TQMEMORY_EMBEDDING_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
        "FASTEMBED_CACHE_PATH": str(folder / "models"),
    }
    # It runs MiniLM at full precision, which is laid where it would download it to.
    cache = folder / "models/models--Qdrant--all-MiniLM-L6-v2-onnx"
    snapshot = cache / "snapshots" / REVISION
    snapshot.mkdir(parents=True)
    (cache / "refs").mkdir()
    (cache / "refs/main").write_text(REVISION)
    for name in [
        "onnx/model.onnx",
        "config.json",
        "tokenizer.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
    ]:
        shutil.copyfile(model_file(name), snapshot / Path(name).name)
    yield Server(folder, [str(program), "serve"], environment)


# Every address that it knows is pointed at the embedding server, or it would probe other ports.
M3_SETTINGS = """
[embed]
url = "{url}/v1"
fallback_url = "{url}"
model = "minilm-embed"
dim = 384
[llm]
url = "{url}/v1"
endpoints = ["{url}/v1"]
lmstudio_url = "{url}"
lmstudio_base = "{url}/v1"
lmstudio_failover = false
[promote]
llm_url = "{url}/v1/chat/completions"
[updates]
check = false
[install]
auto_install = false
[gpu]
probe_disabled = true
"""


@contextmanager
def m3(program: Path, folder: Path) -> Iterator[Server]:
    environment = isolate(folder)
    command = [sys.executable, str(Path(__file__).with_name("minilm.py"))]
    with (
        (folder / "embedder.log").open("wb") as log,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, text=True
        ) as embedder,
    ):
        try:
            url = embedder.stdout.readline().strip() if embedder.stdout else ""
            if not url:
                raise SystemExit(f"the embedding server did not start; see {log.name}")
            settings = folder / "home/.m3/config/m3_config.toml"
            settings.parent.mkdir(parents=True)
            settings.write_text(M3_SETTINGS.format(url=url))
            yield M3Server(folder, [str(program)], environment, [embedder.pid])
        finally:
            embedder.kill()
