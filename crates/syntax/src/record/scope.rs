//! Where names are bound.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{ExprId, ImportId, Name, ScopeId, SymbolId};

/// The namespaces in which a name is bound or sought. A binding is found if the two sets meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Space(u8);

impl Space {
    /// Types and modules.
    pub const TYPE: Self = Self(1);
    /// Variables and fields.
    pub const VALUE: Self = Self(2);
    /// Methods, where a field or variable may have the same name.
    pub const METHOD: Self = Self(4);
    /// All of them.
    pub const ANY: Self = Self(7);

    /// Both sets together.
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the sets share a namespace.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Space {
    fn default() -> Self {
        Self::ANY
    }
}

/// What a scope belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScopeKind {
    /// A file, or a module or namespace written inside one.
    #[default]
    Module,
    /// The members of a type, an [`Extension`] or an object literal.
    Members,
    /// The parameters and body of a function or lambda.
    Function,
    /// A block, or the type parameters of a declaration.
    Block,
}

/// A region in which names are bound.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// What it belongs to.
    pub kind: ScopeKind,
    /// The scope around it.
    pub parent: Option<ScopeId>,
    /// The name of a module written inside a file.
    pub name: Name,
    /// For members, the type that they belong to.
    pub subject: ExprId,
    /// Modules, types or objects whose members are all visible here.
    pub wildcards: Vec<Wildcard>,
    pub(crate) bindings: Range<u32>,
}

/// An import of every member of something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wildcard {
    /// What has the members.
    pub source: ExprId,
    /// The import that says so; a spread into an object has none.
    pub import: Option<ImportId>,
}

/// From where in its scope a binding is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BindingKind {
    /// Everywhere, along with others of its name: members, items, overloads.
    #[default]
    Hoisted,
    /// From here on, hiding earlier ones: `let` in Rust, locals in Java and Go.
    Sequential,
    /// The name belongs to the whole scope, and holds what was assigned last: Python and JavaScript.
    Assigned,
    /// A type test gives a name a narrower type until its branch ends.
    Narrowed,
}

/// A name and what it stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// The name.
    pub name: Name,
    /// Where it is bound.
    pub scope: ScopeId,
    /// Its namespaces.
    pub space: Space,
    /// From where it is seen.
    pub kind: BindingKind,
    /// When it is made, on the clock that [`super::Expr::Name`] reads.
    pub at: u32,
    /// When the branch that makes it ends. Later code may or may not see it.
    pub until: u32,
    /// Its declared type, which wins over `value`.
    pub ty: ExprId,
    /// What it is given. With neither type nor value, it stands for `symbol`.
    pub value: ExprId,
    /// The symbol that it declares.
    pub symbol: Option<SymbolId>,
    /// The import that makes it.
    pub import: Option<ImportId>,
}

/// Members added to a type from outside its declaration: a Rust `impl`, a Go method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extension {
    /// The type that gains them.
    pub target: ExprId,
    /// The trait that they implement, if any.
    pub interface: ExprId,
    /// The members.
    pub members: ScopeId,
    /// Where the block starts.
    pub line: u32,
}
