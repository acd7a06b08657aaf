//! Any client's transcript as one sequence of steps.
//!
//! The formats are the clients' own and change without notice, so each record is recognised by its
//! shape, and one of no known kind is skipped and counted.

mod claude;
mod codex;
mod gemini;

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use moorline_memory::chat::user_text;
use moorline_memory::when::When;
use moorline_store::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::action::{Action, Outcome, Status};
use crate::lesson::ASKING;

/// A longer line is a picture or a tool's output.
const MOST_LINE_BYTES: u64 = 32 << 20;
/// The most that is read of a transcript that is one JSON document.
const MOST_DOCUMENT_BYTES: u64 = 128 << 20;
/// A call that has no result after this many further steps will get none.
const MOST_STEPS_HELD: usize = 200;

/// A client whose transcripts can be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is a product")]
pub enum Client {
    ClaudeCode,
    Codex,
    Gemini,
    /// Its plugin writes Claude Code's format.
    Opencode,
}

impl Client {
    /// Its name, as `moorline setup` spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    /// The client that writes records of this shape.
    pub fn of_record(record: &Value) -> Option<Self> {
        if record["client"] == "opencode" {
            Some(Self::Opencode)
        } else if gemini::is_its(record) {
            Some(Self::Gemini)
        } else if codex::is_its(record) {
            Some(Self::Codex)
        } else {
            claude::is_its(record).then_some(Self::ClaudeCode)
        }
    }

    /// Whether a text is the start of a transcript that is one JSON document.
    pub fn is_document(start: &str) -> bool {
        let start = start.trim_start_matches('\u{feff}').trim_start();
        start.starts_with('{')
            && ["\"sessionId\"", "\"projectHash\""].iter().all(|key| start.contains(key))
    }
}

/// One thing that happened in a session.
#[derive(Debug, Clone)]
pub struct Step {
    /// When, if the transcript says.
    pub time: Option<Time>,
    /// The folder that the session was in.
    pub folder: Option<String>,
    /// What.
    pub event: Event,
}

/// What a step is.
#[derive(Debug, Clone)]
pub enum Event {
    /// The user spoke.
    User(String),
    /// The user answered the questions that a tool put.
    Answers(String),
    /// The user stopped the agent, or refused its call.
    Stopped(Option<Action>),
    /// A hook had the agent go on after it had finished.
    Prodded,
    /// The agent spoke.
    Agent(String),
    /// A tool's call ended.
    Done {
        /// The client's id for the call.
        id: String,
        /// What it was to do.
        action: Action,
        /// How it ended.
        outcome: Outcome,
    },
}

/// What is known of a session, which a later reading needs in order to go on.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// Whose transcript it is.
    pub client: Option<Client>,
    /// The client's id for it.
    pub id: Option<String>,
    /// The folder that it started in.
    pub first_folder: Option<String>,
    /// The folder that it is in.
    pub folder: Option<String>,
    /// Whether this is a subagent's transcript.
    pub is_delegated: bool,
    /// Hashes of the ids of what has been read, for a client that writes a message many times.
    seen: BTreeSet<u64>,
}

/// A call that waits for its result.
struct Call {
    id: String,
    action: Action,
    /// The process that it left running, with its output so far.
    process: Option<(String, String)>,
}

/// What the clients' adapters write to.
#[derive(Default)]
struct Log {
    session: Session,
    time: Option<Time>,
    calls: Vec<Call>,
    /// The steps since the last point at which no call was waiting.
    held: Vec<Step>,
    /// The ids of the last calls that ended, since some ends are recorded twice.
    ended: VecDeque<String>,
}

/// The steps of a transcript. They are given up to points at which no call waits for its result,
/// so that a later reading can start at such a point with nothing of a call in hand.
pub struct Steps<R> {
    input: R,
    log: Log,
    bytes_read: u64,
    unknown: u64,
    /// The bytes read and the unknown records, at the last such point.
    settled: (u64, u64),
    has_read_record: bool,
}

impl<R: BufRead> Steps<R> {
    /// Reads from the start of a line, with what an earlier reading knew there.
    pub fn new(input: R, session: Session) -> Self {
        let log = Log { session, ..Log::default() };
        Self { input, log, bytes_read: 0, unknown: 0, settled: (0, 0), has_read_record: false }
    }

    /// What is known of the session so far.
    pub fn session(&self) -> &Session {
        &self.log.session
    }

    /// Where a later reading may start, from where this one did.
    pub fn resumes_at(&self) -> u64 {
        self.settled.0
    }

    /// How many records before that point were damaged, or of no known kind.
    pub fn unknown_records(&self) -> u64 {
        self.settled.1
    }

    /// The steps up to the next point to resume at; nothing at the end of the input.
    pub fn next_steps(&mut self) -> io::Result<Option<Vec<Step>>> {
        while self.read_record()? {
            if self.log.held.len() > MOST_STEPS_HELD || self.log.calls.len() > MOST_STEPS_HELD {
                self.log.calls.clear();
            }
            if self.log.calls.is_empty() {
                self.settled = (self.bytes_read, self.unknown);
                return Ok(Some(std::mem::take(&mut self.log.held)));
            }
        }
        Ok(None)
    }

    /// The steps after the last such point.
    pub fn rest(&mut self) -> Vec<Step> {
        let mut steps = std::mem::take(&mut self.log.held);
        // The agent was at work, so what it said last closed nothing.
        steps.extend(self.log.calls.first().map(|call| {
            let outcome = Outcome::new(Status::Unfinished, "");
            let event = Event::Done { id: call.id.clone(), action: Action::Other, outcome };
            Step { time: self.log.time, folder: None, event }
        }));
        steps
    }

