"""How to run each coding agent in a scratch home, against the scripted model."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from scripted_model import Call, Json, Move, Script


@dataclass
class Agent:
    """One client. `modules` is the `node_modules` that holds it."""

    modules: Path
    home: Path
    script: Script

    name = ""
    # The step that `moorline setup` must name, if one is left to the user.
    step = ""

    def configure(self) -> None:
        """Points the client at the model, with telemetry and updates off."""

    def take_step(self, folder: Path) -> None:
        """Does what `setup` leaves to the user."""

    def plugin_commands(self, checkout: Path) -> list[list[str]]:
        """What validates and installs Moorline's plugin, if the client has one."""
        return []

    def command(self, prompt: str, resumes: bool) -> list[str]:
        raise NotImplementedError

    def read(self, file: Path) -> Call:
        raise NotImplementedError

    def edit(self, file: Path, old: str, new: str) -> Call:
        raise NotImplementedError

    def shell(self, command: str) -> Call:
        raise NotImplementedError

    def moorline(self, tool: str, arguments: Json) -> Call:
        raise NotImplementedError

    def variables(self) -> dict[str, str]:
        return {}

    def environment(self) -> dict[str, str]:
        programs = [str(self.home / "bin"), *os.get_exec_path()]
        return {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(programs),
            "HF_HUB_OFFLINE": "1",
            # A client that dropped this would use a second store.
            "XDG_DATA_HOME": str(self.home / "data"),
            **self.variables(),
        }

    def run(
        self, folder: Path, prompt: str, moves: list[Move], resumes: bool = False
    ) -> list[str]:
        """Has the model make `moves`, and gives the request before each as JSON."""
        self.script.moves, before = list(moves), len(self.script.requests)
        done = subprocess.run(
            self.command(prompt, resumes),
            cwd=folder,
            env=self.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        if done.returncode != 0:
            raise SystemExit(f"{self.name} failed:\n{done.stdout}\n{done.stderr}")
        return [json.dumps(it) for it in self.script.requests[before:]]

    def write(self, path: str, text: str) -> None:
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)


