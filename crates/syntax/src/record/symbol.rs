//! The named things of a file.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{CallableId, Context, ExprId, List, ScopeId, SymbolId};
use crate::Fingerprint;

/// Follows the name in the [`Symbol::key`] of a declaration whose definition stands elsewhere.
pub const PROTOTYPE: &str = ";prototype";

/// The word by which the tools sort claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimScope {
    /// A whole file.
    File,
    /// A type of any kind.
    Class,
    /// A function, method or constructor.
    Function,
    /// A constant, field or variable.
    Declaration,
    /// A configuration key or environment variable.
    Config,
    /// A message topic.
    Topic,
    /// An HTTP route.
    Api,
}

impl ClaimScope {
    /// Every scope.
    pub const ALL: [Self; 7] = [
        Self::File,
        Self::Class,
        Self::Function,
        Self::Declaration,
        Self::Config,
        Self::Topic,
        Self::Api,
    ];

    /// The word itself.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Class => "class",
            Self::Function => "function",
            Self::Declaration => "declaration",
            Self::Config => "config",
            Self::Topic => "topic",
            Self::Api => "api",
        }
    }

    /// The scope that `word` names.
    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scope| scope.as_str() == word)
    }
}

/// What a symbol is, as finely as resolution needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SymbolKind {
    /// The file itself.
    #[default]
    File,
    /// A class, struct, enum or record.
    Class,
    /// An interface or trait.
    Interface,
    /// Another name for the type in [`Symbol::ty`].
    Alias,
    /// A function or method.
    Function,
    /// What `C()` or `new C()` calls.
    Constructor,
    /// A method that is read like a field.
    Property,
    /// A constant, field, variable or enum member.
    Variable,
    /// A key of a configuration file.
    ConfigKey,
    /// An HTTP route, named like `GET /carts/{id}`.
    Route,
}

impl SymbolKind {
    /// The claim scope of such a symbol.
    pub fn scope(self) -> ClaimScope {
        match self {
            Self::File => ClaimScope::File,
            Self::Class | Self::Interface | Self::Alias => ClaimScope::Class,
            Self::Function | Self::Constructor | Self::Property => ClaimScope::Function,
            Self::Variable => ClaimScope::Declaration,
            Self::ConfigKey => ClaimScope::Config,
            Self::Route => ClaimScope::Api,
        }
    }
}

/// Hashes of a symbol's tokens, blind to what a formatter changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints {
    /// All of it, with decorators and annotations.
    pub whole: Fingerprint,
    /// What comes before the body.
    pub signature: Fingerprint,
    /// All of it but its own name, wherever that occurs: a rename leaves this unchanged.
    pub body: Fingerprint,
}

/// A named thing in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    /// What it is.
    pub kind: SymbolKind,
    /// Its own name; empty for the file.
    pub name: SmolStr,
    /// Dotted within the file, as in `Cart.total`; empty for the file.
    pub qualname: String,
    /// Unique in the file, and unchanged by edits to bodies and by moved lines.
    pub key: String,
    /// The symbol around it; only the file has none.
    pub parent: Option<SymbolId>,
    /// Its first line, from 1, with decorators.
    pub line_start: u32,
    /// Its last line.
    pub line_end: u32,
    /// The line of its name.
    pub name_line: u32,
    /// Where it is in the text.
    pub bytes: Range<u32>,
    /// Its head on one line. For a configuration key, the key alone.
    pub signature: String,
    /// The first paragraph of its documentation, on one line.
    pub doc: String,
    /// It is a test by the conventions of its language, given that its file is one (see `is_test_path`)
    /// or that it is marked as one.
    pub is_test: bool,
    /// It belongs to the class and not to an instance.
    pub is_static: bool,
    /// It is declared without a body.
    pub is_abstract: bool,
    /// Its token hashes.
    pub fingerprints: Fingerprints,
    /// What else in its file gives it its meaning.
    pub context: Context,
    /// The scope that holds its members.
    pub members: Option<ScopeId>,
    /// The types that it extends, implements or embeds.
    pub supertypes: List,
    /// Its [`super::Expr::TypeVariable`]s, in order.
    pub type_parameters: List,
    /// The ways to call it. Python and TypeScript overloads are one symbol with several.
    pub callables: Vec<CallableId>,
    /// The type that an alias stands for.
    pub ty: ExprId,
}

impl Symbol {
    /// Its claim scope.
    pub fn scope(&self) -> ClaimScope {
        self.kind.scope()
    }

    /// Its source, given the text that it was extracted from.
    pub fn source<'t>(&self, text: &'t str) -> &'t str {
        text.get(self.bytes.start as usize..self.bytes.end as usize).unwrap_or_default()
    }
}