    /// Says whether there was one. A last line that is still being written is none.
    fn read_record(&mut self) -> io::Result<bool> {
        let mut line = Vec::new();
        let mut length =
            (&mut self.input).take(MOST_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        let mut is_finished = line.ends_with(b"\n");
        if length == MOST_LINE_BYTES && !is_finished {
            length += self.input.skip_until(b'\n')? as u64;
            (self.bytes_read, self.unknown) = (self.bytes_read + length, self.unknown + 1);
            return Ok(true);
        }
        let bare = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let is_blank = bare.is_empty();
        if bare == b"{" && !self.has_read_record {
            (&mut self.input).take(MOST_DOCUMENT_BYTES).read_to_end(&mut line)?;
            (length, is_finished) = (line.len() as u64, false);
        }
        let record = parse(&line);
        if length == 0 || (record.is_none() && !is_finished) {
            return Ok(false);
        }
        // A document is written anew each time, and so is always read from its start.
        let is_document = record.as_ref().is_some_and(|it| it["messages"].is_array());
        self.bytes_read += if is_document && self.bytes_read == 0 { 0 } else { length };
        self.has_read_record |= !is_blank;
        let is_known = is_blank || record.is_some_and(|record| self.log.read(&record));
        self.unknown += u64::from(!is_known);
        Ok(true)
    }
}

impl Log {
    /// Says whether the record was of a known kind.
    fn read(&mut self, record: &Value) -> bool {
        self.session.client = self.session.client.or_else(|| Client::of_record(record));
        self.set_time(&record["timestamp"]);
        match self.session.client {
            Some(Client::ClaudeCode | Client::Opencode) => claude::read(record, self),
            Some(Client::Codex) => codex::read(record, self),
            Some(Client::Gemini) => gemini::read(record, self),
            None => false,
        }
    }

    fn set_time(&mut self, time: &Value) {
        let time = time.as_str().and_then(|it| it.parse::<When>().ok());
        self.time = time.map(|it| it.start).or(self.time);
    }

    fn set_id(&mut self, id: &Value) {
        let id = id
            .as_str()
            .filter(|it| (1..=200).contains(&it.len()) && !it.contains(char::is_control));
        self.session.id = self.session.id.take().or(id.map(str::to_owned));
    }

    fn set_folder(&mut self, folder: Option<&str>) {
        if let Some(folder) = folder.filter(|it| !it.is_empty()) {
            self.session.first_folder.get_or_insert_with(|| folder.to_owned());
            self.session.folder = Some(folder.to_owned());
        }
    }

    fn push(&mut self, event: Event) {
        self.held.push(Step { time: self.time, folder: self.session.folder.clone(), event });
    }

    /// What stands in the user's name, less what the client added to it.
    fn user(&mut self, text: &str) {
        let text = user_text::typed(text);
        if text.starts_with(ASKING) {
            self.push(Event::Prodded);
        } else if !text.is_empty() {
            self.push(Event::User(text));
        }
    }

    fn agent(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(Event::Agent(text.trim().to_owned()));
        }
    }

    fn call(&mut self, id: &Value, action: Action) {
        let id = id.as_str().unwrap_or_default().to_owned();
        self.calls.push(Call { id, action, process: None });
    }

    fn take_call(&mut self, id: &Value) -> Option<Call> {
        let position = self.calls.iter().position(|it| it.id == id.as_str().unwrap_or_default())?;
        Some(self.calls.remove(position))
    }

    fn done(&mut self, id: String, action: Action, outcome: Outcome) {
        self.ended.truncate(32);
        self.ended.push_front(id.clone());
        self.push(Event::Done { id, action, outcome });
    }
}

/// The steps in the last `bytes` of a transcript.
pub(crate) fn tail(path: &Path, bytes: u64) -> io::Result<Steps<BufReader<File>>> {
    let mut file = BufReader::new(open(path)?);
    let length = file.get_ref().metadata()?.len();
    if length > bytes && path.extension().is_none_or(|it| it != "json") {
        file.seek(SeekFrom::Start(length - bytes))?;
        file.skip_until(b'\n')?;
    }
    Ok(Steps::new(file, Session::default()))
}

/// A pipe or a device would keep its reader waiting.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is no file"))
    }
}

/// How a call ended that a transcript has just recorded, for a client whose hooks do not say.
pub fn status_of(path: &Path, call: &str) -> Option<Status> {
    let (mut steps, mut all) = (tail(path, 128 << 10).ok()?, Vec::new());
    while let Some(next) = steps.next_steps().ok()? {
        all.extend(next);
    }
    all.into_iter().chain(steps.rest()).find_map(|step| match step.event {
        Event::Done { id, action: Action::Run { .. }, outcome } if id == call => {
            Some(outcome.status)
        }
        _ => None,
    })
}

/// A record, even one whose text JavaScript cut in the middle of an emoji.
fn parse(line: &[u8]) -> Option<Value> {
    let line = String::from_utf8_lossy(line);
    let line = line.trim_start_matches('\u{feff}');
    let mended = || {
        let is_surrogate = |rest: &str| {
            rest.get(..4)
                .and_then(|it| u16::from_str_radix(it, 16).ok())
                .is_some_and(|it| (0xD800..0xE000).contains(&it))
        };
        let parts = line.split("\\u").enumerate().map(|(position, part)| match position {
            0 => part.to_owned(),
            _ if is_surrogate(part) => format!("\\ufffd{}", &part[4..]),
            _ => format!("\\u{part}"),
        });
        parts.collect::<String>()
    };
    let record: Value =
        serde_json::from_str(line).or_else(|_| serde_json::from_str(&mended())).ok()?;
    record.is_object().then_some(record)
}

/// The text between an element's tags.
fn element<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim())
}
