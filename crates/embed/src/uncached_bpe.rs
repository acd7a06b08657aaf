//! Byte-pair encoding without its cache of words.
//!
//! The library keeps that cache on every thread that tokenizes, up to 3 MB each, and can only
//! switch it off in a vocabulary that is not yet part of a tokenizer.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tokenizers::models::bpe::{BPE, BpeTrainer};
use tokenizers::{Model, ModelWrapper, Result, Token};

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct UncachedBpe(BPE);

impl From<UncachedBpe> for ModelWrapper {
    fn from(UncachedBpe(mut model): UncachedBpe) -> Self {
        model.resize_cache(0);
        model.into()
    }
}

impl Model for UncachedBpe {
    type Trainer = BpeTrainer;

    fn tokenize(&self, sequence: &str) -> Result<Vec<Token>> {
        self.0.tokenize(sequence)
    }

    fn token_to_id(&self, token: &str) -> Option<u32> {
        self.0.token_to_id(token)
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        self.0.id_to_token(id)
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        self.0.get_vocab()
    }

    fn get_vocab_size(&self) -> usize {
        self.0.get_vocab_size()
    }

    fn save(&self, folder: &Path, prefix: Option<&str>) -> Result<Vec<PathBuf>> {
        self.0.save(folder, prefix)
    }

    fn get_trainer(&self) -> BpeTrainer {
        self.0.get_trainer()
    }
}
