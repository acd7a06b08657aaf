//! Fitting a list of items into its budget.

use moorline_index::{QueryTerms, snippet, table_row};
use moorline_memory::notes::shorten;
use moorline_moored::Freshness;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Item;
use crate::arguments::Count;

/// Five items and their envelope stay under 2.5 KB.
const BYTES_PER_ITEM: usize = 440;
/// The lengths of summary and title to try, until a list fits.
const CUTS: &[(usize, usize)] =
    &[(320, 200), (240, 120), (180, 100), (140, 80), (100, 70), (70, 50), (45, 35), (30, 25)];

/// How much of each text a list shows.
#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
pub(crate) struct Budget {
    /// Characters of each summary, up to 2,000; by default as many as keep five items in 2.5 KB
    #[schemars(extend("x-unlisted" = true))]
    summary_chars: Option<Count<0, 2000>>,
}

/// Gives each item the part of its text that matches `query`, as much as the list has room for.
pub(crate) fn summarise(mut listed: Vec<(Item, String)>, query: &str, room: Budget) -> Vec<Item> {
    // Cells say nothing without the names of their columns.
    for (_, text) in listed.iter_mut().filter(|(_, text)| text.len() > CUTS[0].0) {
        if let Some(row) = table_row(text, &QueryTerms::new(query)) {
            *text = row;
        }
    }
    if let Some(Count(chars)) = room.summary_chars {
        let roomy = |(item, text): (Item, String)| Item {
            compressed_summary: Some(snippet(&text, query, chars)),
            ..item
        };
        return listed.into_iter().map(roomy).collect();
    }
    let budget = BYTES_PER_ITEM * listed.len().max(5);
    let (mut items, mut texts): (Vec<Item>, Vec<String>) = listed.into_iter().unzip();
    for (step, &(summary_chars, title_chars)) in CUTS.iter().enumerate() {
        for (item, text) in items.iter_mut().zip(&mut texts) {
            let summary = snippet(text, query, summary_chars);
            if step == 0 {
                text.clone_from(&summary);
            }
            item.compressed_summary = Some(summary);
            shorten(&mut item.title, title_chars);
            // Labels give way before the passage becomes too short to be of use.
            if summary_chars <= 70 {
                item.block
                    .iter_mut()
                    .flat_map(|keys| &mut keys.heading_path)
                    .for_each(|it| shorten(it, title_chars));
                if let Some(keys) = &mut item.note {
                    keys.relations.clear();
                    keys.tags.truncate(summary_chars / 8);
                }
            }
        }
        if size_without_extras(&items, summary_chars <= 100) <= budget {
            break;
        }
    }
    items
}

/// What the caller asked for on top, such as `explain`, does not squeeze the passages; nor do
/// diffs, nor any part of a verdict once the passages are `at_their_shortest` that is of use.
fn size_without_extras(items: &[Item], at_their_shortest: bool) -> usize {
    fn size(value: &impl Serialize) -> usize {
        serde_json::to_string(value).map_or(0, |text| text.len())
    }
    let verdict = |freshness: &Freshness| {
        let diffs = freshness.anchors.iter().filter_map(|anchor| anchor.diff.as_ref());
        if at_their_shortest && freshness.state.is_stale() {
            size(freshness)
        } else {
            diffs.map(size).sum()
        }
    };
    let extras =
        |item: &Item| item.explain.as_ref().map_or(0, size) + item.freshness().map_or(0, verdict);
    items.iter().map(|item| size(item) - extras(item)).sum()
}
