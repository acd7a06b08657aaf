//! Every way in which the store and the tree's indexes break their promises.

use std::collections::HashSet;

use serde_json::json;

use super::worker::Worker;
use super::write::{Fate, Kind};
use crate::support::{Client, Sandbox, column};

pub(super) struct Report {
    pub(super) faults: Vec<String>,
    pub(super) whole_though_cut_off: usize,
}

pub(super) fn audit(sandbox: &Sandbox, shared_note: &str, workers: &[Worker<'_>]) -> Report {
    let mut report = Report { faults: sandbox.store_faults(), whole_though_cut_off: 0 };
    let mut server = sandbox.serve_by_keyword();
    let history = server.call("note_history", json!({ "note_id": shared_note }));
    let versions: HashSet<&str> = column(&history["versions"], "content").into_iter().collect();
    let (mut notes, mut entries) = (1, 0);
    for write in workers.iter().flat_map(|worker| &worker.ledger) {
        let (found, parts) = write.found(&mut server, &versions);
        notes += usize::from(write.kind == Kind::Note && found > 0);
        entries += if write.kind == Kind::Bulk { found } else { 0 };
        report.whole_though_cut_off += usize::from(write.fate == Fate::CutOff && found == parts);
        if found != parts && (write.fate == Fate::Acknowledged || found > 0) {
            report
                .faults
                .push(format!("{:?} {} has {found} of {parts} parts", write.kind, write.word));
        }
    }
    let stored_notes = &server.call("server_info", json!({}))["storage_stats"]["project_notes"];
    let stored_entries = &server.call("memory_namespaces", json!({}))["namespaces"][0]["count"];
    if stored_notes != notes || stored_entries != entries {
        report.faults.push("something is stored but cannot be found".to_owned());
    }
    for words in workers.iter().map(|worker| &worker.file_words) {
        for word in words {
            let expected = if words.last() == Some(word) { 2 } else { 0 };
            if indexes_holding(&mut server, word) != expected {
                report.faults.push(format!("{word} should be in {expected} of the tree's indexes"));
            }
        }
    }
    report
}

fn indexes_holding(server: &mut Client, word: &str) -> usize {
    let pages =
        server.titles("semantic_search", json!({ "query": word, "source_filter": "markdown" }));
    let function = server.call("tmf_callers", json!({ "qualname": word }));
    usize::from(pages.iter().any(|title| title == word))
        + usize::from(function["node_id"].is_string())
}
