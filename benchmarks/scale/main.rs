//! How search scales with the number of entries. Prints one line of JSON for each size.
//!
//! `cargo run --release --example scale -- DATA_SET WORK_DIR MODEL 500 100000 1000000`
//!
//! `DATA_SET` is a folder of the quality benchmark's format. Databases that are already in
//! `WORK_DIR` are searched again, not rebuilt.
#![allow(clippy::print_stdout)]

mod entries;
mod measure;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use moorline_embed::{Config, Embedder, Hub};
use moorline_index::{Filter, Index, Mode, Query, SCHEMA};
use moorline_sql::Deadline;
use moorline_sql::{Database, Durability, Schema};
use serde_json::{Value, json};

use entries::{Pool, texts};
use measure::{LIMIT, Searcher, cpu_milliseconds, milliseconds, percentile};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TABLES: Schema = Schema { kind: "benchmark", application_id: 1, migrations: &[&[SCHEMA]] };
const QUERIES: usize = 100;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [flag, data, file, model] if flag == "--new-process" => {
            println!("{}", new_process(Path::new(data), Path::new(file), model)?);
        }
        [data, work, model, sizes @ ..] if !sizes.is_empty() => {
            let (embedder, mut pool) = (embedder(model), None);
            embedder.fetch(|_| {})?;
            for size in sizes {
                let file = Path::new(work).join(format!("{size}.db"));
                let written = if file.exists() {
                    None
                } else {
                    let pool = match &pool {
                        Some(pool) => pool,
                        None => pool.insert(Pool::new(Path::new(data), &embedder)?),
                    };
                    Some(pool.fill(&open(&file, &embedder)?, size.parse()?)?)
                };
                let mut figures = warm(Path::new(data), &file, &embedder)?;
                figures["entries"] = json!(size.parse::<u64>()?);
                figures["written_per_second"] = json!(written);
                let mut child = Command::new(std::env::current_exe()?);
                child.args(["--new-process", data]).arg(&file).arg(model);
                figures["new_process"] = serde_json::from_slice(&child.output()?.stdout)?;
                println!("{figures}");
            }
        }
        _ => return Err("usage: scale DATA_SET WORK_DIR MODEL SIZE...".into()),
    }
    Ok(())
}

fn embedder(model: &str) -> Embedder {
    Embedder::new(
        Config::new(Hub::from_variables(|name| std::env::var(name).ok())).with_model(model),
    )
}

fn open(file: &Path, embedder: &Embedder) -> Result<Index> {
    Ok(Index::new(Database::open_sqlite(file, &TABLES, Durability::Synced)?, embedder.clone()))
}

fn questions(data: &Path) -> Result<Vec<String>> {
    Ok(texts(&data.join("queries.jsonl"))?.into_iter().take(QUERIES).collect())
}

/// The figures of a process that has searched before.
fn warm(data: &Path, file: &Path, embedder: &Embedder) -> Result<Value> {
    let (questions, mut embedding, mut queries) = (questions(data)?, Vec::new(), Vec::new());
    for text in &questions {
        let started = Instant::now();
        queries.push(Query::new(text, Mode::Hybrid, LIMIT, embedder, &Deadline::none()));
        embedding.push(milliseconds(started));
    }
    let searcher = Searcher { index: open(file, embedder)?, collection: entries::MAIN };
    let small = Searcher { index: searcher.index.clone(), collection: entries::SMALL };
    let everything = Filter::default();
    let filtered =
        Filter { all: vec![vec![entries::facet(3)]], since: Some(100), ..Filter::default() };
    searcher.search(queries.last().ok_or("the data set has no queries")?, &everything)?;
    let (writer, before) = (open(file, embedder)?, cpu_milliseconds());
    let plain = searcher.times(&queries, &everything)?;
    let cpu =
        cpu_milliseconds().zip(before).map(|(after, before)| (after - before) / plain.len() as f64);
    Ok(json!({
        "model": embedder.model_id(),
        "embed_query_ms": percentile(&embedding, 50),
        "search_ms": percentile(&plain, 50),
        "search_mean_cpu_ms": cpu,
        "search_p95_ms": percentile(&plain, 95),
        "filtered_ms": percentile(&searcher.times(&queries, &filtered)?, 50),
        "small_neighbour_ms": percentile(&small.times(&queries, &everything)?, 50),
        "after_other_write_ms": percentile(&searcher.times_after_writes(&queries, &writer)?, 50),
        "exact": searcher.against_exact_scan(&questions)?,
        "file_mb": std::fs::metadata(file)?.len() / 1_000_000,
        "load_average": std::fs::read_to_string("/proc/loadavg").ok().map(|line| line[..4].to_owned()),
    }))
}

/// The time to the first answer, the model's loading included, and the memory after many more.
fn new_process(data: &Path, file: &Path, model: &str) -> Result<Value> {
    let (questions, started, embedder) = (questions(data)?, Instant::now(), embedder(model));
    let searcher = Searcher { index: open(file, &embedder)?, collection: entries::MAIN };
    let mut first = None;
    for text in &questions {
        let query = Query::new(text, Mode::Hybrid, LIMIT, &embedder, &Deadline::none());
        let ready = milliseconds(started);
        searcher.search(&query, &Filter::default())?;
        first.get_or_insert((ready, milliseconds(started)));
    }
    let (model_ms, first_search_ms) = first.ok_or("the data set has no queries")?;
    Ok(json!({
        "first_search_ms": first_search_ms,
        "of_which_model_ms": model_ms,
        "resident_mb": memory("VmRSS:"),
        "private_mb": memory("RssAnon:"),
    }))
}

/// A line of the process's status in megabytes, on Linux.
fn memory(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024 / 1_000_000)
}
