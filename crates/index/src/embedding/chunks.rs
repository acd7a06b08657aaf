//! Texts to the vectors of their chunks.

use std::borrow::Cow;

use moorline_embed::{CORES, Model, Role};
use moorline_scoring::vector::{Rows, quantize};
use moorline_secrets::Syntax;
use moorline_sql::Deadline;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128_with_seed};

use super::Refusal;
use super::stored_model::{signature, signature_cosine};
use crate::Index;
use crate::dense::Vectors;

/// Chunks embedded between two looks at the deadline, for each core.
const CHUNKS_PER_STEP: usize = 8;
const MAX_UNFINISHED: usize = 32_768;
const SAME_BUT_FOR_ROUNDING: f32 = 0.998;

/// The chunks of work that was cut short, by key. Without them, a text that takes longer than
/// the caller's turns would be begun again for ever.
pub(crate) type PartialVectors = Mutex<FxHashMap<u128, Vec<u8>>>;

/// Vectors kept outside an index, so that text which several indexes hold is embedded once.
/// A key stands for a model and a text. A cache may lose anything.
pub trait VectorCache: Send + Sync {
    /// What was put under each key.
    fn get(&self, keys: &[u128]) -> Vec<Option<Vec<u8>>>;
    /// Keeps these entries.
    fn put(&self, entries: &[(u128, Vec<u8>)]);
}

pub(crate) enum Failure {
    Model(moorline_embed::Error),
    Database(moorline_sql::Error),
}

/// The text with asterisks over its credentials, so that every byte keeps its place. It is searched
/// whole, since a chunk may begin after the name or the armour that gives a credential away.
fn without_credentials(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for secret in moorline_secrets::find(text, Syntax::Prose) {
        let asterisks = "*".repeat(secret.range.len());
        masked.to_mut().replace_range(secret.range, &asterisks);
    }
    masked
}

impl Index {
    /// The vectors of each text. Between stretches of work, of which at least one is done,
    /// `on_step` is called and the deadline checked.
    pub(crate) fn embed(
        &self,
        model: &Model,
        texts: &[&str],
        refusal: Refusal,
        deadline: &Deadline,
        on_step: &mut dyn FnMut() -> moorline_sql::Result<()>,
    ) -> Result<Vec<Vectors>, Failure> {
        let (mut places, mut chunks) = (Vec::new(), Vec::new());
        let as_sent =
            |text| if self.embedder.is_remote() { without_credentials(text) } else { text.into() };
        let sent: Vec<Cow<'_, str>> = texts.iter().copied().map(as_sent).collect();
        for (owner, text) in texts.iter().enumerate() {
            for span in model.split(text) {
                chunks.push(&sent[owner][span.clone()]);
                places.push((owner, span));
            }
        }
        let seed = self.seed(model);
        let keys: Vec<u128> =
            chunks.iter().map(|chunk| xxh3_128_with_seed(chunk.as_bytes(), seed)).collect();
        let mut rows: Vec<Vec<u8>> = {
            let unfinished = self.unfinished.lock();
            keys.iter().map_while(|key| unfinished.get(key).cloned()).collect()
        };
        let mut work = || {
            while rows.len() < chunks.len() {
                let step = rows.len()..chunks.len().min(rows.len() + CHUNKS_PER_STEP * *CORES);
                match self.rows(model, &chunks[step.clone()], &keys[step.clone()]) {
                    Ok(made) => rows.extend(made),
                    Err(error)
                        if refusal == Refusal::LeaveOut && error.may_be_the_texts_fault() =>
                    {
                        for at in step {
                            let row = self.row_unless_refused(model, chunks[at], keys[at]);
                            rows.push(row.map_err(Failure::Model)?);
                        }
                    }
                    Err(error) => return Err(Failure::Model(error)),
                }
                if rows.len() < chunks.len() {
                    deadline.check().and_then(|()| on_step()).map_err(Failure::Database)?;
                }
            }
            Ok(())
        };
        let outcome = work();
        let mut unfinished = self.unfinished.lock();
        if let Err(failure) = outcome {
            if unfinished.len() > MAX_UNFINISHED {
                unfinished.clear();
            }
            unfinished.extend(keys.into_iter().zip(rows));
            return Err(failure);
        }
        let mut all = vec![Vectors::default(); texts.len()];
        for (((owner, span), key), row) in places.into_iter().zip(keys).zip(rows) {
            unfinished.remove(&key);
            if !row.is_empty() {
                all[owner].add_span(&span);
                all[owner].rows.extend(row);
            }
        }
        Ok(all)
    }

    /// What the keys of a model's vectors begin from. A server's signature differs a little each
    /// time, so the cache keeps the first.
    fn seed(&self, model: &Model) -> u64 {
        let name = xxh3_64(model.id().as_bytes());
        let Some(cache) = self.vector_cache.as_ref().filter(|_| self.embedder.is_remote()) else {
            return xxh3_64_with_seed(&signature(model), name);
        };
        let kept = cache.get(&[name.into()]).pop().flatten();
        let first =
            kept.filter(|kept| signature_cosine(model.signature(), kept) >= SAME_BUT_FOR_ROUNDING);
        let first = first.unwrap_or_else(|| {
            cache.put(&[(name.into(), signature(model))]);
            signature(model)
        });
        xxh3_64_with_seed(&first, name)
    }

    /// The quantised vector of each chunk, from the cache or else from the model.
    pub(super) fn rows(
        &self,
        model: &Model,
        chunks: &[&str],
        keys: &[u128],
    ) -> moorline_embed::Result<Vec<Vec<u8>>> {
        let cached = self.vector_cache.iter().flat_map(|cache| cache.get(keys));
        let mut rows: Vec<Vec<u8>> = cached.map(Option::unwrap_or_default).collect();
        rows.resize(chunks.len(), Vec::new());

        let stride = Rows::stride(model.dimensions());
        let missing: Vec<usize> =
            (0..chunks.len()).filter(|&at| rows[at].len() != stride).collect();
        let vectors = match missing[..] {
            [] => return Ok(rows),
            // A single write goes ahead of bulk work.
            [only] => vec![model.embed(chunks[only], Role::Passage)?],
            _ => model.embed_many(
                &missing.iter().map(|&at| chunks[at]).collect::<Vec<_>>(),
                Role::Passage,
            )?,
        };
        for (&at, vector) in missing.iter().zip(vectors) {
            rows[at].clear();
            quantize(&vector, &mut rows[at]);
        }
        if let Some(cache) = &self.vector_cache {
            cache.put(&missing.iter().map(|&at| (keys[at], rows[at].clone())).collect::<Vec<_>>());
        }
        Ok(rows)
    }
}
