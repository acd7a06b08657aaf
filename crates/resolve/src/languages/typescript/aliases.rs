//! The aliases of bundlers and runtimes: Vite, webpack, Babel, Deno, Svelte, Nuxt and their kin.
//!
//! Their configuration is a program, which is not run. An alias leads to the strings of its value, joined:
//! `path.resolve(__dirname, "src", "lib")` to `src/lib`. It counts only where a file is really there.

use moorline_syntax::Token;

use super::module_file;
use crate::view::View;
use crate::words::Words;
use crate::{FileId, paths};

/// The tools whose `NAME.config.*` may hold aliases.
const TOOLS: Words = Words(
    "astro babel craco electron metro next nuxt quasar rollup rsbuild rspack svelte vite vitest vue",
);
const OTHER_FILES: Words =
    Words(".babelrc .babelrc.js .babelrc.json deno.json deno.jsonc import_map.json");
/// Folders that hold the configuration of the project above them.
const CONFIG_FOLDERS: Words = Words("build config configs scripts webpack");

/// What a tool gives without being asked: its name, an alias, and the folders that this may mean.
const BUILT_IN: [(&str, &str, &[&str]); 8] = [
    ("svelte.", "$lib", &["src/lib"]),
    ("vite.", "$lib", &["src/lib"]),
    ("vue.", "@", &["src"]),
    ("nuxt.", "~", &["app", ".", "src"]),
    ("nuxt.", "@", &["app", ".", "src"]),
    ("nuxt.", "~~", &["."]),
    ("nuxt.", "@@", &["."]),
    ("nuxt.", "#shared", &["shared"]),
];

struct Alias {
    /// The folder in which it holds.
    scope: String,
    /// Empty for a folder in which any specifier is sought.
    name: String,
    /// As written, and the folder that it is written from.
    target: String,
    base: String,
}

/// Whether the file of this name may declare aliases.
pub(crate) fn is_bundler_file(name: &str) -> bool {
    let (tool, rest) = name.split_once('.').unwrap_or_default();
    let is_script = || Words("js cjs mjs ts cts mts").has(rest.rsplit('.').next().unwrap_or(rest));
    (rest.contains("config.") && TOOLS.has(tool) || tool.starts_with("webpack")) && is_script()
        || name.starts_with(['.', 'd', 'i']) && OTHER_FILES.has(name)
}

/// The aliases that hold in `from` and fit `specifier`, the nearest and longest first, each with the rest.
fn fitting<T>(
    view: &View<'_>,
    from: &str,
    specifier: &str,
    mut each: impl FnMut(&Alias, &str) -> Option<T>,
) -> Option<T> {
    let all = view.shared("", |view| {
        let mut all: Vec<_> = view.bundler_files().flat_map(|file| read(view, file)).collect();
        all.sort_by_key(|alias| std::cmp::Reverse((alias.scope.len(), alias.name.len())));
        all
    });
    let mut holding = all.iter().filter(|alias| paths::ancestors(from).any(|it| it == alias.scope));
    holding.find_map(|alias| {
        let rest = specifier.strip_prefix(&alias.name)?;
        (alias.name.is_empty() || rest.is_empty() || rest.starts_with('/'))
            .then(|| each(alias, rest))?
    })
}

pub(super) fn locate(view: &View<'_>, from: &str, specifier: &str) -> Option<FileId> {
    fitting(view, from, specifier, |alias, rest| {
        let within =
            |base| module_file(view, &paths::join(base, &format!("{}/{rest}", alias.target))?);
        within(&alias.base).or_else(|| within(&alias.scope))
    })
}

/// Whether an import map leads `specifier` to a registry.
pub(super) fn is_remote(view: &View<'_>, from: &str, specifier: &str) -> bool {
    let is_remote = |alias: &Alias, _: &str| super::is_address(&alias.target).then_some(());
    fitting(view, from, specifier, is_remote).is_some()
}

