//! Notes and Markdown blocks, for a person to read.

use moorline_memory::notes::{Scope, Status};
use moorline_tools::results::Item;

use super::freshness::render_freshness;
use super::{bold, dim, one_line, plain};

const WIDTH: usize = 96;

/// A numbered list of hits, or `empty`.
pub(crate) fn render_list(items: &[Item], empty: &str) -> String {
    let hits = items.iter().zip(1..).map(|(item, number)| {
        let mut lines = vec![dim(&facts(item))];
        lines.extend(wrap(&one_line(item.compressed_summary.as_deref().unwrap_or_default())));
        lines.extend(render_freshness(item));
        if let Some(ranks) = &item.explain {
            let rank = |rank: Option<usize>| rank.map_or("-".to_owned(), |it| it.to_string());
            let (words, meaning) = (rank(ranks.keyword_rank), rank(ranks.dense_rank));
            let score = item.score.unwrap_or_default();
            lines.push(dim(&format!("score {score}, rank {words} by words, {meaning} by meaning")));
        }
        format!("{number}. {}\n   {}\n", bold(&one_line(&item.title)), lines.join("\n   "))
    });
    let text = hits.collect::<Vec<_>>().join("\n");
    if text.is_empty() { empty.to_owned() } else { text }
}

/// One item with its whole text.
pub(crate) fn render_item(item: &Item) -> String {
    let mut lines = vec![bold(&one_line(&item.title)), dim(&facts(item)), String::new()];
    lines.push(plain(item.content.as_deref().unwrap_or_default()));
    let mut notes = Vec::new();
    if let Some(details) = item.note.as_ref().and_then(|note| note.details.as_ref()) {
        let labelled = |label: &str, text: &str| format!("{label}: {}", one_line(text));
        notes.extend(details.source_refs.iter().map(|it| labelled("source", it)));
        notes.extend(details.deprecation_reason.iter().map(|it| labelled("retired", it)));
        notes.extend(details.superseded_by.iter().map(|it| labelled("replaced by", &it.note_id)));
    }
    notes.extend(render_freshness(item));
    if !notes.is_empty() {
        lines.push(format!("\n{}", notes.join("\n")));
    }
    lines.join("\n")
}

/// Where a block is, or what a note is; then the id to `show`.
fn facts(item: &Item) -> String {
    let mut facts = Vec::new();
    if let Some(block) = &item.block {
        facts.push(format!("{}:{}-{}", block.source_path, block.line_start, block.line_end));
        facts.extend(item.freshness().map(|it| it.label().to_owned()));
    }
    if let Some(commit) = &item.commit {
        facts.push(item.updated_at.timestamp().strftime("%Y-%m-%d").to_string());
        facts.extend(commit.paths.iter().cloned());
        facts.extend(commit.more_paths.map(|it| format!("and {it} more")));
        facts.extend(commit.still_there.map(|it| it.in_words().to_owned()));
        facts.extend(commit.reverted_by.iter().map(|it| format!("reverted by {it}")));
    }
    if let Some(note) = &item.note {
        facts.push(note.note_kind.to_string());
        facts.extend(note.note_status.filter(|it| *it != Status::Active).map(|it| it.to_string()));
        facts.extend((item.scope != Scope::Project).then(|| item.scope.to_string()));
        facts.extend(item.freshness().map(|it| it.label().to_owned()));
        facts.extend(note.earlier_form.iter().map(|it| format!("earlier form ({it})")));
        facts.extend(note.origin.iter().map(|file| format!("from the repository ({file})")));
        facts.extend(note.pinned.then(|| "pinned".to_owned()));
        facts.push(item.updated_at.timestamp().strftime("%Y-%m-%d").to_string());
        facts.extend(note.author.iter().chain(&note.branch).cloned());
        facts.extend(note.tags.iter().map(|tag| format!("#{tag}")));
    }
    facts.push(item.item_id.clone());
    one_line(&facts.join("  "))
}

pub(crate) fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|last| last.chars().count() + word.chars().count() < WIDTH) {
            Some(last) => last.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
