//! What one file says, in the same terms for every language.
//!
//! Parts refer to each other by index, so a record is a few flat tables: cheap to keep and to serialise.

mod context;
mod expr;
mod occurrence;
mod scope;
mod symbol;

use serde::{Deserialize, Serialize};

pub use context::Context;
pub use expr::{Callable, Expected, Expr, List, Parameter, ParameterKind};
pub use occurrence::{Occurrence, OccurrenceKind};
pub use scope::{Binding, BindingKind, Extension, Scope, ScopeKind, Space, Wildcard};
pub use symbol::{ClaimScope, Fingerprints, PROTOTYPE, Symbol, SymbolKind};

use crate::{Fingerprint, Language};

macro_rules! table_index {
    ($(#[$doc:meta])* $id:ident, $table:ident, $item:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for FileRecord {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for FileRecord {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }
    };
}

table_index!(
    /// A symbol of one file. It shifts with edits: store [`Symbol::key`] instead.
    SymbolId, symbols, Symbol
);
table_index!(
    /// A scope of one file.
    ScopeId, scopes, Scope
);
table_index!(
    /// An expression of one file. The default is [`ExprId::UNKNOWN`].
    ExprId, exprs, Expr
);
table_index!(
    /// A parameter list with its result.
    CallableId, callables, Callable
);
table_index!(
    /// An import of one file.
    ImportId, imports, Import
);

impl SymbolId {
    /// The file itself, which owns the code outside any other symbol.
    pub const FILE: Self = Self(0);
}

impl ScopeId {
    /// The outermost scope.
    pub const FILE: Self = Self(0);
}

impl ExprId {
    /// Nothing is known, or nothing was written.
    pub const UNKNOWN: Self = Self(0);

    /// Whether this is anything but [`ExprId::UNKNOWN`].
    pub fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }
}

/// An identifier or short string of one file; `&record[name]` is its text. The default is empty.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Name(pub u32);

/// The texts behind a file's [`Name`]s, end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Names {
    text: String,
    ends: Vec<u32>,
}

impl Names {
    pub(crate) fn push(&mut self, text: &str) -> Name {
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
        Name(self.ends.len() as u32 - 1)
    }

    fn range(&self, name: Name) -> std::ops::Range<usize> {
        let index = name.0 as usize;
        index.checked_sub(1).map_or(0, |before| self.ends[before]) as usize
            ..self.ends[index] as usize
    }

    fn get(&self, name: Name) -> &str {
        &self.text[self.range(name)]
    }

    /// What bindings are sorted by. Lengths come first, as they settle most comparisons without reading text.
    pub(crate) fn order(&self, name: Name) -> (usize, &[u8]) {
        let range = self.range(name);
        (range.len(), &self.text.as_bytes()[range])
    }
}

/// Everything extracted from one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRecord {
    /// The language it was read as.
    pub language: Language,
    /// Some of the text did not parse; the record holds what did.
    pub has_errors: bool,
    /// The lines of code that did not, in order.
    pub error_lines: Vec<std::ops::Range<u32>>,
    /// The declared package (Java, Go), or empty.
    pub package: String,
    /// The file itself, then its symbols, each after its parent.
    pub symbols: Vec<Symbol>,
    /// One for each imported name or wildcard.
    pub imports: Vec<Import>,
    /// Uses of names, inner expressions first.
    pub references: Vec<Reference>,
    /// Every word of code that may name something, in order of line.
    pub occurrences: Vec<Occurrence>,
    /// The file's scope, then the others, each after its parent.
    pub scopes: Vec<Scope>,
    /// The scope that importers see.
    pub exports: ScopeId,
    /// Sorted by scope, then name, then order of appearance.
    pub bindings: Vec<Binding>,
    /// Blocks that add members to a type declared elsewhere.
    pub extensions: Vec<Extension>,
    /// Functions, lambdas and function types.
    pub callables: Vec<Callable>,
    /// Value and type expressions, each after its operands.
    pub exprs: Vec<Expr>,
    pub(crate) lists: Vec<ExprId>,
    pub(crate) names: Names,
}

impl FileRecord {
    /// Holds only the first of each table: the file, its scope, the unknown expression and the empty name.
    pub(crate) fn empty(language: Language, text: &str) -> Self {
        let file = Symbol { bytes: 0..text.len() as u32, name_line: 1, ..Symbol::default() };
        Self {
            language,
            has_errors: false,
            error_lines: Vec::new(),
            package: String::new(),
            symbols: vec![file],
            imports: Vec::new(),
            references: Vec::new(),
            occurrences: Vec::new(),
            scopes: vec![Scope::default()],
            exports: ScopeId::FILE,
            bindings: Vec::new(),
            extensions: Vec::new(),
            callables: Vec::new(),
            exprs: vec![Expr::Unknown],
            lists: Vec::new(),
            names: Names { text: String::new(), ends: vec![0] },
        }
    }

