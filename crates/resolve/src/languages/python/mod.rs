//! Python: relative imports, packages, `src/` layouts and several roots.

mod libraries;

use moorline_syntax::{Expr, Language, ScopeId};

use super::{Dialect, Located, Module, Rules};
use crate::view::View;
use crate::words::Words;
use crate::{FileId, paths};

pub(super) struct Python;

static DIALECT: Dialect = Dialect {
    prelude: ("prelude.pyi", include_str!("prelude.pyi")),
    string_type: "str",
    constructors: &["__init__", "__new__"],
    call_member: "__call__",
    builtins: Words(
        "len isinstance int bool float range print open hasattr setattr type repr any all sum bytes abs aiter \
        anext ascii bin breakpoint bytearray callable chr classmethod compile complex delattr dir divmod eval exec exit \
        format globals hash help hex id input issubclass locals memoryview object oct ord pow property quit round slice \
        staticmethod super vars __import__ __name__ __file__ __doc__ NotImplemented Ellipsis BaseException Exception \
        ExceptionGroup BaseExceptionGroup GeneratorExit KeyboardInterrupt StopIteration StopAsyncIteration SystemExit",
    ),
    looks_up_by_name: true,
    libraries: libraries::CALLS,
    ..Dialect::PLAIN
};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// Standard modules whose names a project's files often share. Only a root above the importer shadows them.
const COMMON_STANDARD: Words = Words(
    "abc array ast asyncio base64 calendar cmd code collections copy csv dataclasses datetime \
    decimal email enum functools html http inspect io json locale logging math numbers operator os parser pathlib \
    platform profile queue random re secrets select signal site socket ssl statistics string sys test time token \
    trace types typing unittest uuid warnings xml",
);

impl Rules for Python {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    /// `sys.path` can make any file a module, so none may be named like a part of the path.
    fn is_dependency(&self, view: &View<'_>, _from: FileId, path: &str) -> bool {
        struct Packages(Vec<String>);
        let packages = view.shared("", |view| {
            let folders =
                view.files_named("__init__.py").iter().map(|&it| paths::folder(view.path(it)));
            Packages(folders.map(|folder| paths::file_name(folder).to_owned()).collect())
        });
        let top = path.split('.').next().unwrap_or(path);
        let is_file = |part: &str| !view.files_named(&format!("{part}.py")).is_empty();
        COMMON_STANDARD.has(top)
            || !(packages.0.iter().any(|name| name == top) || path.split('.').any(is_file))
    }

    fn locate(&self, view: &View<'_>, from: FileId, _scope: ScopeId, specifier: &str) -> Located {
        let dotted = specifier.trim_start_matches('.');
        let mut names = dotted.split('.').filter(|name| !name.is_empty());
        let start = match specifier.len() - dotted.len() {
            0 => match names.next().and_then(|top| top_level(view, from, top)) {
                None => return Located::Outside(specifier.into()),
                found => found,
            },
            dots => {
                paths::ancestors(view.path(from)).nth(dots - 1).map(|folder| package(view, folder))
            }
        };
        let found = names.fold(start, |parent, name| child(view, &parent?, name));
        found.map_or(Located::Missing, Located::Module)
    }

    fn submodule(
        &self,
        view: &View<'_>,
        _from: FileId,
        parent: &Module,
        name: &str,
    ) -> Option<Located> {
        child(view, parent, name).map(Located::Module)
    }

    fn global(&self, _view: &View<'_>, _from: FileId, name: &str) -> Option<Located> {
        (name.ends_with("Error") || name.ends_with("Warning"))
            .then(|| Located::Outside(name.into()))
    }

    fn is_standard(&self, path: &str) -> bool {
        matches!(
            path,
            "django.db.models" | "sqlalchemy.orm" | "sqlalchemy.ext.asyncio" | "sqlmodel"
        )
    }

    fn is_universal_method(&self, name: &str) -> bool {
        name.starts_with("__") && name.ends_with("__")
    }

    /// As Celery's `task.delay(..)` does.
    fn hands_on(&self, member: &str) -> bool {
        !member.starts_with("__")
    }

    fn exports_by_wildcard(&self, view: &View<'_>, module: &Module, name: &str) -> bool {
        let Some(&file) = module.files.first() else { return false };
        let Some(record) = view.record_by_name(file) else { return false };
        view.note_name(file, "__all__");
        match record.bindings_of(ScopeId::FILE, "__all__") {
            [only] if let Expr::Tuple(listed) = record[only.value] => record[listed]
                .iter()
                .any(|&item| !matches!(record[item], Expr::Text(text) if &record[text] != name)),
            _ => !name.starts_with('_'),
        }
    }

    fn fixture_files(&self, view: &View<'_>, from: FileId) -> Vec<FileId> {
        paths::ancestors(view.path(from))
            .filter_map(|folder| view.file(&paths::child(folder, "conftest.py")))
            .collect()
    }
}

