//! Embeds the `text` of each line of JSON on standard input, and writes the vectors to standard
//! output as little-endian 32-bit floats. Figures go to standard error as one line of JSON.
//!
//! `cargo run --release --example embed -- MODEL query|passage < texts.jsonl > vectors.f32`
#![allow(clippy::print_stderr)]

use std::io::{self, Write};
use std::time::Instant;

use moorline_embed::{Config, Embedder, Hub, Role};
use serde::Deserialize;

#[derive(Deserialize)]
struct Line {
    text: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (name, role) = match &arguments[..] {
        [name, role] if role == "query" => (name, Role::Query),
        [name, role] if role == "passage" => (name, Role::Passage),
        _ => return Err("usage: embed MODEL query|passage < texts.jsonl > vectors.f32".into()),
    };
    let lines = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<Line>();
    let texts = lines.map(|line| Ok(line?.text)).collect::<serde_json::Result<Vec<_>>>()?;

    let started = Instant::now();
    let hub = Hub::from_variables(|name| std::env::var(name).ok());
    let model = Embedder::new(Config::new(hub).with_model(name)).fetch(|_| {})?;
    let loaded = Instant::now();
    let vectors = model.embed_many(&texts, role)?;
    let figures = serde_json::json!({
        "texts": texts.len(),
        "dimensions": model.dimensions(),
        "load_seconds": (loaded - started).as_secs_f64(),
        "embed_seconds": loaded.elapsed().as_secs_f64(),
    });

    let bytes: Vec<u8> = vectors.iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
    io::stdout().write_all(&bytes)?;
    eprintln!("{figures}");
    Ok(())
}
