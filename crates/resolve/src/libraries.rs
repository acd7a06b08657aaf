//! Calls into outside libraries that are edges themselves: to a variable, a key or a topic.

use crate::words::Words;

/// What a library call does with its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    ReadsEnv,
    /// Reads a dotted key from the application's settings files.
    ReadsConfigKey,
    /// Gives the contents of the configuration file that its arguments name.
    LoadsConfig,
    Publishes,
    Subscribes,
    /// Publishes its argument as a typed event.
    PublishesType,
}

/// Which arguments name the variable, key or topic. Each may be a string, a constant or a list of them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Argument {
    At(usize),
    /// A keyword argument, or a property of an object that is passed.
    Named(&'static str),
    /// The last positional argument but one.
    BeforeLast,
    /// Every positional argument.
    Each,
}

/// A family of library calls.
///
/// An outside value is known by the dotted path that led to it, with `()` for each call or instance:
/// `os.environ.get`, `kafka.KafkaProducer().send`. A call matches if that path starts with one of `libraries`
/// and ends with one of `methods`. It matches as `inferred` if nothing is known of the receiver, the method's
/// name fits, and the file imports the library.
#[derive(Debug)]
pub(crate) struct LibraryCall {
    pub(crate) effect: Effect,
    pub(crate) libraries: Words,
    /// `[]` stands for reading a key or member of the value that `libraries` names exactly.
    pub(crate) methods: Words,
    /// The first of these that gives a name is taken.
    pub(crate) arguments: &'static [Argument],
}

impl LibraryCall {
    pub(crate) const fn new(
        effect: Effect,
        libraries: &'static str,
        methods: &'static str,
        arguments: &'static [Argument],
    ) -> Self {
        Self { effect, libraries: Words(libraries), methods: Words(methods), arguments }
    }
}
