//! One module a language: where its imports lead, and the few ways in which its names behave differently.
//!
//! Each has a prelude: declarations of the built-in types through which project types flow (lists, maps,
//! promises), written in the language itself and read by its ordinary extractor.

mod go;
mod java;
mod python;
mod rust;
mod typescript;

use moorline_syntax::{Language, ScopeId};
use smol_str::SmolStr;

pub(crate) use self::typescript::is_bundler_file;
use crate::libraries::LibraryCall;
use crate::view::View;
use crate::words::Words;
use crate::{FileId, paths};

/// A module or package of the project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Module {
    /// The files whose exports are its members. A bare namespace has none.
    pub(crate) files: Vec<FileId>,
    /// For a module written inside its one file, its scope.
    pub(crate) scope: Option<ScopeId>,
    /// Whatever the language needs to find its submodules: a folder, a dotted name.
    pub(crate) path: SmolStr,
}

impl Module {
    pub(crate) fn of_file(file: FileId) -> Self {
        Self { files: vec![file], ..Self::default() }
    }
}

/// Where an import leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Located {
    Module(Module),
    /// To the standard library or a dependency, known by this dotted name.
    Outside(SmolStr),
    /// To a project file that is not there.
    Missing,
}

/// The facts about a language that need no code.
#[allow(clippy::struct_excessive_bools, reason = "independent facts about a language")]
pub(crate) struct Dialect {
    /// A file name in the language, and the prelude's text.
    pub(crate) prelude: (&'static str, &'static str),
    /// The prelude's type of string literals.
    pub(crate) string_type: &'static str,
    /// The names under which a class binds its constructors, in order of preference.
    pub(crate) constructors: &'static [&'static str],
    /// The member that runs when an instance is called, or "".
    pub(crate) call_member: &'static str,
    /// The method whose result is searched for members that a type lacks, or "".
    pub(crate) deref_member: &'static str,
    /// A bare name inside a method may mean a member, inherited ones too.
    pub(crate) implicit_this: bool,
    /// Methods of one name and different parameters are different methods, also across supertypes.
    pub(crate) overloads: bool,
    /// Code in a module written inside a file sees the names around that module.
    pub(crate) nested_modules_see_out: bool,
    /// A name declared nowhere is a built-in: the language's compiler would have refused anything else.
    pub(crate) undeclared_is_builtin: bool,
    /// Members may be added to a type from outside its declaration.
    pub(crate) extensions: bool,
    /// Those extensions implement traits, also for foreign types and for all types at once.
    pub(crate) traits: bool,
    /// A name may be declared once for each platform or feature, of which a build has one.
    pub(crate) build_variants: bool,
    /// A type implements an interface just by having its methods.
    pub(crate) structural_interfaces: bool,
    /// Modules and functions are objects, with `default`, `call` and `apply`.
    pub(crate) script_objects: bool,
    /// The rules never list what another file declares, so an edit disturbs only those who asked
    /// for a name that it changed.
    pub(crate) looks_up_by_name: bool,
    /// Built-in names that the prelude does not declare.
    pub(crate) builtins: Words,
    /// The files that say where imports lead, by their names or the start of those.
    pub(crate) manifests: Words,
    /// Calls into libraries that read the environment or configuration, publish or subscribe.
    pub(crate) libraries: &'static [LibraryCall],
}

impl Dialect {
    /// A language states only where it differs from this.
    const PLAIN: Self = Self {
        prelude: ("", ""),
        string_type: "String",
        constructors: &[],
        call_member: "",
        deref_member: "",
        implicit_this: false,
        overloads: false,
        nested_modules_see_out: true,
        undeclared_is_builtin: false,
        extensions: false,
        traits: false,
        build_variants: false,
        structural_interfaces: false,
        script_objects: false,
        looks_up_by_name: false,
        builtins: Words(""),
        manifests: Words(""),
        libraries: &[],
    };
}

/// A language's rules. Ask the project only through the [`View`], which notes what the answer depends on.
pub(crate) trait Rules: Sync {
    fn dialect(&self) -> &'static Dialect;

