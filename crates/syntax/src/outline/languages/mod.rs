//! One file of data for each outlined language.

pub(crate) mod c;
pub(crate) mod csharp;
pub(crate) mod dart;
pub(crate) mod elixir;
pub(crate) mod hcl;
pub(crate) mod kotlin;
pub(crate) mod lua;
pub(crate) mod php;
pub(crate) mod ruby;
pub(crate) mod scala;
pub(crate) mod shell;
pub(crate) mod sql;
pub(crate) mod swift;

/// What the languages' data is written in.
mod prelude {
    pub(super) use crate::languages::Frontend;
    pub(super) use crate::outline::rule::{Named, ignored, qualifier, symbol};
    pub(super) use crate::outline::select::select;
    pub(super) use crate::outline::tokens::{Formatting, Quotes};
    pub(super) use crate::outline::uses::Use;
    pub(super) use crate::outline::{Kinds, Outline, frontend, guards};
    pub(super) use crate::parse::Node;
    pub(super) use crate::record::SymbolKind::{
        Alias, Class, Constructor, Function, Interface, Property, Variable,
    };
}
