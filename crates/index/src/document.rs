//! Documents, and the work done on them before a transaction begins.

use std::collections::{HashMap, HashSet};

use moorline_scoring::analysis::{self, Counts, Term};
use moorline_scoring::conversation::{Shape, is_role, speaker_term};
use moorline_scoring::vector::quantize;
use moorline_sql::Deadline;
use xxhash_rust::xxh3::xxh3_64;

use crate::Index;
use crate::dense::Vectors;
use crate::embedding::{Refusal, with_timeout};
use crate::keyword::{Entry, TurnPosition};

/// Past this many bytes, embedding at once would keep the writer waiting for seconds.
const MAX_BYTES_EMBEDDED_NOW: usize = 64 * 1024;

/// Something to be found.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// The owner's name for it, unique in its collection.
    pub key: String,
    /// Searched with the text, and never part of a passage.
    pub title: String,
    /// All of it is searchable, however long.
    pub text: String,
    /// More words to be found by. They are not embedded, and never part of a passage.
    pub keywords: String,
    /// The terms of a text that is not kept here, such as a source file.
    pub counts: Counts,
    /// Labels that a [`Filter`](crate::Filter) can ask for, compared exactly.
    pub facets: Vec<String>,
    /// Microseconds since the epoch.
    pub time: i64,
    /// Its place in a conversation, if it has one.
    pub turn: Option<Turn>,
}

/// Where a document stands in a conversation.
#[derive(Debug, Clone, Default)]
pub struct Turn {
    /// The conversation.
    pub thread: String,
    /// Orders turns of equal time. If it is equal too, they stand in the order of writing.
    pub order: i64,
    /// The name of whoever spoke, or else their role.
    pub speaker: String,
}

/// When documents get their vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Embed {
    /// At once if the model is loaded and the text is not huge; otherwise later.
    Now,
    /// From the queue.
    Later,
}

/// Documents that are analysed, and perhaps embedded, ready for [`Index::put`].
#[derive(Default)]
pub struct Prepared {
    pub(crate) documents: Vec<Analysed>,
    /// Each term with a document's position and how often it occurs there, sorted.
    pub(crate) postings: Vec<(Term, u32, u32)>,
    /// The width of the documents' vectors, if they have them.
    pub(crate) dimensions: Option<usize>,
}

pub(crate) struct Analysed {
    pub(crate) key: String,
    pub(crate) body: String,
    pub(crate) text_start: usize,
    pub(crate) digest: u64,
    pub(crate) entry: Entry,
    pub(crate) vectors: Option<Vectors>,
    /// It is found by its counts alone, and so never joins the queue.
    pub(crate) is_only_counted: bool,
}

impl Prepared {
    /// The width of the vectors that were made, if any were.
    pub fn dimensions(&self) -> Option<usize> {
        self.dimensions
    }

    /// Gives each document the unit vector that `vector_of` has for its key, as one chunk. For
    /// vectors of this index's model that were made elsewhere; one of another width is left out.
    pub fn with_vectors(
        mut self,
        dimensions: usize,
        mut vector_of: impl FnMut(&str) -> Vec<f32>,
    ) -> Self {
        self.dimensions = Some(dimensions);
        for document in &mut self.documents {
            let vector = vector_of(&document.key);
            document.vectors = (vector.len() == dimensions).then(|| {
                let mut vectors = Vectors::default();
                vectors.add_span(&(0..document.body.len()));
                quantize(&vector, &mut vectors.rows);
                vectors
            });
        }
        self
    }

    /// Takes over the vectors that `earlier` has for the same texts.
    pub fn take_vectors_of(&mut self, earlier: Self) {
        let mut made: HashMap<u64, Vectors> =
            earlier.documents.into_iter().filter_map(|it| Some((it.digest, it.vectors?))).collect();
        for document in &mut self.documents {
            document.vectors = made.remove(&document.digest);
        }
        self.dimensions = earlier.dimensions;
    }
}

impl Index {
    /// Does the slow part of a write, outside any transaction. Of documents with one key the last
    /// is kept. If the model fails, the vectors are left to the queue.
    pub fn prepare(
        &self,
        mut documents: Vec<Document>,
        embed: Embed,
        deadline: &Deadline,
    ) -> Prepared {
        let mut keys = HashSet::new();
        documents.reverse();
        documents.retain(|document| keys.insert(document.key.clone()));

        let (mut prepared, mut terms) = (Prepared::default(), Vec::new());
        for (position, document) in (0..).zip(documents.into_iter().rev()) {
            let Document { key, title, text, keywords, counts, facets, time, turn } = document;
            let text_length = text.len();
            let place = turn.as_ref().map(|turn| place(turn, &text));
            let body = body(&title, text, turn.as_ref());
            terms.clear();
            terms.extend(facets.iter().map(|facet| Term::facet(facet)));
            let length = analysis::terms(&body, |term, _| terms.push(term))
                + analysis::terms(&keywords, |term, _| terms.push(term))
                + counts.words;
            terms.sort_unstable();
            let is_only_counted = body.is_empty() && !counts.terms.is_empty();
            let mut more = counts.terms;
            prepared.postings.extend(terms.chunk_by(Term::eq).map(|run| {
                (run[0], position, run.len() as u32 + more.remove(&run[0]).unwrap_or(0))
            }));
            prepared.postings.extend(more.into_iter().map(|(term, count)| (term, position, count)));
            prepared.documents.push(Analysed {
                key,
                text_start: body.len() - text_length,
                digest: xxh3_64(body.as_bytes()),
                body,
                entry: Entry { id: position, length, time, place },
                vectors: None,
                is_only_counted,
            });
        }
        prepared.postings.sort_unstable();
        if embed == Embed::Now {
            self.embed_now(&mut prepared, deadline);
        }
        prepared
    }

    fn embed_now(&self, prepared: &mut Prepared, deadline: &Deadline) {
        let bodies: Vec<&str> = prepared.documents.iter().map(|document| &*document.body).collect();
        if bodies.iter().map(|body| body.len()).sum::<usize>() > MAX_BYTES_EMBEDDED_NOW {
            return;
        }
        let Ok(model) = self.embedder.model(std::time::Duration::ZERO) else { return };
        let model = with_timeout(&model, deadline);
        let Ok(vectors) =
            self.embed(&model, &bodies, Refusal::Fail, &Deadline::none(), &mut || Ok(()))
        else {
            return;
        };
        prepared.dimensions = Some(model.dimensions());
        for (document, vectors) in prepared.documents.iter_mut().zip(vectors) {
            document.vectors = Some(vectors);
        }
    }
}

fn place(turn: &Turn, text: &str) -> TurnPosition {
    TurnPosition {
        thread: xxh3_64(turn.thread.as_bytes()) | 1,
        order: turn.order,
        speaker: speaker_term(&turn.speaker),
        shape: Shape::of(text),
    }
}

/// What is searched: the text after its title, or after the name of whoever said "I" in it.
fn body(title: &str, text: String, turn: Option<&Turn>) -> String {
    let name =
        turn.map(|turn| &*turn.speaker).filter(|name| !is_role(name) && !text.starts_with(name));
    match name {
        _ if !title.is_empty() => format!("{title}\n{text}"),
        Some(name) => format!("{name}: {text}"),
        None => text,
    }
}