class ClaudeCode(Agent):
    name = "claude-code"

    def variables(self) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": self.script.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def program(self) -> str:
        return str(self.modules / "@anthropic-ai/claude-code-linux-x64/claude")

    def plugin_commands(self, checkout: Path) -> list[list[str]]:
        plugin = [self.program(), "plugin"]
        folder = checkout / "packaging/plugins/claude-code"
        return [
            [*plugin, "validate", "--strict", str(checkout)],
            [*plugin, "validate", "--strict", str(folder)],
            [*plugin, "marketplace", "add", str(checkout)],
            [*plugin, "install", "moorline@moorline"],
        ]

    def command(self, prompt: str, resumes: bool) -> list[str]:
        allowed = ["--permission-mode", "acceptEdits", "--allowedTools"]
        allowed += ["mcp__moorline__remember_note,Bash,EnterWorktree"]
        return [self.program(), "-p", prompt, *allowed, *["--continue"] * resumes]

    def read(self, file: Path) -> Call:
        return Call("Read", {"file_path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        change = {"old_string": old, "new_string": new}
        return Call("Edit", {"file_path": str(file), **change})

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def moorline(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__moorline__{tool}", arguments)


class Codex(Agent):
    name = "codex"
    step = "/hooks"

    def program(self) -> str:
        return str(next(self.modules.glob("@openai/codex-linux-x64/*/*/bin/codex")))

    def configure(self) -> None:
        self.write(
            ".codex/config.toml",
            f"""model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
analytics.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{self.script.url}/v1"
wire_api = "responses"
""",
        )

    def take_step(self, folder: Path) -> None:
        """Trusts the hooks, by the setting that Codex's `/hooks` page writes."""
        client = {"clientInfo": {"name": "test", "version": "1"}}
        asked = [
            {"id": 1, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(folder)]}},
        ]
        with subprocess.Popen(
            [self.program(), "app-server"],
            env=self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            assert server.stdin and server.stdout
            print(*map(json.dumps, asked), sep="\n", file=server.stdin, flush=True)
            answers = map(json.loads, server.stdout)
            listed = next(it for it in answers if it.get("id") == 2)
            server.terminate()
        with (self.home / ".codex/config.toml").open("a") as config:
            for hook in listed["result"]["data"][0]["hooks"]:
                config.write(f"\n[hooks.state.{json.dumps(hook['key'])}]\n")
                config.write(f"trusted_hash = {json.dumps(hook['currentHash'])}\n")

    def plugin_commands(self, checkout: Path) -> list[list[str]]:
        plugin = [self.program(), "plugin"]
        return [
            [self.program(), "features", "enable", "plugins"],
            [*plugin, "marketplace", "add", str(checkout)],
            [*plugin, "add", "moorline@moorline"],
        ]

    def command(self, prompt: str, resumes: bool) -> list[str]:
        return [self.program(), "exec", *["resume", "--last"] * resumes, prompt]

    def read(self, file: Path) -> Call:
        return self.shell(f"sed -n '1,200p' {file.name}")

    def edit(self, file: Path, old: str, new: str) -> Call:
        change = f"*** Update File: {file}\n@@\n-{old}\n+{new}"
        return Call("apply_patch", f"*** Begin Patch\n{change}\n*** End Patch\n")

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def moorline(self, tool: str, arguments: Json) -> Call:
        return Call(tool, arguments, namespace="mcp__moorline")


class Gemini(Agent):
    name = "gemini"

    def configure(self) -> None:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"allowed": ["mcp_moorline_remember_note", "run_shell_command"]},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {
                "enableAutoUpdate": False,
                "enableAutoUpdateNotification": False,
            },
        }
        self.write(".gemini/settings.json", json.dumps(settings, indent=2))

    def variables(self) -> dict[str, str]:
        return {
            "GOOGLE_GEMINI_BASE_URL": self.script.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def program(self) -> list[str]:
        return ["node", str(self.modules / "@google/gemini-cli/bundle/gemini.js")]

    def plugin_commands(self, checkout: Path) -> list[list[str]]:
        folder = str(checkout / "packaging/plugins/gemini")
        return [
            [*self.program(), "extensions", "validate", folder],
            [*self.program(), "extensions", "install", "--consent", folder],
        ]

    def command(self, prompt: str, resumes: bool) -> list[str]:
        allowed = ["--approval-mode", "auto_edit"]
        resume = ["--resume", "latest"] * resumes
        model = ["-m", "gemini-2.5-pro"]
        return [*self.program(), *model, *allowed, *resume, "-p", prompt]

    def read(self, file: Path) -> Call:
        return Call("read_file", {"file_path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return Call("replace", {"file_path": str(file), **change})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def moorline(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp_moorline_{tool}", arguments)


class OpenCode(Agent):
    name = "opencode"

    def configure(self) -> None:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.script.url}/v1", "apiKey": "dummy"},
            "models": {"model": {}},
        }
        settings = {
            "model": "scripted/model",
            "provider": {"scripted": provider},
            "autoupdate": False,
            "share": "disabled",
        }
        self.write(".config/opencode/opencode.json", json.dumps(settings, indent=2))

    def variables(self) -> dict[str, str]:
        return {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",
        }

    def command(self, prompt: str, resumes: bool) -> list[str]:
        program = self.modules / "opencode-linux-x64/bin/opencode"
        return [str(program), "run", *["--continue"] * resumes, prompt]

    def read(self, file: Path) -> Call:
        return Call("read", {"filePath": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("edit", {"filePath": str(file), "oldString": old, "newString": new})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def moorline(self, tool: str, arguments: Json) -> Call:
        return Call(f"moorline_{tool}", arguments)


AGENTS = [ClaudeCode, Codex, Gemini, OpenCode]
