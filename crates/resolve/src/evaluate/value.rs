//! What an expression stands for.

use std::rc::Rc;

use moorline_syntax::{
    Callable, CallableId, ExprId, FileRecord, ScopeId, Symbol, SymbolId, SymbolKind,
};
use smol_str::SmolStr;

use crate::languages::Module;
use crate::{FileId, SymbolRef};

/// Values with more parts lose their details, which bounds every walk over one.
const MAX_PARTS: usize = 96;
const MAX_ALTERNATIVES: usize = 16;
const MAX_OUTSIDE_PATH: usize = 160;

/// A file with its record.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) id: FileId,
    pub(crate) record: &'a FileRecord,
}

impl PartialEq for Source<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> Source<'a> {
    /// The id of the language's prelude, which is no file of the project.
    pub(crate) const PRELUDE: FileId = FileId(u32::MAX);

    pub(crate) fn is_prelude(self) -> bool {
        self.id == Self::PRELUDE
    }

    pub(crate) fn declared(self, id: SymbolId) -> Declared<'a> {
        Declared { source: self, id }
    }
}

/// A symbol with its file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Declared<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) id: SymbolId,
}

impl<'a> Declared<'a> {
    pub(crate) fn symbol(self) -> &'a Symbol {
        &self.source.record[self.id]
    }

    /// The class or function that it declares.
    pub(crate) fn found(self) -> Found<'a> {
        let Declared { source, id } = self;
        let symbol = self.symbol();
        let value = match symbol.kind {
            SymbolKind::Class | SymbolKind::Interface => {
                Value::class_of(Value::Instance(self, Rc::default()))
            }
            SymbolKind::Alias => Value::Alias(self),
            _ if symbol.callables.is_empty() => Value::Unknown,
            _ => {
                let substitution = Rc::<Substitution<'_>>::default();
                let function = |&callable| Function {
                    source,
                    callable,
                    symbol: Some(id),
                    substitution: substitution.clone(),
                    is_unbound: false,
                };
                Value::Functions(symbol.callables.iter().map(function).collect())
            }
        };
        Found { value, declared: Some(self) }
    }

    pub(crate) fn reference(self) -> SymbolRef {
        SymbolRef { file: self.source.id, symbol: self.id }
    }
}

/// A type parameter.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Variable<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) expr: ExprId,
}

/// What `this` and type parameters stand for.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Substitution<'a> {
    pub(crate) this: Option<Value<'a>>,
    pub(crate) variables: Vec<(Variable<'a>, Value<'a>)>,
}

impl<'a> Substitution<'a> {
    pub(crate) fn get(&self, variable: Variable<'a>) -> Option<&Value<'a>> {
        self.variables.iter().find(|(known, _)| *known == variable).map(|(_, value)| value)
    }

    fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.this.iter().chain(self.variables.iter().map(|(_, value)| value))
    }

    /// This one, followed by `later`.
    fn then(&self, later: &Self) -> Rc<Self> {
        let own =
            self.variables.iter().map(|(variable, value)| (*variable, value.substitute(later)));
        let added = later.variables.iter().filter(|(variable, _)| self.get(*variable).is_none());
        let this =
            self.this.as_ref().map(|this| this.substitute(later)).or_else(|| later.this.clone());
        Rc::new(Self { this, variables: own.chain(added.cloned()).collect() })
    }
}

/// One way to call something.
#[derive(Clone, PartialEq)]
pub(crate) struct Function<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) callable: CallableId,
    /// A lambda or function type has none.
    pub(crate) symbol: Option<SymbolId>,
    pub(crate) substitution: Rc<Substitution<'a>>,
    /// It was taken from its class, so the first argument is the receiver.
    pub(crate) is_unbound: bool,
}

impl<'a> Function<'a> {
    pub(crate) fn signature(&self) -> &'a Callable {
        &self.source.record[self.callable]
    }

    pub(crate) fn declared(&self) -> Option<Declared<'a>> {
        self.symbol.map(|symbol| self.source.declared(symbol))
    }
}

/// Something from the standard library or a dependency.
#[derive(Clone, PartialEq)]
pub(crate) struct Outside<'a> {
    /// How it was reached, as in `kafka.KafkaProducer().send`.
    pub(crate) path: SmolStr,
    /// It came out of a function, which might have handed back something of the project's.
    pub(crate) is_result: bool,
    /// The name of a configuration file that went into it.
    pub(crate) file: Option<&'a str>,
}