    /// The fingerprint of all the file's tokens.
    pub fn fingerprint(&self) -> Fingerprint {
        self[SymbolId::FILE].fingerprints.whole
    }

    /// Each symbol with its id, the file first.
    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        (0..).map(SymbolId).zip(&self.symbols)
    }

    /// The symbol with this [`Symbol::key`].
    pub fn symbol_by_key(&self, key: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.key == key)
    }

    /// The bindings made directly in `scope`.
    pub fn bindings_in(&self, scope: ScopeId) -> &[Binding] {
        let range = &self[scope].bindings;
        &self.bindings[range.start as usize..range.end as usize]
    }

    /// The bindings of `name` made directly in `scope`, in order of appearance.
    pub fn bindings_of(&self, scope: ScopeId, name: &str) -> &[Binding] {
        let all = self.bindings_in(scope);
        let rest = &all[all.partition_point(|binding| {
            self.names.order(binding.name) < (name.len(), name.as_bytes())
        })..];
        match rest.first() {
            Some(first) if &self[first.name] == name => {
                &rest[..rest.partition_point(|binding| binding.name == first.name)]
            }
            _ => &[],
        }
    }

    /// `scope` and those around it, innermost first.
    pub fn scope_chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Whether `expr` is the name of a plain local variable, which is no edge. Most names are.
    pub(crate) fn is_local(&self, expr: ExprId) -> bool {
        let Expr::Name { name, scope, at, space } = self[expr] else { return false };
        self.scope_chain(scope)
            .take_while(|&scope| matches!(self[scope].kind, ScopeKind::Function | ScopeKind::Block))
            .flat_map(|scope| self.bindings_of(scope, &self[name]))
            .find(|binding| {
                binding.kind != BindingKind::Narrowed
                    && binding.at <= at
                    && binding.space.meets(space)
            })
            .is_some_and(|binding| binding.symbol.is_none() && binding.import.is_none())
    }

    /// The last name in an expression: `c` for `a.b.c`, `a.c<T>` and `a.c()`.
    pub fn last_name(&self, mut expr: ExprId) -> Option<&str> {
        loop {
            expr = match self[expr] {
                Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Builtin(name) => {
                    return Some(&self[name]);
                }
                Expr::Symbol(symbol) => return Some(&self[symbol].name),
                Expr::Apply { base: inner, .. }
                | Expr::Call { callee: inner, .. }
                | Expr::New { class: inner, .. }
                | Expr::This(inner) => inner,
                _ => return None,
            };
        }
    }
}

impl std::ops::Index<Name> for FileRecord {
    type Output = str;
    fn index(&self, name: Name) -> &str {
        self.names.get(name)
    }
}

impl std::ops::Index<List> for FileRecord {
    type Output = [ExprId];
    fn index(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.len as usize]
    }
}

/// One imported name or wildcard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// The module as written: `os.path`, `./cart`, `java.util`.
    pub module: Name,
    /// Where it stands, from 1.
    pub line: u32,
    /// Covers the module, the imported name and its alias, and no other name of the same statement.
    pub fingerprint: Fingerprint,
}

/// A use of something that may be declared elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The symbol whose code this is.
    pub from: SymbolId,
    /// How it is used.
    pub kind: ReferenceKind,
    /// What is used; each kind says what it expects.
    pub expr: ExprId,
    /// The line of the name, from 1.
    pub line: u32,
}

/// How a [`Reference`] uses its expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ReferenceKind {
    /// An [`Expr::Call`] or [`Expr::New`].
    Call,
    /// A function handed over to be called later, such as a route's handler or a method reference.
    Handler,
    /// A name, member or [`Expr::Key`] that is read.
    Read,
    /// A name or member that is assigned.
    Write,
    /// A type that is named.
    UsesType,
    /// The type, or providing function, that a framework injects.
    Injects,
    /// A string that names an environment variable.
    ReadsEnv,
    /// A string that holds a dotted configuration key.
    ReadsConfigKey,
    /// A string, or several, naming the topic published to.
    Publishes,
    /// A string, or several, naming the topic subscribed to.
    Subscribes,
    /// A value published as a typed event.
    PublishesType,
    /// The type of event listened for.
    ListensType,
}