    /// What `specifier` means when written in `scope` of the file `from`.
    fn locate(&self, view: &View<'_>, from: FileId, scope: ScopeId, specifier: &str) -> Located;

    /// Files that are not among a module's own, but whose top-level `name` is a member of it.
    fn member_files(
        &self,
        _view: &View<'_>,
        _from: FileId,
        _module: &Module,
        _name: &str,
    ) -> Vec<FileId> {
        Vec::new()
    }

    /// The member `name` of a module whose files do not bind it: a submodule.
    fn submodule(
        &self,
        _view: &View<'_>,
        _from: FileId,
        _parent: &Module,
        _name: &str,
    ) -> Option<Located> {
        None
    }

    /// Other files whose top-level `name` the file sees without an import. They win over wildcard imports.
    fn siblings(&self, _view: &View<'_>, _from: FileId, _name: &str) -> Vec<FileId> {
        Vec::new()
    }

    /// What a name means that neither the file nor the prelude binds: another crate, the root of a package.
    fn global(&self, _view: &View<'_>, _from: FileId, _name: &str) -> Option<Located> {
        None
    }

    /// Whether what the file reaches by this outside path is known to be none of the project's.
    fn is_dependency(&self, view: &View<'_>, from: FileId, path: &str) -> bool;

    /// Whether the prelude models members of this outside module: one of the standard library, or of a framework.
    fn is_standard(&self, _path: &str) -> bool {
        false
    }

    /// Whether the language gives this method to types that do not declare it, as with `toString`.
    fn is_universal_method(&self, _name: &str) -> bool {
        false
    }

    /// Whether taking this member of a function may leave calling it to someone else, as `bind` does.
    fn hands_on(&self, _member: &str) -> bool {
        false
    }

    /// Whether a wildcard import of `module` brings in `name`.
    fn exports_by_wildcard(&self, _view: &View<'_>, _module: &Module, _name: &str) -> bool {
        true
    }

    /// The files that may hold extensions of the type `name` of the file `declared_in`, for code in `from`.
    /// The declaring file is always searched.
    fn extension_files(
        &self,
        _view: &View<'_>,
        _from: FileId,
        _declared_in: FileId,
        _name: &str,
    ) -> Vec<FileId> {
        Vec::new()
    }

    /// The classes that a framework may inject where the type `name` is asked for. Each is then checked.
    fn providers(&self, _view: &View<'_>, _from: FileId, _name: &str) -> Vec<crate::SymbolRef> {
        Vec::new()
    }

    /// The interfaces that a type with these methods may satisfy without saying so. Each is then checked.
    fn implicit_interfaces(
        &self,
        _view: &View<'_>,
        _from: FileId,
        _methods: &[&str],
    ) -> Vec<crate::SymbolRef> {
        Vec::new()
    }

    /// The files that may provide fixtures to the tests of `from`, nearest first.
    fn fixture_files(&self, _view: &View<'_>, _from: FileId) -> Vec<FileId> {
        Vec::new()
    }

    /// How well an argument fits a parameter of another type, for choosing among overloads.
    /// Both are simple names, and at least one is not the project's.
    fn conversion(&self, _argument: &str, _parameter: &str) -> Fit {
        Fit::Maybe
    }
}

/// How well an argument fits a parameter, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// Too little is known to tell.
    Maybe,
    /// By boxing, or as the top type or a type parameter.
    Loose,
    /// As a subtype, or by widening.
    Subtype,
    Exact,
}

/// Whether the file at `path` says where the imports of `language` lead.
pub fn steers_imports(path: &str, language: Language) -> bool {
    rules(language).is_some_and(|it| it.dialect().manifests.covers(paths::file_name(path)))
}

/// Whether `language` makes instances by calls, and not by literals, which are mere uses of a type.
pub fn has_constructors(language: Language) -> bool {
    rules(language).is_some_and(|it| !it.dialect().constructors.is_empty())
}

/// Whether the names of `language` are resolved to edges.
pub fn is_resolved(language: Language) -> bool {
    rules(language).is_some()
}

pub(crate) fn rules(language: Language) -> Option<&'static dyn Rules> {
    match language {
        Language::Go => Some(&go::Go),
        Language::Java => Some(&java::Java),
        Language::Rust => Some(&rust::Rust),
        Language::Python => Some(&python::Python),
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            Some(&typescript::TypeScript)
        }
        _ => None,
    }
}
