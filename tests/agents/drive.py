"""Drives real coding agents through a task, and checks what Moorline puts before the model.

    python tests/agents/drive.py BINARY NODE_MODULES [CLIENT...]

Each runs in a scratch home with a cleared environment, against a scripted model on
loopback, after nothing but `moorline setup` and the step that it names. All of it
runs in a network namespace with nothing but loopback, since clients also call home.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agents import AGENTS, Agent, ClaudeCode, Codex, OpenCode
from scripted_model import Call, Json, scripted_model

CART = """class Cart:
    def total(self, items):
        return round(sum(items), 2)
"""
CHECK = "test -f seeded || { echo 'LedgerError: the rates table is empty'; exit 3; }\n"
NOTE = "`Cart.total` rounds to 2 digits, as the till does."
CORRECTION = "No, use four digits: the ledger rejects fewer."


def rounding(digits: int) -> str:
    return f"        return round(sum(items), {digits})"


class Shop:
    """A repository with a note, and one client that has been set up."""

    def __init__(self, binary: Path, agent: Agent, folder: Path) -> None:
        self.binary, self.agent, self.root = binary, agent, folder
        self.cart = folder / "cart.py"
        folder.mkdir()
        self.cart.write_text(CART)
        (folder / "check.sh").write_text(CHECK)
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for words in ("init -q", "add .", "commit -q -m Start"):
            self.run("git", *identity, *words.split())
        agent.configure()
        self.moorline("remember", NOTE)

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self.agent.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done
        return done

    def moorline(self, *arguments: str) -> Json:
        return dict(json.loads(self.run(str(self.binary), "--json", *arguments).stdout))

    def set_up(self) -> None:
        setup = ["setup", "--yes", "--capture", "--client", self.agent.name]
        assert self.agent.step in self.run(str(self.binary), *setup).stderr
        self.agent.take_step(self.root)

    def diagnosis(self) -> str:
        """What `doctor` says of this client."""
        checks = self.moorline("doctor")["checks"]
        title = self.agent.name.replace("-", " ")
        return str(next(it["detail"] for it in checks if title in it["name"].lower()))


def arrives(text: str, requests: list[str], at: int) -> None:
    """Asserts that request `at` is the first to hold a text."""
    first = next((n for n, it in enumerate(requests) if text in it), None)
    assert first == at, f"{text!r} came in request {first}, not {at}"


def start_read_edit_and_save(shop: Shop) -> None:
    agent = shop.agent
    bare = agent.run(shop.root, "Make totals more precise", ["Nothing."])[0]
    shop.set_up()
    assert "never run" in shop.diagnosis()
    lesson = {"title": "Till", "content": "The till is replaced.", "kind": "fact"}
    requests = agent.run(
        shop.root,
        "Make totals more precise",
        [
            agent.read(shop.cart),
            agent.edit(shop.cart, rounding(2), rounding(3)),
            agent.moorline("remember_note", lesson),
            agent.moorline("semantic_search", {"query": "till"}),
            "Three digits now.",
        ],
    )
    arrives("memory of this project", requests, 0)
    arrives("(fresh) on cart.py::Cart.total", requests, 1)
    arrives("This edit changed cart.py::Cart.total", requests, 2)
    arrives("result_count", requests, 4)
    assert shop.diagnosis().startswith("starts ")
    assert "The till is replaced" in json.dumps(shop.moorline("recent"))
    print(
        f"  adds about {(len(requests[0]) - len(bare)) // 4} tokens to the first request"
    )


def learn_from_a_session(shop: Shop) -> None:
    agent, check = shop.agent, shop.agent.shell("sh check.sh")
    edit = agent.edit(shop.cart, rounding(3), rounding(5))
    agent.run(shop.root, "Round less", [agent.read(shop.cart), edit, "Five digits."])
    edit = agent.edit(shop.cart, rounding(5), rounding(4))
    moves = [edit, check, agent.shell("touch seeded"), check]
    requests = agent.run(shop.root, CORRECTION, [*moves, "Four.", "No."], resumes=True)
    # `opencode run` is gone before a plugin can prompt it again.
    if not isinstance(agent, OpenCode):
        arrives("Moorline asks once: the user corrected you", requests, 5)
        assert len(requests) == 6
    episode = shop.moorline("episodes", "list")["episodes"][0]
    assert episode["client"] == agent.name and "Round less" in episode["asked"], episode
    assert episode["closing"] == "Four.", episode

    (shop.root / "seeded").unlink()
    requests = agent.run(shop.root, "Look", [agent.read(shop.cart), check, "Seen."])
    # Gemini CLI does not wait for its last hook, so the briefing may take it for a crash.
    assert "the ledger rejects fewer" in requests[1]
    arrives("touch seeded", requests, 2)
    assert len(requests) == 3


def notice_an_edit_by_a_command(shop: Shop) -> None:
    shop.moorline("remember", "`Cart.total` sums `items` and then calls `round`.")
    (shop.root / "tidy.sh").write_text("printf 'class Cart:\\n    pass\\n' > cart.py\n")
    time.sleep(0.1)
    requests = shop.agent.run(shop.root, "Tidy", [shop.agent.shell("sh tidy.sh"), "."])
    arrives("Stale note", requests, 1)
    shop.cart.write_text(CART)


def follow_into_a_worktree(shop: Shop) -> None:
    agent, tree = shop.agent, shop.root / ".claude/worktrees/side"
    note = {"title": "Side", "content": "`Cart.total` keeps 7 digits.", "kind": "fact"}
    agent.run(
        shop.root,
        "Work aside",
        [
            Call("EnterWorktree", {"name": "side"}),
            agent.read(tree / "cart.py"),
            agent.edit(tree / "cart.py", rounding(2), rounding(7)),
            agent.moorline("remember_note", note),
            "Done.",
        ],
    )
    for folder, is_stale in ((tree, False), (shop.root, True)):
        stale = shop.moorline("--project", str(folder), "stale")["items"]
        assert any(it["title"] == "Side" for it in stale) == is_stale, stale


def work_through_the_plugin(shop: Shop) -> None:
    """Installs from a copy of the plugins, in place of `moorline setup`."""
    agent, copy = shop.agent, shop.root.parent / "plugins"
    for folder in (".agents", ".claude-plugin", "packaging"):
        shutil.copytree(Path(__file__).parents[2] / folder, copy / folder)
    (agent.home / "bin").mkdir()
    (agent.home / "bin/moorline").symlink_to(shop.binary)
    for command in agent.plugin_commands(copy):
        shop.run(*command)
    edit = agent.edit(shop.cart, rounding(2), rounding(3))
    requests = agent.run(shop.root, "Round less", [agent.read(shop.cart), edit, "."])
    arrives("semantic_search finds", requests, 0)
    # Codex's plugin has the server alone.
    if not isinstance(agent, Codex):
        arrives("memory of this project", requests, 0)
        arrives("This edit changed cart.py::Cart.total", requests, 2)


@contextmanager
def new_shop(kind: type[Agent], binary: Path, modules: Path) -> Iterator[Shop]:
    with tempfile.TemporaryDirectory() as name, scripted_model() as script:
        scratch = Path(name).resolve()
        (scratch / "home").mkdir()
        yield Shop(binary, kind(modules, scratch / "home", script), scratch / "shop")


def leave_the_network() -> None:
    if "WITHOUT_NETWORK" not in os.environ:
        command = ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv]
        os.execvpe("unshare", command, {**os.environ, "WITHOUT_NETWORK": "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def main() -> None:
    leave_the_network()
    binary, modules = (Path(it).resolve() for it in sys.argv[1:3])
    for kind in (it for it in AGENTS if it.name in sys.argv[3:] or not sys.argv[3:]):
        print(kind.name, flush=True)
        with new_shop(kind, binary, modules) as shop:
            start_read_edit_and_save(shop)
            learn_from_a_session(shop)
            notice_an_edit_by_a_command(shop)
            if kind is ClaudeCode:
                follow_into_a_worktree(shop)
        if kind is not OpenCode:
            with new_shop(kind, binary, modules) as shop:
                work_through_the_plugin(shop)


if __name__ == "__main__":
    main()
