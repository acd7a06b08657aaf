//! Values and types, reduced to what tells which declaration a name means.
//!
//! One enum serves both. Read as a type, an expression stands for the instances of what it names.
//! Loops, indexing, `with` and `?` have no variant: a language writes them as the method calls they mean.

use serde::{Deserialize, Serialize};

use super::{CallableId, ExprId, Name, ScopeId, Space, SymbolId};

/// A run of expressions; `&record[list]` gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct List {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

/// A value or a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Expr {
    /// Anything that is not followed.
    Unknown,
    /// `None`, `null`, `nil`, `void`.
    Null,
    /// A short string literal.
    Text(Name),
    /// `name`, sought from `scope` outwards at time `at`.
    Name { name: Name, scope: ScopeId, at: u32, space: Space },
    /// A type or function of the language itself, whatever the file has bound to that name.
    Builtin(Name),
    /// A class or function of this file.
    Symbol(SymbolId),
    /// The module that `specifier` means in `scope`, by the language's import rules.
    Module { specifier: Name, scope: ScopeId },
    /// A module or namespace written in this file.
    Namespace(ScopeId),
    /// An object literal or structural type whose members are the scope's bindings.
    Object(ScopeId),
    /// `object.name` or `object::name`.
    Member { object: ExprId, name: Name, space: Space },
    /// `object[key]`. `item` is its value unless the object is the environment or a configuration.
    Key { object: ExprId, key: ExprId, item: ExprId },
    /// `callee(arguments)`.
    Call { callee: ExprId, arguments: List },
    /// `new class(arguments)`.
    New { class: ExprId, arguments: List },
    /// The argument `name=value`.
    Keyword { name: Name, value: ExprId },
    /// An argument that stands for any number of them.
    Spread,
    /// The result of waiting for a value.
    Await(ExprId),
    /// A tuple of values or of types.
    Tuple(List),
    /// Item `index` of a tuple; `otherwise` if it is no tuple.
    Nth { tuple: ExprId, index: u32, otherwise: ExprId },
    /// Any one of these.
    Union(List),
    /// All of these at once: an intersection, or several bounds.
    All(List),
    /// A lambda or a function type.
    Lambda(CallableId),
    /// Parameter `index` of a callable, typed by its declaration or else by where the callable is passed.
    Parameter { callable: CallableId, index: u32 },
    /// What a test framework passes for the parameter of this name.
    Fixture(Name),
    /// `this`, `self` or `Self` within the given type.
    This(ExprId),
    /// `super` within the given type.
    Super(ExprId),
    /// A value of the given type: a cast, a literal.
    Instance(ExprId),
    /// The type `ty`, marked as one that a framework fills in by calling `provider`.
    Injected { ty: ExprId, provider: ExprId },
    /// Another value of the same type as the given one: the result of arithmetic.
    Like(ExprId),
    /// The type of the given value.
    TypeOf(ExprId),
    /// `base<arguments>`: a generic type or function with its type arguments.
    Apply { base: ExprId, arguments: List },
    /// A type parameter. `bound` may come later in the table, since it can mention the parameter.
    TypeVariable { bound: ExprId },
}

/// How many arguments a parameter takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ParameterKind {
    /// Exactly one.
    #[default]
    Required,
    /// One or none.
    Optional,
    /// Any number, each of the parameter's type.
    Variadic,
    /// `self` written out: a call on an instance passes none for it.
    Receiver,
}

/// One parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name, for keyword arguments.
    pub name: Name,
    /// Its declared type.
    pub ty: ExprId,
    /// How many arguments it takes.
    pub kind: ParameterKind,
}

/// What tells the types of a lambda's parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expected {
    /// Nothing.
    #[default]
    Nothing,
    /// It is an argument.
    Argument {
        /// The call.
        call: ExprId,
        /// Which argument, from 0.
        position: u32,
    },
    /// It is given to something of this type.
    Type(ExprId),
}

/// Parameters and a result: of a function, a lambda or a function type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Callable {
    /// Its own [`Expr::TypeVariable`]s, in order.
    pub type_parameters: List,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its declared return type.
    pub returns: ExprId,
    /// The value that its body returns, used when no type is declared.
    pub result: ExprId,
    /// What tells its parameters' types when they are not declared.
    pub expected: Expected,
}
