//! Sixteen processes write, edit, search and index one store while they are killed at random.
//! `MOORLINE_STRESS_KILLS` and `MOORLINE_STRESS_SEED` make a longer or another run.

use std::collections::HashSet;
use std::time::Duration;

use fastrand::Rng;
use moorline_db::{Deadline, Org, params};
use serde_json::{Value, json};

use crate::support::{Client, Sandbox, column, fact};

const PROCESSES: u64 = 16;
const ENTRIES_PER_BULK: usize = 20;

/// A write, known by a word that nothing else holds.
#[derive(Debug)]
enum Write {
    Note(String),
    /// Of the one note that every process edits.
    Edit(String),
    Bulk(String),
}

/// Long enough to span pages, with its word at both ends.
fn text_of(word: &str) -> String {
    format!("{word} {}{word}", "filler ".repeat(700))
}

impl Write {
    fn request(&self, shared: &str) -> (&'static str, Value) {
        match self {
            Self::Note(word) => ("remember_note", fact(word, &text_of(word))),
            Self::Edit(word) => ("update_note", json!({ "note_id": shared, "content": word })),
            Self::Bulk(word) => {
                let entries = vec![json!({ "text": word }); ENTRIES_PER_BULK];
                ("memory_upsert_bulk", json!({ "namespace": "stress", "entries": entries }))
            }
        }
    }

    /// How many of its parts a search finds whole, and how many it has.
    fn found(&self, server: &mut Client, versions: &HashSet<&str>) -> (usize, usize) {
        match self {
            Self::Edit(word) => (versions.contains(word.as_str()).into(), 1),
            Self::Bulk(word) => {
                let found = server.call(
                    "memory_search",
                    json!({ "namespace": "stress", "query": word, "top_k": 100 }),
                );
                (
                    column(&found["matches"], "text").iter().filter(|text| *text == word).count(),
                    ENTRIES_PER_BULK,
                )
            }
            Self::Note(word) => {
                let best = server.call(
                    "semantic_search",
                    json!({ "query": word, "source_filter": "notes", "limit": 1 }),
                )["items"][0]
                    .clone();
                let is_ours = best["title"] == *word;
                let is_whole = is_ours
                    && server.call("hydrate", json!({ "item_id": best["item_id"] }))["item"]["content"]
                        == text_of(word);
                (usize::from(is_ours) + usize::from(is_whole), 2)
            }
        }
    }
}

/// Works through `lives` servers, killing each in mid-call. Gives each write and whether it was acknowledged.
fn work(sandbox: &Sandbox, shared: &str, seed: u64, lives: u64) -> Vec<(Write, bool)> {
    let (mut random, mut ledger) = (Rng::with_seed(seed), Vec::new());
    for _ in 0..lives {
        let mut server = sandbox.serve();
        let calls = random.usize(1..8);
        for call in 1..=calls {
            let word: String =
                std::iter::repeat_with(|| char::from(*random.choice(b"bcfghjkmnpqrvwxz").unwrap()))
                    .take(14)
                    .collect();
            let write = match random.u8(0..8) {
                0..3 => Some(Write::Note(word.clone())),
                3 | 4 => Some(Write::Edit(word.clone())),
                5 => Some(Write::Bulk(word.clone())),
                _ => None,
            };
            let (tool, arguments) = write.as_ref().map_or_else(
                || read_or_index(sandbox, &word, &mut random),
                |it| it.request(shared),
            );
            let is_fatal = call == calls;
            if is_fatal {
                server.send("tools/call", json!({ "name": tool, "arguments": arguments }));
                // From a tenth of a millisecond to a tenth of a second, so that every phase of a call is hit.
                std::thread::sleep(Duration::from_secs_f64(1e-4 * 1000_f64.powf(random.f64())));
            } else {
                server.call(tool, arguments);
            }
            ledger.extend(write.map(|write| (write, !is_fatal)));
        }
    }
    ledger
}

fn read_or_index(sandbox: &Sandbox, word: &str, random: &mut Rng) -> (&'static str, Value) {
    let file = random.u8(0..10);
    sandbox.write(&format!("{file}.md"), format!("# Page\n\n{word}\n"));
    sandbox.write(&format!("m{file}.py"), format!("def {word}():\n    pass\n"));
    if random.bool() {
        ("tmf_warm", json!({}))
    } else {
        ("semantic_search", json!({ "query": "filler page" }))
    }
}

/// Every way in which the store breaks its promise.
fn audit(sandbox: &Sandbox, shared: &str, ledger: &[(Write, bool)]) -> Vec<String> {
    let mut server = sandbox.serve();
    let history = server.call("note_history", json!({ "note_id": shared }));
    let versions: HashSet<&str> = column(&history["versions"], "content").into_iter().collect();
    let mut faults = sandbox.database().check_integrity(&Deadline::none()).unwrap();
    let mut notes_found = 1;
    for (write, acknowledged) in ledger {
        let (found, parts) = write.found(&mut server, &versions);
        notes_found += usize::from(matches!(write, Write::Note(_)) && found > 0);
        if found != parts && (*acknowledged || found > 0) {
            faults.push(format!("{write:?} has {found} of {parts} parts"));
        }
    }
    if server.call("server_info", json!({}))["storage_stats"]["project_notes"] != notes_found {
        faults.push("a note is stored but cannot be found".to_owned());
    }
    faults
}

#[test]
fn no_kill_loses_an_acknowledged_write_or_tears_another() {
    let setting =
        |name: &str, usual: u64| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (lives, seed) = (
        setting("MOORLINE_STRESS_KILLS", 48).div_ceil(PROCESSES),
        setting("MOORLINE_STRESS_SEED", 1),
    );
    let sandbox = &Sandbox::offline();
    let shared = &sandbox.serve().remember(fact("Shared", "first"));
    let ledger: Vec<(Write, bool)> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..PROCESSES)
            .map(|it| scope.spawn(move || work(sandbox, shared, seed * PROCESSES + it, lives)))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert_eq!(audit(sandbox, shared, &ledger), [""; 0]);
    let acknowledged = ledger.iter().filter(|(_, acknowledged)| *acknowledged).count();
    println!(
        "{} kills, {acknowledged} acknowledged writes, {} in flight",
        lives * PROCESSES,
        ledger.len() - acknowledged
    );

    // The audit must notice a loss: one entry of one bulk write is taken behind the server's back.
    let victim = ledger.iter().find_map(|(write, acknowledged)| match write {
        Write::Bulk(word) if *acknowledged => Some(word),
        _ => None,
    });
    let plant = "DELETE FROM namespace_entries WHERE org = :org
                 AND id = (SELECT min(id) FROM namespace_entries WHERE org = :org AND content = ?1)";
    sandbox
        .database()
        .write(&Org::local(), &Deadline::none(), |tx| tx.execute(plant, params![victim]))
        .unwrap();
    assert_eq!(
        audit(sandbox, shared, &ledger),
        [format!("Bulk({:?}) has 19 of 20 parts", victim.unwrap())]
    );
}