impl Outside<'_> {
    pub(crate) fn extended(&self, separator: &str, part: &str) -> Self {
        let head = &self.path[..self.path.floor_char_boundary(MAX_OUTSIDE_PATH)];
        Self { path: [head, separator, part].into_iter().collect(), ..*self }
    }

    /// The last name of the path.
    pub(crate) fn name(&self) -> &str {
        self.path.trim_end_matches("()").rsplit(['.', '/', ':']).next().unwrap_or_default()
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Value<'a> {
    #[default]
    Unknown,
    Null,
    /// A string; empty if its contents are unknown.
    Text(&'a str),
    Outside(Outside<'a>),
    Module(Rc<Module>),
    /// A type, given by its instances.
    Class(Rc<Value<'a>>),
    /// A type alias, not yet given its arguments.
    Alias(Declared<'a>),
    /// An instance of a class, with its type arguments if they are known.
    Instance(Declared<'a>, Rc<[Value<'a>]>),
    /// The receiver of a method of the given instance's class. It may be of a subclass.
    This(Rc<Value<'a>>),
    /// The given instance, seen from its supertypes.
    Super(Rc<Value<'a>>),
    Variable(Variable<'a>),
    /// A function's overloads, of which a call picks one.
    Functions(Rc<[Function<'a>]>),
    Object(Source<'a>, ScopeId, Rc<Substitution<'a>>),
    Tuple(Rc<[Value<'a>]>),
    Union(Rc<[Value<'a>]>),
    All(Rc<[Value<'a>]>),
    /// A configuration file or one of its keys.
    Config(Declared<'a>),
}

impl<'a> Value<'a> {
    pub(crate) fn outside(path: &str) -> Self {
        Self::Outside(Outside { path: path.into(), is_result: false, file: None })
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// The type whose instances are `instance`.
    pub(crate) fn class_of(instance: Self) -> Self {
        if instance.is_unknown() { instance } else { Self::Class(Rc::new(instance)) }
    }

    /// Any of `values`. Nulls and unknowns are left out unless there is nothing else.
    pub(crate) fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut alternatives: Vec<Self> = Vec::new();
        let mut only_null = None;
        for value in values {
            for alternative in value.alternatives() {
                only_null = Some(only_null.unwrap_or(true) && *alternative == Self::Null);
                if !matches!(alternative, Self::Unknown | Self::Null)
                    && !alternatives.contains(alternative)
                {
                    alternatives.push(alternative.clone());
                }
            }
        }
        alternatives.truncate(MAX_ALTERNATIVES);
        match alternatives.len() {
            0 if only_null == Some(true) => Self::Null,
            0 | 1 => alternatives.pop().unwrap_or_default(),
            _ => Self::Union(alternatives.into()),
        }
    }

    pub(crate) fn all(values: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = values.into_iter().filter(|value| !value.is_unknown()).collect();
        parts.dedup();
        if parts.len() > 1 { Self::All(parts.into()) } else { parts.pop().unwrap_or_default() }
    }

    pub(crate) fn alternatives(&self) -> &[Self] {
        if let Self::Union(alternatives) = self { alternatives } else { std::slice::from_ref(self) }
    }

    /// Itself, or for `this` the instance of the class that declares the method.
    pub(crate) fn plain(&self) -> &Self {
        if let Self::This(instance) = self { instance } else { self }
    }

    /// The class that it is an instance of.
    pub(crate) fn class(&self) -> Option<Declared<'a>> {
        if let Self::Instance(class, _) = self.plain() { Some(*class) } else { None }
    }

    pub(crate) fn substitute(&self, with: &Substitution<'a>) -> Self {
        let each = |values: &[Self]| {
            values.iter().map(|value| value.substitute(with)).collect::<Rc<[_]>>()
        };
        match self {
            Self::Variable(variable) => with.get(*variable).unwrap_or(self).clone(),
            Self::This(_) => with.this.as_ref().unwrap_or(self).clone(),
            Self::Class(instance) => Self::class_of(instance.substitute(with)),
            Self::Instance(class, arguments) if !arguments.is_empty() => {
                Self::Instance(*class, each(arguments))
            }
            Self::Tuple(items) => Self::Tuple(each(items)),
            Self::Union(values) => Self::union(values.iter().map(|value| value.substitute(with))),
            Self::All(values) => Self::all(values.iter().map(|value| value.substitute(with))),
            Self::Object(source, scope, own) => Self::Object(*source, *scope, own.then(with)),
            Self::Functions(functions) => Self::Functions(
                functions
                    .iter()
                    .map(|f| Function { substitution: f.substitution.then(with), ..*f })
                    .collect(),
            ),
            _ => self.clone(),
        }
    }

    /// Whether `test` holds for it or any part of it.
    fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Class(inner) | Self::This(inner) | Self::Super(inner) => inner.any(test),
                Self::Instance(_, parts)
                | Self::Tuple(parts)
                | Self::Union(parts)
                | Self::All(parts) => parts.iter().any(|part| part.any(test)),
                Self::Object(_, _, substitution) => {
                    substitution.values().any(|part| part.any(test))
                }
                // Overloads mostly share one substitution.
                Self::Functions(functions) => functions
                    .iter()
                    .take(1)
                    .flat_map(|f| f.substitution.values())
                    .any(|part| part.any(test)),
                _ => false,
            }
    }

    /// Whether a substitution could change it.
    pub(crate) fn is_generic(&self) -> bool {
        self.any(&mut |part| {
            matches!(part, Self::Variable(_) | Self::Functions(_) | Self::Object(..))
        })
    }

    /// Itself, or its outline if it has grown too large.
    pub(crate) fn bounded(self) -> Self {
        let mut parts = 0;
        let is_large = self.any(&mut |_| {
            parts += 1;
            parts > MAX_PARTS
        });
        if is_large { self.outline() } else { self }
    }

    fn outline(&self) -> Self {
        match self.plain() {
            Self::Instance(class, _) => Self::Instance(*class, Rc::default()),
            Self::Object(source, scope, _) => Self::Object(*source, *scope, Rc::default()),
            Self::Functions(functions) => Self::Functions(
                functions.iter().map(|f| Function { substitution: Rc::default(), ..*f }).collect(),
            ),
            Self::Union(values) => Self::union(values.iter().map(Self::outline)),
            _ => Self::Unknown,
        }
    }
}

/// A value, and the declaration that the name which led to it means.
#[derive(Clone, Default)]
pub(crate) struct Found<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) declared: Option<Declared<'a>>,
}

impl<'a> From<Value<'a>> for Found<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, declared: None }
    }
}
