//! Tests with the real models, from the standard cache; with tiny models of every family, from
//! `tests/models`; and with servers on the loopback interface.
#![allow(clippy::unwrap_used)]

mod downloads;
mod embedding;
mod endpoint;
mod folders;
mod published;
mod server;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use moorline_embed::{Config, Embedder, Hub, MINILM, Model};

static REAL_MINILM: LazyLock<Arc<Model>> = LazyLock::new(|| fetch(MINILM, real_hub()).unwrap());

fn real_hub() -> Hub {
    Hub::from_variables(|name| std::env::var(name).ok())
}

fn fetch(model: &str, hub: Hub) -> moorline_embed::Result<Arc<Model>> {
    Embedder::new(Config::new(hub).with_model(model)).fetch(|_| {})
}

/// A file of the tiny model of `family`. They share one tokenizer.
fn tiny_file(family: &str, file: &str) -> PathBuf {
    let folder = if file == "tokenizer.json" { "" } else { family };
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models").join(folder).join(file)
}

const TINY_FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
fn assert_fails<T>(result: Result<T, impl std::fmt::Display>, reason: &str) {
    let message = result.map(drop).err().map(|error| error.to_string());
    assert!(
        message.as_ref().is_some_and(|message| message.contains(reason)),
        "wanted {reason:?}, got {message:?}"
    );
}
