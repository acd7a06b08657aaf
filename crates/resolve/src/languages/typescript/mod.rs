//! TypeScript and JavaScript: relative paths, `tsconfig` paths, aliases, and the packages of a workspace.

mod aliases;
mod libraries;
mod packages;
mod tsconfig;

use moorline_syntax::{Language, ScopeId};
use serde_json::Value;

pub(crate) use self::aliases::is_bundler_file;
use super::{Dialect, Located, Module, Rules};
use crate::view::View;
use crate::words::Words;
use crate::{FileId, paths};

pub(super) struct TypeScript;

static DIALECT: Dialect = Dialect {
    prelude: ("prelude.d.ts", include_str!("prelude.d.ts")),
    constructors: &["constructor"],
    call_member: "()",
    // The browser, Node and test runners have globals beyond counting.
    undeclared_is_builtin: true,
    script_objects: true,
    looks_up_by_name: true,
    manifests: Words("package.json tsconfig jsconfig"),
    libraries: libraries::CALLS,
    ..Dialect::PLAIN
};

/// Node's modules, and the globals that programs add no members to.
const RUNTIME: Words = Words(
    "assert async_hooks buffer bun child_process cluster crypto dgram dns events fs http http2 https \
     module net os path perf_hooks process querystring readline sqlite stream test timers tls tty url \
     util v8 vm worker_threads zlib Array Buffer Date Intl JSON Math Number Object Promise \
     Reflect String Symbol URL console document localStorage navigator sessionStorage",
);

const EXTENSIONS: [&str; 11] =
    [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".json", ".vue"];

impl Rules for TypeScript {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn is_dependency(&self, view: &View<'_>, from: FileId, path: &str) -> bool {
        let (from, package) = (view.path(from), path.split('.').next().unwrap_or(path));
        RUNTIME.covers(path)
            || is_address(path)
            || packages::is_declared(view, from, path)
            || aliases::is_remote(view, from, package)
    }

    fn locate(&self, view: &View<'_>, from: FileId, _scope: ScopeId, specifier: &str) -> Located {
        let from = view.path(from);
        let specifier = specifier.split('?').next().unwrap_or(specifier);
        let is_relative = matches!(specifier.split('/').next(), Some("." | ".."));
        let found = if is_relative {
            paths::join(paths::folder(from), specifier).and_then(|path| {
                if specifier.ends_with(['/', '.']) {
                    folder_entry(view, &path)
                } else {
                    module_file(view, &path)
                }
            })
        } else {
            tsconfig::locate(view, from, specifier)
                .or_else(|| aliases::locate(view, from, specifier))
                .or_else(|| packages::locate(view, from, specifier))
        };
        match found {
            Some(file) => Located::Module(Module::of_file(file)),
            None if is_relative && !is_asset(specifier) => Located::Missing,
            None => Located::Outside(specifier.strip_prefix("node:").unwrap_or(specifier).into()),
        }
    }

    fn is_standard(&self, path: &str) -> bool {
        matches!(path, "react" | "preact/hooks")
    }

    fn is_universal_method(&self, name: &str) -> bool {
        Words("toString hasOwnProperty valueOf toLocaleString isPrototypeOf bind").has(name)
    }

    fn hands_on(&self, member: &str) -> bool {
        member == "bind"
    }

    fn exports_by_wildcard(&self, _view: &View<'_>, _module: &Module, name: &str) -> bool {
        !matches!(name, "default" | "=")
    }
}

/// Whether a specifier names a registry or a server.
fn is_address(specifier: &str) -> bool {
    ["npm:", "jsr:", "https:", "http:"].iter().any(|scheme| specifier.starts_with(scheme))
}

/// Whether a bundler, and not the language, gives the import its meaning.
fn is_asset(specifier: &str) -> bool {
    let kinds = ["css", "scss", "less", "svg", "png", "jpg", "html", "wasm", "node"];
    specifier.rsplit_once('.').is_some_and(|(_, extension)| kinds.contains(&extension))
}

/// The source file that an import of `path` means: with an extension added or swapped, or a folder's entry.
fn module_file(view: &View<'_>, path: &str) -> Option<FileId> {
    source_file(view, path).or_else(|| folder_entry(view, path))
}

fn source_file(view: &View<'_>, path: &str) -> Option<FileId> {
    let with_extension =
        |stem: &str| EXTENSIONS.iter().find_map(|extension| view.file(&[stem, extension].concat()));
    let exact = Language::of_path(path).and_then(|_| view.file(path));
    // TypeScript imports `./cart.js` to mean `./cart.ts`.
    let compiled = [".d.ts", ".js", ".jsx", ".mjs", ".cjs"]
        .iter()
        .find_map(|extension| path.strip_suffix(extension));
    let source =
        || [".ts", ".tsx"].iter().find_map(|extension| view.file(&[compiled?, extension].concat()));
    source().or(exact).or_else(|| with_extension(compiled.unwrap_or(path)))
}

fn folder_entry(view: &View<'_>, folder: &str) -> Option<FileId> {
    packages::entry(view, folder, ".").or_else(|| source_file(view, &paths::child(folder, "index")))
}

/// A manifest's JSON, which may have comments; null if it is missing or broken.
fn read_json(view: &View<'_>, path: &str) -> std::sync::Arc<Value> {
    view.shared(path, |view| {
        let text = view.file(path).and_then(|file| view.manifest(file));
        let parse = |text| {
            jsonc_parser::parse_to_serde_value::<Value>(
                text,
                &jsonc_parser::ParseOptions::default(),
            )
            .ok()
        };
        text.and_then(parse).unwrap_or_default()
    })
}

/// The entry of `table` that fits `wanted` best, with what its `*` stands for.
fn best_pattern<'t, 'w>(table: &'t Value, wanted: &'w str) -> Option<(&'t Value, &'w str)> {
    let table = table.as_object()?;
    let matches = table.iter().filter_map(|(pattern, target)| {
        let (prefix, suffix) = pattern.split_once('*')?;
        Some((prefix.len(), target, wanted.strip_prefix(prefix)?.strip_suffix(suffix)?))
    });
    let longest = || matches.max_by_key(|found| found.0).map(|(_, target, star)| (target, star));
    table.get(wanted).map(|target| (target, "")).or_else(longest)
}
