//! Tests with the real models, from the standard cache, and with servers on the loopback interface.
#![allow(clippy::unwrap_used)]

mod embedding;

use std::sync::{Arc, LazyLock};

use moorline_embed::{Config, Embedder, Hub, MINILM, Model};

fn real_hub() -> Hub {
    Hub::from_variables(|name| std::env::var(name).ok())
}

fn fetch(model: &str, hub: Hub) -> moorline_embed::Result<Arc<Model>> {
    Embedder::new(Config::new(hub).with_model(model)).fetch(|_| {})
}

static REAL_MINILM: LazyLock<Arc<Model>> = LazyLock::new(|| fetch(MINILM, real_hub()).unwrap());

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
