#!/bin/sh
# Installs Moorline from a release's archive, on Linux or macOS.
#   sh install.sh [RELEASE]
# RELEASE is the URL or folder of the release's files. The binary goes to MOORLINE_INSTALL_DIR,
# by default ~/.local/bin. scripts/package-release fills in the next two lines.
version='@VERSION@'
release='@RELEASE@'
set -eu

fail() {
    echo "error: $1" >&2
    exit 1
}

fetch() {
    case $release in
    *://*) curl --fail --silent --show-error --location --output "$1" "$release/$1" ;;
    *) cp "$release/$1" . ;;
    esac || fail "$release has no $1"
}

main() {
    release=${1:-$release}
    case $release in
    *://*) ;;
    *) release=$(cd "${release:-$(dirname "$0")}" && pwd) ;;
    esac
    case "$(uname -s) $(uname -m)" in
    "Linux x86_64") target=x86_64-unknown-linux-gnu ;;
    "Linux aarch64") target=aarch64-unknown-linux-gnu ;;
    "Darwin arm64") target=aarch64-apple-darwin ;;
    *) fail "there is no archive for $(uname -sm); build Moorline with cargo" ;;
    esac
    name="moorline-$version-$target"
    folder=${MOORLINE_INSTALL_DIR:-$HOME/.local/bin}
    mkdir -p "$folder"
    folder=$(cd "$folder" && pwd)

    # Beside its place, so that a rename replaces a binary that is running.
    scratch=$(mktemp -d "$folder/.moorline.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    fetch "$name.tar.gz"
    fetch "$name.tar.gz.sha256"
    sum=sha256sum
    command -v sha256sum >/dev/null || sum="shasum -a 256"
    $sum -c "$name.tar.gz.sha256" >/dev/null 2>&1 || fail "$name.tar.gz does not match its SHA-256"
    tar -xzf "$name.tar.gz"
    "$name/moorline" --version >/dev/null || fail "the binary does not run on this system"
    mv -f "$name/moorline" "$folder/moorline"

    echo "Installed $folder/moorline. Next, in a repository: moorline setup"
    case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "$folder is not on your PATH yet." ;;
    esac
}

main "$@"
