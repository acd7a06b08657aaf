"""Moorline and ctxlint, each run on a working tree."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "common"))
from moorline import Moorline

__all__ = ["Finding", "Moorline", "ctxlint_findings", "git", "moorline_findings"]

# The checks of ctxlint that are about dead references. The others are about style and size.
CTXLINT_CHECKS = "paths,commands"


@dataclass(frozen=True)
class Finding:
    path: str
    line: int
    ref: str
    message: str
    statement: str = ""


def git(root: Path, *arguments: str) -> str:
    command = ["git", "-C", str(root), "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def moorline_findings(moorline: Moorline, root: Path, *paths: str) -> list[Finding]:
    done = subprocess.run(
        [str(moorline.binary), "check", "--json", *paths],
        cwd=root,
        env=moorline.environment,
        capture_output=True,
        check=False,
    )
    report = json.loads(done.stdout or "{}")
    if "findings" not in report:
        raise SystemExit(f"moorline failed in {root}: {done.stdout!r} {done.stderr!r}")
    return [
        Finding(it["path"], it["line"], it["ref"], it["message"], it["statement"])
        for it in report["findings"]
    ]


def ctxlint_findings(program: Path, root: Path) -> tuple[list[Finding], set[str]]:
    """What it finds, and the files that it reads: only agents' instructions."""
    command = [str(program), "--format", "json", "--checks", CTXLINT_CHECKS]
    done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    files = json.loads(done.stdout)["files"] if done.stdout.startswith(b"{") else []
    findings = [
        Finding(file["path"], it["line"], it["message"], it["message"])
        for file in files
        for it in file["issues"]
        if it["severity"] != "info"
    ]
    return findings, {file["path"] for file in files}
