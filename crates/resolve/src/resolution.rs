//! What resolving a file gives.

use moorline_syntax::{Fingerprint, SymbolId, Word};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::{FileId, Probe};

/// The edges that one file's text gives rise to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    /// Sorted, and one for each source, relation and target.
    pub edges: Vec<Edge>,
    /// Calls whose target is unknown. Calls to built-ins and outside packages are not among them.
    pub unresolved: Vec<Unresolved>,
    /// Every other place that may use something of the project, and has no edge for it.
    pub leads: Vec<Lead>,
    /// Everything asked of the project, sorted. The result holds until one of these is disturbed.
    pub consulted: Vec<Probe>,
}

/// A symbol of some file. Both ids shift with edits: store the path and the symbol's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolRef {
    /// Its file.
    pub file: FileId,
    /// Its place in that file's record.
    pub symbol: SymbolId,
}

/// Where an edge leads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// A symbol, route or configuration key of the project.
    Symbol(SymbolRef),
    /// An environment variable, the same one in every file and language.
    Env(SmolStr),
    /// A message topic, the same one in every file and language.
    Topic(SmolStr),
}

/// A relation between two claims.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// In the resolved file, except that `impl Trait for Type` gives an edge from wherever `Type` is.
    pub source: SymbolRef,
    /// How the two relate.
    pub relation: Relation,
    /// The other end.
    pub target: Target,
    /// The lines of the resolved file that say so, ascending.
    pub lines: Vec<u32>,
    /// The best evidence of any of those lines.
    pub evidence: Evidence,
    /// The imports that bound it, each with the file that it stands in.
    pub imports: Vec<(FileId, Fingerprint)>,
}

/// How sure an edge is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Bound by the language's rules of scope, import and declared type.
    Observed,
    /// One of several possibilities, or reached through a convention or an undeclared type.
    Inferred,
}

impl Evidence {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Observed => "observed",
            Self::Inferred => "inferred",
        }
    }
}

/// The kinds of edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// To a function; to the class itself if it has no constructor. A route calls its handler.
    Calls,
    /// To a declaration.
    Reads,
    /// To a declaration.
    Writes,
    /// From a type to one that it extends, implements or embeds.
    Inherits,
    /// From a method to the nearest one that it overrides in each supertype.
    Overrides,
    /// To a type that is named.
    UsesType,
    /// To an environment variable.
    ReadsEnv,
    /// To a key of a configuration file.
    ReadsConfigKey,
    /// To the type or provider that a framework injects.
    Injects,
    /// To a topic.
    PublishesTo,
    /// To a topic.
    SubscribesTo,
    /// To the type of an event.
    PublishesType,
    /// To the type of an event.
    ListensType,
}

impl Relation {
    /// Every relation.
    pub const ALL: [Self; 13] = [
        Self::Calls,
        Self::Reads,
        Self::Writes,
        Self::Inherits,
        Self::Overrides,
        Self::UsesType,
        Self::ReadsEnv,
        Self::ReadsConfigKey,
        Self::Injects,
        Self::PublishesTo,
        Self::SubscribesTo,
        Self::PublishesType,
        Self::ListensType,
    ];

    /// Its word in arguments and answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Calls => "calls",
            Self::Reads => "reads",
            Self::Writes => "writes",
            Self::Inherits => "inherits",
            Self::Overrides => "overrides",
            Self::UsesType => "uses_type",
            Self::ReadsEnv => "reads_env",
            Self::ReadsConfigKey => "reads_config_key",
            Self::Injects => "injects",
            Self::PublishesTo => "publishes_to",
            Self::SubscribesTo => "subscribes_to",
            Self::PublishesType => "publishes_type",
            Self::ListensType => "listens_type",
        }
    }
}

/// A call whose target is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved {
    /// The caller, in the resolved file.
    pub from: SymbolId,
    /// The name that is called; empty if the callee has none.
    pub name: SmolStr,
    /// The callee in short, such as `self.cart.total`.
    pub expr: String,
    /// The line of the call.
    pub line: u32,
    /// What is missing.
    pub reason: Reason,
}

/// A place that may use something, where neither an edge nor an unresolved call says so.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lead {
    /// Where, in the resolved file.
    pub line: u32,
    /// What it may use.
    pub subject: Subject,
    /// Why it is no edge.
    pub reason: Reason,
}

/// What a [`Lead`] may use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// Anything of this name.
    Word(Word),
    /// This symbol.
    Symbol(SymbolRef),
    /// What the file at this path exports, or any file in the folder.
    Path(SmolStr),
    /// What any module of this name exports.
    Module(SmolStr),
}

/// Why a call is unresolved, or a [`Lead`] is no edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Nothing tells the receiver's type.
    UnknownReceiver,
    /// The receiver is known, and has no such member.
    UnknownMember,
    /// The name is not declared, or is imported from a project file that lacks it.
    UnknownName,
    /// The callee is a parameter, variable or other value that could hold any function.
    Dynamic,
    /// The receiver came out of an outside package, so it is most likely of an outside type.
    OutsideResult,
    /// No call at all: the function is used as a value, so something else may call it.
    Passed,
    /// The language's names are not resolved, so a call is known by its name alone.
    ByName,
    /// The name stands in code that is not followed.
    Named,
    /// The name stands in a string.
    InString,
    /// The name is only imported or exported here.
    Imported,
    /// The import leads neither into the project nor to a declared dependency.
    UnknownImport,
    /// The whole module is used as a value, or chosen at run time.
    WholeModule,
    /// The call is bound to another declaration, which this one may stand in for.
    Namesake,
    /// The line did not parse.
    Unparsed,
    /// No use at all: the method's type has a supertype outside the project, which may call it.
    OutsideBase,
}

impl Reason {
    /// Whether an edge is likely to be missing. Any unresolved call is a possible caller.
    pub fn is_gap(self) -> bool {
        !matches!(self, Self::OutsideResult | Self::Passed)
    }

    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::UnknownReceiver => "unknown_receiver",
            Self::UnknownMember => "unknown_member",
            Self::UnknownName => "unknown_name",
            Self::Dynamic => "dynamic",
            Self::OutsideResult => "outside_result",
            Self::Passed => "passed",
            Self::ByName => "by_name",
            Self::Named => "named",
            Self::InString => "in_string",
            Self::Imported => "imported",
            Self::UnknownImport => "unknown_import",
            Self::WholeModule => "whole_module",
            Self::Namesake => "namesake",
            Self::Unparsed => "unparsed",
            Self::OutsideBase => "outside_base",
        }
    }
}