fn read(view: &View<'_>, file: FileId) -> Vec<Alias> {
    let (path, text) = (view.path(file), view.manifest(file).unwrap_or_default());
    let (name, base) = (paths::file_name(path), paths::folder(path));
    let is_json = text.trim_start().starts_with('{');
    let source = if is_json { format!("x = {text}") } else { text.to_owned() };
    let tokens = moorline_syntax::tokens("config.ts", &source).unwrap_or_default();
    let mut found = Vec::new();
    for (at, pair) in tokens.windows(2).enumerate() {
        let value = || values(&tokens[at + 2..]).next().unwrap_or_default();
        match (&*pair[0].text, &*pair[1].text) {
            ("alias" | "aliases" | "imports", ":" | "=") => found.extend(table(value(), &tokens)),
            ("root" | "modules", ":") if is_opening(value(), "[") => {
                found.extend(items(value()).map(|item| (String::new(), path_of(item, &tokens))));
            }
            _ => {}
        }
    }
    for (_, alias, folders) in BUILT_IN.iter().filter(|(tool, ..)| name.starts_with(tool)) {
        found.extend(folders.iter().map(|folder| ((*alias).to_owned(), (*folder).to_owned())));
    }
    let scope = if CONFIG_FOLDERS.has(paths::file_name(base)) { paths::folder(base) } else { base };
    let alias = |(name, target): (String, String)| Alias {
        name: name.trim_end_matches(['*', '$']).trim_end_matches('/').to_owned(),
        target: target.trim_end_matches("$1").trim_end_matches('*').to_owned(),
        scope: scope.to_owned(),
        base: base.to_owned(),
    };
    found.into_iter().filter(|(_, target)| !target.is_empty()).map(alias).collect()
}

/// The names and targets of `{ name: target }`, or of `[{ find: name, replacement: target }]`.
fn table(value: &[Token<'_>], file: &[Token<'_>]) -> Vec<(String, String)> {
    if is_opening(value, "({") {
        let entry = |item: &[Token<'_>]| {
            Some((unquoted(&item.first()?.text).to_owned(), path_of(item.get(2..)?, file)))
        };
        return items(value).filter_map(entry).collect();
    }
    let entry = |object: &[Token<'_>]| {
        let field = |name| {
            items(object).find(|it| it.first().is_some_and(|key| key.text == name))?.get(2..)
        };
        let name = match field("find")? {
            [slash, pattern, ..] if slash.text == "/" => {
                pattern.text.split('(').next()?.replace(['^', '\\'], "")
            }
            other => unquoted(&other.first()?.text).to_owned(),
        };
        Some((name, path_of(field("replacement")?, file)))
    };
    items(value).filter_map(entry).collect()
}

/// The strings of an expression, and those of the constants that it names, as one path.
fn path_of(value: &[Token<'_>], file: &[Token<'_>]) -> String {
    let strings = |tokens: &[Token<'_>]| -> Vec<String> {
        let is_string = |it: &&Token<'_>| {
            it.text.starts_with('"') || it.text.len() > 1 && it.text.starts_with('/')
        };
        tokens.iter().filter(is_string).map(|it| unquoted(&it.text).to_owned()).collect()
    };
    let parts = value.iter().flat_map(|token| {
        let is_declared = |it: &[Token<'_>]| it[0].text == "const" && it[1].text == token.text;
        let declared =
            file.windows(2).position(is_declared).and_then(|at| values(&file[at + 2..]).next());
        strings(declared.unwrap_or(std::slice::from_ref(token)))
    });
    parts.collect::<Vec<_>>().join("/")
}

fn unquoted(token: &str) -> &str {
    token.trim_matches('"')
}

fn is_opening(value: &[Token<'_>], bracket: &str) -> bool {
    value.first().is_some_and(|token| token.text == bracket)
}

/// What stands between the commas of a list or an object.
fn items<'t, 'a>(value: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    values(value.get(1..).unwrap_or_default())
}

/// The values that follow, up to the end of the brackets or the statement around them.
fn values<'t, 'a>(mut tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    const STATEMENTS: Words = Words("const let var function export module");
    std::iter::from_fn(move || {
        let mut depth = 0_usize;
        let end = tokens.iter().position(|token| {
            match &*token.text {
                "(" | "[" | "{" | "({" | "${" => depth += 1,
                ")" | "]" | "}" if depth > 0 => depth -= 1,
                ")" | "]" | "}" => return true,
                word => return depth == 0 && (word == "," || STATEMENTS.has(word)),
            }
            false
        });
        let (value, rest) = tokens.split_at(end.unwrap_or(tokens.len()));
        tokens = if is_opening(rest, ",") { &rest[1..] } else { &[] };
        (!value.is_empty()).then_some(value)
    })
}
