//! Anchors: their spellings, their mentions in a note, and verdicts on them.

use moorline_anchors::{Anchor, AnchorCache, Error, State};
use moorline_graph::Graph;
use moorline_memory::notes::{Kind, NoteText};
use moorline_store::Deadline;
use moorline_tree::{Checkout, Options, Tree};

use crate::files;
use crate::scratch::Scratch;

/// The first line is a spelling and the second a note. A project follows, and after a line
/// `>>>` what it then becomes.
pub fn anchors(input: &str) {
    let [spelling, note, projects] = input.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    let (before, after) = projects.split_once(">>>\n").unwrap_or((projects, ""));
    let scratch = Scratch::new();
    let tree_view = |project: &str| {
        files::write(project.as_bytes(), &scratch.path("shop"));
        let (checkout, data) = (Checkout::discover(scratch.path("shop")), scratch.path("data"));
        let tree = Tree::open(checkout, data, Options::default(), scratch.embedder());
        AnchorCache::new(Graph::new(tree), true).tree_view(&Deadline::none())
    };

    let then = tree_view(before);
    let note = NoteText::new("Title".to_owned(), note.to_owned(), Kind::Fact);
    let mut anchors = then.moor_mentions(&note).unwrap().anchors;
    match then.moor(spelling) {
        Ok(anchor) => anchors.push(anchor),
        Err(error) => assert!(matches!(error, Error::BadAnchor { .. }), "{error}"),
    }
    if anchors.is_empty() {
        return;
    }
    for anchor in &anchors {
        let stored: Anchor = serde_json::from_str(&serde_json::json!(anchor).to_string()).unwrap();
        assert_eq!(&stored, anchor, "changed by being stored");
        let verdict = then.judge(anchor).unwrap();
        assert!(matches!(verdict.state, State::Fresh | State::Unchecked), "born {verdict:?}");
    }

    let now = tree_view(after);
    for anchor in &anchors {
        if now.judge(anchor).unwrap().state == State::Changed {
            let verdict = now.judge(&now.confirm(anchor).unwrap()).unwrap();
            assert!(!verdict.state.is_stale(), "confirmed, yet {verdict:?}");
        }
    }
}
