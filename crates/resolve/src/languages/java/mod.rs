//! Java: a class is found by its file's name and declared package, so source roots need no configuration.

mod conversions;
mod libraries;

use moorline_syntax::{Language, ScopeId, SymbolKind, is_test_path};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Dialect, Fit, Located, Module, Rules};
use crate::view::View;
use crate::words::Words;
use crate::{FileId, SymbolRef, paths};

pub(super) struct Java;

static DIALECT: Dialect = Dialect {
    prelude: ("Prelude.java", include_str!("Prelude.java")),
    constructors: &["<init>"],
    implicit_this: true,
    overloads: true,
    undeclared_is_builtin: true,
    builtins: Words("System Thread Runtime"),
    libraries: libraries::CALLS,
    ..Dialect::PLAIN
};

/// The file of the public class `package.name`. Modules may each have one: the nearest is meant.
fn class_file(view: &View<'_>, from: FileId, package: &str, name: &str) -> Option<FileId> {
    let files = view.files_named(&format!("{name}.java")).iter().copied();
    let in_package =
        files.filter(|&file| view.record(file).is_some_and(|record| record.package == package));
    view.nearest(from, in_package)
}

/// The classes of a folder that are in a file of another name, as those that are not public may be.
struct Lodgers(FxHashMap<SmolStr, FileId>);

fn lodger(view: &View<'_>, folder: &str, name: &str) -> Option<FileId> {
    let lodgers = view.shared(folder, |view| {
        let mut lodgers = FxHashMap::default();
        for &file in view.files_in(folder).iter().filter(|&&file| view.is_in(file, Language::Java))
        {
            let Some(record) = view.record(file) else { continue };
            let classes =
                record.bindings_in(ScopeId::FILE).iter().filter(|binding| binding.symbol.is_some());
            lodgers.extend(classes.map(|class| (record[class.name].into(), file)));
        }
        Lodgers(lodgers)
    });
    lodgers.0.get(name).copied()
}

/// The classes that can be beans, by the simple name of each direct supertype.
struct Implementors(FxHashMap<SmolStr, Vec<(SmolStr, SymbolRef)>>);

impl Implementors {
    fn of_project(view: &View<'_>) -> Self {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for file in view
            .files_under("")
            .filter(|&file| view.is_in(file, Language::Java) && !is_test_path(view.path(file)))
        {
            let Some(record) = view.record(file) else { continue };
            for (symbol, class) in
                record.symbols().filter(|(_, class)| !class.name.starts_with('<'))
            {
                for name in record[class.supertypes]
                    .iter()
                    .filter_map(|&supertype| record.last_name(supertype))
                {
                    index
                        .entry(name.into())
                        .or_default()
                        .push((class.name.clone(), SymbolRef { file, symbol }));
                }
            }
        }
        Self(index)
    }
}

/// The classes whose static members are most used without an import.
const JAVA_LANG: Words =
    Words("Boolean Character Class Double Float Integer Long Math Runtime String System Thread");

impl Rules for Java {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    /// A class of the project's own organisation may be written in another language of the JVM.
    fn is_dependency(&self, view: &View<'_>, from: FileId, path: &str) -> bool {
        let own = view.record(from).map_or("", |record| &record.package);
        let is_kin = own.split('.').take(2).zip(path.split('.')).all(|(own, part)| own == part);
        if path.starts_with(char::is_uppercase) { JAVA_LANG.covers(path) } else { !is_kin }
    }

    /// Whether a package is the project's shows only when a class is asked of it.
    fn locate(&self, _view: &View<'_>, _from: FileId, _scope: ScopeId, package: &str) -> Located {
        if self.is_standard(package) {
            return Located::Outside(package.into());
        }
        Located::Module(Module { path: package.into(), ..Module::default() })
    }

    fn member_files(
        &self,
        view: &View<'_>,
        from: FileId,
        package: &Module,
        name: &str,
    ) -> Vec<FileId> {
        class_file(view, from, &package.path, name).into_iter().collect()
    }

    fn submodule(
        &self,
        _view: &View<'_>,
        _from: FileId,
        package: &Module,
        name: &str,
    ) -> Option<Located> {
        Some(Located::Outside(format!("{}.{name}", package.path).into()))
    }

    fn siblings(&self, view: &View<'_>, from: FileId, name: &str) -> Vec<FileId> {
        let Some(record) = view.record(from).filter(|_| !name.starts_with(char::is_lowercase))
        else {
            return Vec::new();
        };
        let file = class_file(view, from, &record.package, name);
        file.or_else(|| lodger(view, paths::folder(view.path(from)), name)).into_iter().collect()
    }

    /// Of several wildcard imports that may hold a name, the library whose clients are named like it.
    fn global(&self, view: &View<'_>, from: FileId, name: &str) -> Option<Located> {
        let client = libraries::CLIENTS.iter().find(|(clients, _)| Words(clients).has(name));
        let record = view.record(from)?;
        let mut packages = record.imports.iter().map(|import| &record[import.module]);
        let package = client.and_then(|(_, hint)| packages.find(|package| package.contains(hint)));
        Some(Located::Outside(
            package.map_or_else(|| name.into(), |package| format!("{package}.{name}").into()),
        ))
    }

    fn is_standard(&self, path: &str) -> bool {
        let is_repository =
            path.starts_with("org.springframework.data.") && path.ends_with(".repository");
        (path.starts_with("java.") || is_repository) && !path.contains(char::is_uppercase)
    }

    fn is_universal_method(&self, name: &str) -> bool {
        Words("toString equals hashCode getClass clone wait notify notifyAll").has(name)
    }

    fn providers(&self, view: &View<'_>, _from: FileId, name: &str) -> Vec<SymbolRef> {
        let implementors = view.shared("", Implementors::of_project);
        let (mut found, mut names) = (Vec::new(), vec![name]);
        while let Some(name) = names.pop() {
            for (name, class) in implementors.0.get(name).into_iter().flatten() {
                if !found.contains(class) {
                    found.push(*class);
                    names.push(name);
                }
            }
        }
        found.retain(|class| {
            let class = view.record(class.file).map(|record| &record[class.symbol]);
            class.is_some_and(|class| class.kind == SymbolKind::Class && !class.is_abstract)
        });
        let is_component = |class: &SymbolRef| {
            view.record(class.file).is_some_and(|record| {
                record[class.symbol]
                    .members
                    .is_some_and(|members| !record.bindings_of(members, "<component>").is_empty())
            })
        };
        // With none marked, a factory method or XML makes the bean, and any of them may be it.
        if found.iter().any(is_component) {
            found.retain(is_component);
        }
        found
    }

    fn conversion(&self, argument: &str, parameter: &str) -> Fit {
        conversions::conversion(argument, parameter)
    }
}
