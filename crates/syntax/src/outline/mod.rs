//! Languages that are read for their symbols and for the names that those use, without resolving them.
//!
//! A language is one [`Outline`]: data that says which nodes of its grammar declare what. One walk serves
//! them all.

mod docs;
mod extract;
mod guards;
pub(crate) mod languages;
mod lexer;
mod rule;
mod select;
mod tokens;
mod uses;

use crate::parse::Node;
use rule::Rule;
use select::Selector;
use tokens::Formatting;
use uses::Use;

/// Kinds of node, as a grammar names them.
type Kinds = &'static [&'static str];

/// How the symbols of one language are found.
struct Outline {
    /// Of those for a node's kind, the first that finds a name applies.
    rules: &'static [Rule],
    uses: &'static [Use],
    /// Names made of other names, such as `A::B` and `a.b<T>`.
    paths: Kinds,
    /// Code whose variables are local. Functions and initialisers are so without being listed.
    code: Kinds,
    /// A declaration's parent that belongs to it, such as a template's header.
    wrappers: Kinds,
    /// What follows a declaration and belongs to it, such as a getter.
    trailers: Kinds,
    /// One step that matches what ends a signature, where there is no `body` field.
    bodies: Selector,
    /// What starts a comment that ends with its line.
    comment: &'static str,
    /// Where a declaration starts, if the parser was not shown all of it.
    start: fn(Node<'_>) -> u32,
    /// A declaration's documentation, if it is not in a comment.
    doc: fn(Node<'_>) -> Option<&str>,
    formatting: Formatting,
}

impl Outline {
    const DEFAULT: Self = Self {
        rules: &[],
        uses: &[],
        paths: &[],
        code: &[],
        wrappers: &[],
        trailers: &[],
        bodies: "=",
        comment: "//",
        start: |node| node.bytes().start,
        doc: |_| None,
        formatting: Formatting::DEFAULT,
    };
}

/// The front end that reads a grammar's trees by an [`Outline`], with any of its quirks and a lexer.
macro_rules! frontend {
    ($grammar:expr, $outline:expr $(, $quirk:ident: $mend:expr)* $(; lexer: $lexer:expr)?) => {
        $crate::languages::Frontend {
            grammar: std::sync::LazyLock::new(|| {
                $crate::parse::Grammar::new($grammar)$(.lexed_by($lexer))?
            }),
            extract: |root, out| $crate::outline::extract::extract(&$outline, root, out),
            treat: |node| $outline.formatting.treat(node),
            quirks: $crate::languages::Quirks { $($quirk: $mend,)* ..$crate::languages::Quirks::NONE },
        }
    };
}
use frontend;
