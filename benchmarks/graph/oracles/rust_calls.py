"""Prints every call in a Cargo project, with the definition that rust-analyzer finds.

Needs `rust-analyzer` on the path and the standard library's source in RUST_SRC_PATH.
Nothing is compiled: build scripts and procedural macros do not run, and calls that
depend on them, or that the features switch off, are printed as unknown.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlparse

OUTSIDE = "-\t0"
UNKNOWN = "?\t0"
NAME = re.compile(r"(?<!\w)[A-Za-z_]\w*")
ARGUMENTS = re.compile(r"\s*(::\s*<.*>\s*)?\(")
MACRO_ARGUMENTS = re.compile(r"!\s*[(\[{]")
FUNCTION_KEYWORD = re.compile(r"\bfn\s+(r#)?$")

# A file, and a line and column counted from zero.
Place = tuple[Path, int, int]


def command_output(command: list[str], cwd: Path) -> str:
    return subprocess.run(
        command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def describe_project(root: Path) -> Path:
    """Writes Cargo's crate graph as a rust-project.json, which loads without a build."""
    query = ["cargo", "metadata", "-q", "--format-version=1"]
    host = command_output(["rustc", "--print", "host-tuple"], root).strip()
    metadata = json.loads(command_output([*query, "--filter-platform", host], root))
    nodes = {node["id"]: node for node in metadata["resolve"]["nodes"]}
    members = metadata["workspace_members"]
    targets = [
        (package["id"], target, bool({"lib", "rlib"} & set(target["kind"])))
        for package in metadata["packages"]
        for target in package["targets"]
    ]
    targets = [t for t in targets if t[0] in members or (t[2] and t[0] in nodes)]
    libraries = {t[0]: index for index, t in enumerate(targets) if t[2]}
    crates = []
    for package, target, is_library in targets:
        uses = [(use["pkg"], use["name"]) for use in nodes[package]["deps"]]
        if not is_library and package in libraries:
            uses.append((package, targets[libraries[package]][1]["name"]))
        flags = [f'feature="{name}"' for name in nodes[package]["features"]]
        crates.append(
            {
                "root_module": target["src_path"],
                "edition": target["edition"],
                "is_workspace_member": package in members,
                "cfg": flags + (["test"] if package in members else []),
                "deps": [
                    {"crate": libraries[used], "name": name.replace("-", "_")}
                    for used, name in uses
                    if used in libraries
                ],
            }
        )
    description = root / "rust-project.json"
    sysroot = command_output(["rustc", "--print", "sysroot"], root).strip()
    library = os.environ["RUST_SRC_PATH"]
    project = {"sysroot": sysroot, "sysroot_src": library, "crates": crates}
    description.write_text(json.dumps(project))
    return description


def definitions(root: Path) -> dict[Place, Place | None]:
    """Each name that rust-analyzer resolved, with its definition if that was indexed."""
    index = ["rust-analyzer", "-q", "lsif", str(describe_project(root))]
    files: dict[int, Path] = {}
    starts: dict[int, tuple[int, int]] = {}
    file_of: dict[int, int] = {}
    links: dict[str, dict[int, int]] = {"next": {}, "textDocument/definition": {}}
    items: dict[int, int] = {}
    for line in command_output(index, root).split("\n"):
        entry = json.loads(line or "{}")
        label = entry.get("label")
        if label == "document":
            files[entry["id"]] = Path(unquote(urlparse(entry["uri"]).path))
        elif label == "range":
            starts[entry["id"]] = entry["start"]["line"], entry["start"]["character"]
        elif label == "contains":
            file_of.update(dict.fromkeys(entry["inVs"], entry["outV"]))
        elif label == "item":
            items[entry["outV"]] = entry["inVs"][0]
        elif label in links:
            links[label][entry["outV"]] = entry["inV"]

    def place(span: int) -> Place:
        return files[file_of[span]], *starts[span]

    found: dict[Place, Place | None] = {}
    for span, symbol in links["next"].items():
        result = links["textDocument/definition"].get(symbol)
        found[place(span)] = place(items[result]) if result in items else None
    return found


@cache
def lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8", errors="replace").split("\n")


def is_function(definition: Place) -> bool:
    file, line, column = definition
    return bool(FUNCTION_KEYWORD.search(lines(file)[line][:column]))


def callee(name: str, definition: Place | None, root: Path) -> str:
    if definition is None or not definition[0].is_relative_to(root):
        return OUTSIDE
    if is_function(definition):
        return f"{definition[0].relative_to(root).as_posix()}\t{definition[1] + 1}"
    # A closure, a tuple's constructor (or pattern), or a function that a macro wrote.
    return UNKNOWN if name[0].isupper() else OUTSIDE


def print_calls(file: Path, found: dict[Place, Place | None], root: Path) -> None:
    for number, line in enumerate(lines(file)):
        for name in NAME.finditer(line):
            column = len(line[: name.start()].encode("utf-16-le")) // 2
            place = (file, number, column)
            definition = found.get(place)
            if is_function(place):
                continue
            if ARGUMENTS.match(line, name.end()):
                known = place in found
                answer = callee(name[0], definition, root) if known else UNKNOWN
            elif MACRO_ARGUMENTS.match(line, name.end()):
                answer = UNKNOWN
            elif definition and is_function(definition):
                # Whether passing a function is calling it is a matter of taste.
                answer = UNKNOWN
            else:
                continue
            path = file.relative_to(root).as_posix()
            print(f"{path}\t{number + 1}\t{name[0]}\t{answer}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(sys.argv[1], Path(scratch, "project"))).resolve()
        found = definitions(root)
        for file in sorted({place[0] for place in found}):
            if file.is_relative_to(root):
                print_calls(file, found, root)


if __name__ == "__main__":
    main()
