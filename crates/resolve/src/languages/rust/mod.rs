//! Rust: modules by their `mod` declarations, crates by Cargo's manifests.

mod libraries;
mod manifests;
mod package;

use moorline_syntax::ScopeId;

use super::{Dialect, Fit, Located, Module, Rules};
use crate::FileId;
use crate::view::View;
use crate::words::Words;
use manifests::{Crate, crate_named, dependency_folders, package_folder};
use package::{Package, Place, module_around, module_file};

pub(super) struct Rust;

static DIALECT: Dialect = Dialect {
    prelude: ("prelude.rs", include_str!("prelude.rsi")),
    string_type: "str",
    deref_member: "deref",
    nested_modules_see_out: false,
    builtins: Words(
        "std core alloc proc_macro bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize \
        drop size_of size_of_val align_of None Some Ok Err Clone Copy Default Drop Eq Extend From FromIterator Ord \
        PartialEq PartialOrd ToOwned ToString TryFrom TryInto",
    ),
    extensions: true,
    traits: true,
    build_variants: true,
    manifests: Words("Cargo.toml"),
    libraries: libraries::CALLS,
    ..Dialect::PLAIN
};

/// Crates and modules whose containers, locks and results the prelude stands in for.
const MODELLED: Words = Words(
    "std core alloc anyhow eyre color_eyre miette hashbrown indexmap rustc_hash ahash dashmap \
    smallvec once_cell parking_lot tokio.sync axum.extract actix_web.web",
);

/// Methods that `derive` or a blanket implementation of the standard library gives.
const UNIVERSAL: Words = Words(
    "clone clone_from default into try_into from try_from to_string to_owned borrow borrow_mut \
    eq ne cmp partial_cmp lt le gt ge min max clamp hash fmt type_id serialize deserialize",
);

fn module((file, scope): Place) -> Located {
    Located::Module(Module { scope: Some(scope), ..Module::of_file(file) })
}

fn other_crate(view: &View<'_>, from: FileId, name: &str) -> Option<Located> {
    Some(match crate_named(view, package_folder(view, from), name)? {
        Crate::Project(root) => module((root, ScopeId::FILE)),
        Crate::Outside(package) => Located::Outside(package.into()),
    })
}

impl Rules for Rust {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    /// Only a manifest or `extern crate` leads outside, but a built-in type's trait may be the project's.
    fn is_dependency(&self, _view: &View<'_>, _from: FileId, path: &str) -> bool {
        !path.starts_with(char::is_uppercase)
    }

    fn locate(&self, view: &View<'_>, from: FileId, scope: ScopeId, specifier: &str) -> Located {
        let own = || view.record(from).map(|record| (from, module_around(record, scope)));
        let place = match specifier.split_once(' ').unwrap_or((specifier, "")) {
            ("extern", name) => {
                return other_crate(view, from, name)
                    .unwrap_or_else(|| Located::Outside(name.into()));
            }
            ("mod", declaration) => {
                module_file(view, (from, scope), declaration).map(|file| (file, ScopeId::FILE))
            }
            ("crate", _) => Some((Package::of(view, from).crate_root(view, from), ScopeId::FILE)),
            ("super", _) => own().and_then(|own| Package::of(view, from).parent(view, own)),
            _ => own(),
        };
        place.map_or(Located::Missing, module)
    }

    fn submodule(
        &self,
        view: &View<'_>,
        _from: FileId,
        parent: &Module,
        name: &str,
    ) -> Option<Located> {
        let file = *parent.files.first().filter(|_| name == "super")?;
        Package::of(view, file).parent(view, (file, parent.scope.unwrap_or_default())).map(module)
    }

    /// An exported macro is a member of its crate's root, wherever it is written.
    fn member_files(
        &self,
        view: &View<'_>,
        _from: FileId,
        module: &Module,
        name: &str,
    ) -> Vec<FileId> {
        module.files.first().map(|&file| self.siblings(view, file, name)).unwrap_or_default()
    }

    fn siblings(&self, view: &View<'_>, from: FileId, name: &str) -> Vec<FileId> {
        if !name.ends_with('!') {
            return Vec::new();
        }
        Package::of(view, from).macros.get(name).cloned().unwrap_or_default()
    }

    fn global(&self, view: &View<'_>, from: FileId, name: &str) -> Option<Located> {
        other_crate(view, from, name)
    }

    fn is_standard(&self, path: &str) -> bool {
        !path.contains(char::is_uppercase) && MODELLED.covers(path)
    }

    fn is_universal_method(&self, name: &str) -> bool {
        UNIVERSAL.has(name)
    }

    /// An `impl` is in the crate of its type or in that of its trait, which the caller must depend on.
    fn extension_files(
        &self,
        view: &View<'_>,
        from: FileId,
        declared_in: FileId,
        name: &str,
    ) -> Vec<FileId> {
        let own = package_folder(view, from);
        let mut folders = dependency_folders(view, own);
        folders.extend([own, package_folder(view, declared_in)].map(str::to_owned));
        folders.sort_unstable();
        folders.dedup();
        let in_package =
            |folder: &String| Package::at(view, folder).implementations.get(name).cloned();
        folders.iter().filter_map(in_package).flatten().collect()
    }

    fn conversion(&self, argument: &str, parameter: &str) -> Fit {
        let is_number = |name: &str| {
            name.starts_with(['i', 'u', 'f'])
                && name.ends_with(|c: char| c.is_ascii_digit() || c == 'e')
        };
        match (argument, parameter) {
            ("Number", _) if is_number(parameter) => Fit::Subtype,
            // A reference to the one is taken for the other.
            ("String", "str") | ("Vec", "Slice") | ("PathBuf", "Path") => Fit::Loose,
            ("lambda" | "null", _) => Fit::Maybe,
            _ => Fit::No,
        }
    }
}
