"""The projects of projects.toml, fetched from their package registries."""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Project:
    """One entry of projects.toml."""

    name: str
    language: str
    source: str
    package: str
    version: str
    root: str = "."
    keep: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    held_out: bool = False


DJANGO = Project("django", "python", "pypi", "django", "5.2")
"""For timing. It is not in projects.toml, because its edges are not scored."""


def load() -> list[Project]:
    """Every project, in the order of the file."""
    with Path(__file__).with_name("projects.toml").open("rb") as file:
        return [Project(name, **entry) for name, entry in tomllib.load(file).items()]


def output(command: list[str], cwd: Path) -> str:
    """What a command prints; its failure is ours."""
    return subprocess.run(
        command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def fetch(project: Project, work: Path) -> Path:
    """The project's folder under `work`, downloaded if it is not there."""
    folder = work / "projects" / project.name
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        root = FETCHERS[project.source](project, Path(scratch)) / project.root
        staged = Path(scratch) / "staged"
        for part in project.keep or ["."]:
            if (root / part).is_dir():
                shutil.copytree(root / part, staged / part, ignore=links)
            else:
                (staged / part).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(root / part, staged / part)
        staged.rename(folder)
    return folder


def links(folder: str, names: list[str]) -> list[str]:
    """Symbolic links, which tools treat differently and so would not compare."""
    return [name for name in names if Path(folder, name).is_symlink()]


def fetch_dependencies(project: Project, work: Path) -> Path:
    """A folder with the project's Debian dependencies unpacked, for its oracle."""
    folder = work / "dependencies" / project.name
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as name:
        scratch = Path(name)
        packages = project.dependencies
        if packages and project.language == "go":
            packages = go_library_closure(packages, scratch)
        unpack_debian(packages, scratch).rename(folder)
    return folder


def go_library_closure(packages: list[str], scratch: Path) -> list[str]:
    """The packages with every Go library that they depend on."""
    weak = ["recommends", "suggests", "conflicts", "breaks", "replaces", "enhances"]
    command = ["apt-cache", "depends", "--recurse", *(f"--no-{kind}" for kind in weak)]
    lines = output([*command, *packages], scratch).splitlines()
    return [n for n in lines if n.startswith("golang-") and n.endswith("-dev")]


def unpack_debian(packages: list[str], scratch: Path) -> Path:
    """Unpacks binary packages into one folder, without installing them."""
    unpacked = scratch / "unpacked"
    unpacked.mkdir()
    if packages:
        output(["apt-get", "-qq", "download", *packages], scratch)
    for archive in scratch.glob("*.deb"):
        output(["dpkg", "-x", str(archive), str(unpacked)], scratch)
    return unpacked


def unpack_archive(archive: Path) -> Path:
    """The archive's one top folder, or all of it if there are several."""
    unpacked = archive.parent / "unpacked"
    unpacked.mkdir()
    output(["tar", "-xf", str(archive), "-C", str(unpacked)], archive.parent)
    entries = list(unpacked.iterdir())
    return entries[0] if len(entries) == 1 else unpacked


def from_debian(project: Project, scratch: Path) -> Path:
    return unpack_debian([f"{project.package}={project.version}"], scratch)


def from_debian_source(project: Project, scratch: Path) -> Path:
    """Upstream's archive, through a private copy of the system's apt sources."""
    fields = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main"
    query = ["apt-get", "indextargets", "--format", fields, "Label: Debian"]
    sources = sorted(set(output(query, scratch).splitlines()))
    state = scratch.parent / "apt"
    (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text("\n".join(sources) + "\n")
    apt = ["apt-get", "-qq"]
    apt += ["-o", f"Dir::Etc::SourceList={state / 'sources.list'}"]
    apt += ["-o", "Dir::Etc::SourceParts=-", "-o", f"Dir::Cache={state}"]
    apt += ["-o", f"Dir::State::Lists={state / 'lists'}"]
    output([*apt, "update"], scratch)
    wanted = f"{project.package}={project.version}"
    output([*apt, "source", "--download-only", wanted], scratch)
    archives = scratch.glob("*.orig.tar.*")
    return unpack_archive(next(a for a in archives if a.suffix != ".asc"))


def from_pypi(project: Project, scratch: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps"]
    wanted = f"{project.package}=={project.version}"
    output([*pip, "--no-binary", project.package, wanted], scratch)
    return unpack_archive(next(scratch.glob("*.tar.gz")))


def from_npm(project: Project, scratch: Path) -> Path:
    output(["npm", "pack", "--silent", f"{project.package}@{project.version}"], scratch)
    return unpack_archive(next(scratch.glob("*.tgz")))


def from_crate(project: Project, scratch: Path) -> Path:
    (scratch / "lib.rs").touch()
    (scratch / "Cargo.toml").write_text(
        '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n'
        f'[dependencies]\n{project.package} = "={project.version}"\n'
    )
    metadata = output(["cargo", "metadata", "-q", "--format-version=1"], scratch)
    return next(
        Path(package["manifest_path"]).parent
        for package in json.loads(metadata)["packages"]
        if (package["name"], package["version"]) == (project.package, project.version)
    )


def from_repository(project: Project, scratch: Path) -> Path:
    archive = scratch / "repository.tar"
    top = Path(__file__).resolve().parents[2]
    output(["git", "archive", "-o", str(archive), project.version], top)
    return unpack_archive(archive)


FETCHERS: dict[str, Callable[[Project, Path], Path]] = {
    "debian": from_debian,
    "debian-source": from_debian_source,
    "pypi": from_pypi,
    "npm": from_npm,
    "crate": from_crate,
    "repository": from_repository,
}
