//! What a file is for, by its path.

use std::sync::LazyLock;

use moorline_syntax::{Language, is_test_path};
use moorline_tree::file_name;
use rustc_hash::FxHashSet;

static MANIFESTS: Words = LazyLock::new(|| {
    words(
        "package.json composer.json deno.json Cargo.toml pyproject.toml setup.py \
    setup.cfg Pipfile go.mod Gemfile Podfile build.gradle build.gradle.kts libs.versions.toml \
    pom.xml Directory.Packages.props mix.exs pubspec.yaml Package.swift build.sbt vcpkg.json \
    conanfile.txt environment.yml .pre-commit-config.yaml",
    )
});
static BUILD_ENDINGS: Words =
    LazyLock::new(|| words("gradle kts gemspec csproj props cmake mk ini cfg conf sbt tf nix bzl"));
static DATA_ENDINGS: Words = LazyLock::new(|| {
    words(
        "lock sum map snap svg png jpg jpeg gif ico webp pdf woff woff2 ttf eot \
    otf po pot mo csv tsv zip gz jar bin dat wasm mp3 mp4 api log pyc so dll class",
    )
});
static SIDE_FOLDERS: Words = LazyLock::new(|| {
    words(
        "example examples sample samples demo demos bench benches benchmark \
    benchmarks vendor vendored _vendor third_party third-party thirdparty dist build generated fixtures fixture testdata spec \
    specs e2e mocks __mocks__ docs doc migrations locale locales snapshots",
    )
});

static NOTICES: Words =
    LazyLock::new(|| words("LICENSE AUTHORS CHANGELOG CHANGES HISTORY NEWS README NOTICE COPYING"));

type Words = LazyLock<FxHashSet<&'static str>>;

fn words(list: &'static str) -> FxHashSet<&'static str> {
    list.split(' ').collect()
}

fn ending(path: &str) -> Option<&str> {
    file_name(path).trim_start_matches('.').rsplit_once('.').map(|it| it.1)
}

/// Whether a name that a note gives is looked for in it.
pub fn is_searched(path: &str) -> bool {
    let name = file_name(path);
    let is_generated = name.contains(".min.") || name.contains("-lock.") || name.contains(".lock.");
    !is_generated && !ending(path).is_some_and(|it| DATA_ENDINGS.contains(it)) && !is_prose(path)
}

/// Documentation, which repeats names without being what they name.
pub(super) fn is_prose(path: &str) -> bool {
    let name = file_name(path);
    match ending(path) {
        Some("txt") => !is_manifest(path) && name != "CMakeLists.txt",
        Some(ending) => matches!(ending, "md" | "mdc" | "mdx" | "rst" | "adoc" | "rdoc"),
        None => NOTICES.contains(&*name.to_ascii_uppercase()),
    }
}

/// Whether it lists dependencies.
pub fn is_manifest(path: &str) -> bool {
    let is_requirements =
        path.contains("requirements") && matches!(ending(path), Some("txt" | "in"));
    is_requirements
        || MANIFESTS.contains(file_name(path))
        || matches!(ending(path), Some("gemspec" | "csproj"))
}

/// Whether it sets up the build, the tools or the deployment.
pub fn is_tooling(path: &str) -> bool {
    let name = file_name(path);
    is_manifest(path)
        || Language::of_path(path).is_some_and(Language::is_config)
        || name.starts_with('.')
        || name.contains(".config.")
        || ending(path).is_none_or(|it| BUILD_ENDINGS.contains(it))
        || name == "CMakeLists.txt"
}

/// Whether it is a test, an example or someone else's code, which a note seldom means.
pub fn is_aside(path: &str) -> bool {
    let is_side_folder = |folder: &str| {
        let last_word = folder.rsplit(['-', '_']).next().unwrap_or(folder);
        SIDE_FOLDERS.contains(folder)
            || matches!(last_word, "samples" | "examples" | "tests")
            || folder.ends_with("Test")
    };
    // A workflow may well be called `test.yml`.
    (is_test_path(path) && !path.starts_with(".github/"))
        || is_types(path)
        || path.rsplit('/').skip(1).any(is_side_folder)
}

/// Whether it only gives the types of code that is elsewhere.
pub(super) fn is_types(path: &str) -> bool {
    [".d.ts", ".d.cts", ".d.mts"].iter().any(|it| path.ends_with(it)) || ending(path) == Some("pyi")
}

pub(super) fn depth(path: &str) -> usize {
    path.matches('/').count()
}