/// The folders of a package are joined by this in [`Module::path`]; a namespace package may have several.
const FOLDERS: char = '\n';

fn source_file(view: &View<'_>, stem: &str) -> Option<FileId> {
    view.file(&format!("{stem}.py")).or_else(|| view.file(&format!("{stem}.pyi")))
}

fn init_file(view: &View<'_>, folder: &str) -> Option<FileId> {
    source_file(view, &paths::child(folder, "__init__"))
}

fn package(view: &View<'_>, folder: &str) -> Module {
    Module {
        files: init_file(view, folder).into_iter().collect(),
        scope: None,
        path: format!("{folder}{FOLDERS}").into(),
    }
}

/// The module `name` in the first of `folders` that has it, or else the namespace of all its folders.
fn find<'f>(view: &View<'_>, folders: impl Iterator<Item = &'f str>, name: &str) -> Option<Module> {
    let mut namespace = String::new();
    for folder in folders {
        let path = paths::child(folder, name);
        if init_file(view, &path).is_some() {
            return Some(package(view, &path));
        } else if let Some(file) = source_file(view, &path) {
            return Some(Module::of_file(file));
        } else if view.has_folder(&path) {
            namespace.push_str(&path);
            namespace.push(FOLDERS);
        }
    }
    (!namespace.is_empty()).then(|| Module { path: namespace.into(), ..Module::default() })
}

fn child(view: &View<'_>, parent: &Module, name: &str) -> Option<Module> {
    find(view, parent.path.split_terminator(FOLDERS), name)
}

/// Where `import name` leads from a file. The roots above the file come first, then any other in the project.
fn top_level(view: &View<'_>, from: FileId, name: &str) -> Option<Module> {
    let path = view.path(from);
    let is_standard = COMMON_STANDARD.has(name);
    // `redis.py` that imports `redis` means the installed package.
    let is_another = |module: &Module| module.files != [from] || !module.path.is_empty();
    let mut roots = Vec::new();
    for folder in paths::ancestors(path).filter(|folder| !is_in_package(view, folder)) {
        roots.push(folder.to_owned());
        roots.extend(
            ["src", "lib"]
                .map(|source| paths::child(folder, source))
                .into_iter()
                .filter(|it| view.has_folder(it)),
        );
    }
    let near = find(view, roots.iter().map(String::as_str), name)
        .filter(|module| !module.files.is_empty());
    if is_standard || near.is_some() {
        return near.filter(is_another);
    }
    let mut others = view.shared(name, |view| OtherRoots(other_roots(view, name))).0.clone();
    others.sort_by_key(|root| std::cmp::Reverse(paths::nearness(path, &paths::child(root, name))));
    roots.extend(others);
    let found = find(view, roots.iter().map(String::as_str), name);
    // A folder of data or of another language does not hide an installed package.
    let has_code = |module: &Module| {
        let mut files =
            module.path.split_terminator(FOLDERS).flat_map(|folder| view.files_under(folder));
        !module.files.is_empty() || files.any(|file| view.is_in(file, Language::Python))
    };
    // A folder of scripts is on the path even if it has an `__init__.py`; that of an installed package is not.
    let among_scripts = || {
        find(view, paths::ancestors(path), name).filter(|it| is_another(it) && !has_manifest(view))
    };
    found.or_else(among_scripts).filter(has_code)
}

fn is_in_package(view: &View<'_>, folder: &str) -> bool {
    !folder.is_empty() && init_file(view, folder).is_some() && paths::file_name(folder) != "src"
}

fn has_manifest(view: &View<'_>) -> bool {
    MANIFESTS.iter().any(|name| !view.files_named(name).is_empty())
}

struct OtherRoots(Vec<String>);

/// The roots elsewhere in the project that may hold `name`: those of other
/// distributions, and any folder outside a package that has a package of that name.
fn other_roots(view: &View<'_>, name: &str) -> Vec<String> {
    let projects = MANIFESTS
        .iter()
        .flat_map(|name| view.files_named(name))
        .map(|&file| paths::folder(view.path(file)));
    let mut roots: Vec<_> =
        projects.flat_map(|folder| [folder.to_owned(), paths::child(folder, "src")]).collect();
    let inits = view.files_named("__init__.py").iter().map(|&file| paths::folder(view.path(file)));
    let holders = inits.filter(|package| paths::file_name(package) == name).map(paths::folder);
    roots.extend(holders.filter(|root| !is_within_package(view, root)).map(str::to_owned));
    roots
}

/// Whether `folder` or one above it is a package.
fn is_within_package(view: &View<'_>, folder: &str) -> bool {
    std::iter::once(folder)
        .chain(paths::ancestors(folder))
        .any(|folder| is_in_package(view, folder))
}
