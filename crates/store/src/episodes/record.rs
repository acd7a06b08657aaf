//! What is kept of one piece of work. Every text is quoted from a transcript, and masked.

use moorline_secrets::Redactor;
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::masking::Mask;

/// One piece of an agent's work, from the request to the closing message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Episode {
    /// The same however often its transcript is read.
    pub id: String,
    /// Empty outside any project.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub project: String,
    /// The client's id for the session.
    pub session: String,
    /// As `moorline setup` spells it, such as `claude-code`.
    pub client: String,
    /// Whether a subagent did it, so that the request is another agent's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_delegated: bool,
    /// The top folder of the working tree that it was done in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
    /// The machine's user, for export and erasure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    /// When it was asked for.
    pub started_at: Time,
    /// When its last step was taken.
    pub ended_at: Time,
    /// The request.
    pub asked: String,
    /// What the user said after that, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// What was edited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// The files and symbols that were only spoken of, if nothing was edited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// The commands that failed and then passed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
    /// The last command that failed and was not seen to pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing: Option<Failure>,
    /// The agent's last message, if it got to the end of its turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closing: Option<String>,
    /// What it last said, if it did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_words: Option<String>,
}

/// Something that the user said in the course of the work.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// As it was typed.
    pub text: String,
    /// Whether it set the agent right.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_correction: bool,
    /// The code that a correction was about, by the edits around it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Place>,
    /// The files and symbols that a correction names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

/// A symbol, or a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// From the tree's root.
    pub path: String,
    /// Dotted within the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
}

/// A symbol that was edited, or a file outside its symbols.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// From the tree's root.
    pub path: String,
    /// Dotted within the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// Hashes of some of the lines that were written, to tell whether they are still there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u32>,
}

/// A command that failed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// As it was run.
    pub command: String,
    /// The line of its output that says why.
    pub error: String,
}

/// A command that failed, and what then made it pass.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    /// Its first failure.
    #[serde(flatten)]
    pub failure: Failure,
    /// How often it failed.
    pub attempts: u32,
    /// The commands that were run meanwhile, less those that only look.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ran: Vec<String>,
    /// What was edited meanwhile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edited: Vec<Place>,
    /// The command that passed, if it is not the one that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed_as: Option<String>,
    /// Hashes of the command and its errors, by which the same failure is known again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<String>,
}

/// What an episode is looked up by.
#[derive(Debug, Clone, Copy)]
pub enum Handle<'a> {
    /// The path of a file that it edited, or was corrected about.
    File(&'a str),
    /// A symbol's name or the end of a path, as it was spoken of.
    Name(&'a str),
    /// One of a fix's signatures.
    Failure(&'a str),
}

impl Handle<'_> {
    pub(super) fn key(self) -> String {
        match self {
            Self::File(path) => format!("file:{path}"),
            Self::Name(name) => format!("name:{name}"),
            Self::Failure(signature) => format!("failure:{signature}"),
        }
    }
}

impl Episode {
    /// The remarks that set the agent right.
    pub fn corrections(&self) -> impl DoubleEndedIterator<Item = &Remark> {
        self.remarks.iter().filter(|it| it.is_correction)
    }

    /// The request, the user's later words and the closing message.
    pub fn said(&self) -> String {
        let remarks = self.remarks.iter().map(|it| &*it.text);
        let parts = [&*self.asked].into_iter().chain(remarks).chain(self.closing.as_deref());
        parts.collect::<Vec<_>>().join("\n\n")
    }

    /// The symbols that it edited in a file.
    pub fn symbols_in<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        self.edits.iter().filter(move |it| it.path == path).filter_map(|it| it.symbol.as_deref())
    }

    /// Whether it edited one of these symbols of a file or a member of one, was corrected about it,
    /// or spoke of it. No symbols stand for the whole file.
    pub fn concerns(&self, path: &str, symbols: &[&str]) -> bool {
        let is_in = |own: &str, outer: &str| {
            own.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let edited = self.edits.iter().map(|it| (&it.path, &it.symbol));
        let corrected = self.remarks.iter().flat_map(|it| &it.places);
        let mut places = edited.chain(corrected.map(|it| (&it.path, &it.symbol)));
        places.any(|(own_path, own)| {
            let is_wanted = |own: &String| symbols.iter().any(|it| is_in(own, it));
            own_path == path && (symbols.is_empty() || own.as_ref().is_some_and(is_wanted))
        }) || self.all_names().any(|name| {
            let names_file = symbols.is_empty() && path_endings(path).any(|it| it == name);
            names_file || symbols.iter().any(|it| it.rsplit('.').next() == Some(name))
        })
    }

    fn all_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().chain(self.remarks.iter().flat_map(|it| &it.names)).map(String::as_str)
    }

    pub(super) fn handles(&self) -> impl Iterator<Item = Handle<'_>> {
        let corrected = self.remarks.iter().flat_map(|it| &it.places).map(|it| &it.path);
        let files = self.edits.iter().map(|it| &it.path).chain(corrected);
        let signatures = self.fixes.iter().flat_map(|it| &it.signatures);
        (files.map(|it| Handle::File(it)))
            .chain(self.all_names().map(Handle::Name))
            .chain(signatures.map(|it| Handle::Failure(it)))
    }
}

/// A path and each of its endings that starts after a `/`: the ways in which people name a file.
pub fn path_endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.path)?;
        self.symbol.iter().try_for_each(|symbol| write!(formatter, "::{symbol}"))
    }
}

impl Edit {
    /// Where it was made.
    pub fn place(&self) -> Place {
        Place { path: self.path.clone(), symbol: self.symbol.clone() }
    }
}

impl Mask for Episode {
    fn mask(&mut self, redactor: &mut Redactor) {
        let mut texts = vec![&mut self.asked];
        texts.extend(self.remarks.iter_mut().map(|it| &mut it.text));
        texts.extend(self.closing.iter_mut().chain(&mut self.last_words));
        texts.extend(self.failing.iter_mut().flat_map(|it| [&mut it.command, &mut it.error]));
        for fix in &mut self.fixes {
            texts.extend([&mut fix.failure.command, &mut fix.failure.error]);
            texts.extend(fix.ran.iter_mut().chain(&mut fix.passed_as));
        }
        for text in texts {
            redactor.mask(text);
        }
    }
}
