//! Notes and Markdown blocks, for a person to read.

use serde_json::Value;

use super::freshness::render_freshness;
use super::{bold, dim, line, list, plain};

const WIDTH: usize = 96;

/// A numbered list of hits, or `empty`.
pub(crate) fn render_list(items: &Value, empty: &str) -> String {
    let hits = list(items).iter().zip(1..).map(|(item, number)| {
        let mut lines = vec![dim(&facts(item))];
        lines.extend(wrap(&line(&item["compressed_summary"])));
        lines.extend(render_freshness(item));
        if let Some(ranks) = item.get("explain") {
            let rank = |key: &str| ranks[key].as_u64().map_or("-".to_owned(), |it| it.to_string());
            let (words, meaning) = (rank("keyword_rank"), rank("dense_rank"));
            lines.push(dim(&format!(
                "score {}, rank {words} by words, {meaning} by meaning",
                item["score"]
            )));
        }
        format!("{number}. {}\n   {}\n", bold(&line(&item["title"])), lines.join("\n   "))
    });
    let text = hits.collect::<Vec<_>>().join("\n");
    if text.is_empty() { empty.to_owned() } else { text }
}

/// One item with its whole text.
pub(crate) fn render_item(item: &Value) -> String {
    let mut lines = vec![bold(&line(&item["title"])), dim(&facts(item)), String::new()];
    lines.push(plain(item["content"].as_str().unwrap_or_default()));
    let mut notes: Vec<String> =
        list(&item["source_refs"]).iter().map(|it| format!("source: {}", line(it))).collect();
    for (label, value) in [
        ("retired", &item["deprecation_reason"]),
        ("replaced by", &item["superseded_by"]["note_id"]),
    ] {
        notes.extend(value.is_string().then(|| format!("{label}: {}", line(value))));
    }
    notes.extend(render_freshness(item));
    if !notes.is_empty() {
        lines.push(format!("\n{}", notes.join("\n")));
    }
    lines.join("\n")
}

/// Where a block is, or what a note is; then the id to `show`.
fn facts(item: &Value) -> String {
    let mut facts = Vec::new();
    if item["source_path"].is_string() {
        facts.push(format!(
            "{}:{}-{}",
            line(&item["source_path"]),
            item["line_start"],
            item["line_end"]
        ));
    } else {
        facts.push(line(&item["note_kind"]));
        for (key, usual) in [("note_status", "active"), ("scope", "project")] {
            facts.extend((item[key] != usual).then(|| line(&item[key])));
        }
        facts.push(line(&item["freshness"]["state"]));
        facts.extend((item["pinned"] == true).then(|| "pinned".to_owned()));
        facts.push(line(&item["updated_at"]).chars().take("2026-01-01".len()).collect());
        facts.extend([line(&item["author"]), line(&item["branch"])]);
        facts.extend(list(&item["tags"]).iter().map(|tag| format!("#{}", line(tag))));
    }
    facts.push(line(&item["item_id"]));
    facts.retain(|fact| !fact.is_empty());
    facts.join("  ")
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|last| last.chars().count() + word.chars().count() < WIDTH) {
            Some(last) => last.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
