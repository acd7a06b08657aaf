//! Names and paths that a note gives, and that moved code no longer has.

use moorline_statement::words::{fold, occurrences};
use moorline_statement::{Conflict, Mention, Shape, Statement};
use moorline_store::notes::Anchor;

use crate::Verdict;
use crate::mentions::is_tooling;
use crate::tree_view::{Document, own_name};

/// A name that the note gives, and that the code has given up for another.
pub(super) fn renaming(
    statement: &Statement,
    old: &str,
    document: &Document,
    verdict: &Verdict,
) -> Option<Conflict> {
    let today = &document.symbol_by_key(&verdict.place.as_ref()?.key)?.qualname;
    let is_given = |name: &str| {
        statement
            .mentions
            .iter()
            .any(|it| it.shape != Shape::Path && occurrences(&it.text, name).next().is_some())
    };
    let is_kept = |name: &str| document.declared().iter().any(|it| it.name == name);
    // A member of another class has moved, unless all that class's name has changed is its spelling.
    let mut names = old
        .rsplit('.')
        .zip(today.rsplit('.'))
        .enumerate()
        .filter(|(at, (was, is))| *at == 0 || fold(was) == fold(is));
    let (_, (was, is)) =
        names.find(|(_, (was, is))| was != is && is_given(was) && !is_kept(was))?;
    Some(Conflict { note_says: was.to_owned(), code_says: is.to_owned() })
}

/// A path that the note gives for its own sake, and under which the file is no longer found.
pub(super) fn relocation(
    statement: &Statement,
    anchors: &[Anchor],
    anchor: &Anchor,
    verdict: &Verdict,
) -> Option<Conflict> {
    let (old, new) = (&anchor.latest().path, &verdict.place.as_ref()?.path);
    let mut spellings = statement.mentions.iter().map(|it| it.text.trim_start_matches("./"));
    let given =
        spellings.find(|it| it.contains(['/', '.']) && old.ends_with(it) && !new.ends_with(it))?;
    // Beside the name of some code, a path is only a pointer.
    let is_named = |it: &Anchor| {
        let name = own_name(&it.latest().qualname);
        let spells = |it: &Mention| it.is_deliberate() && own_name(&it.text) == name;
        !is_tooling(&it.latest().path) && statement.mentions.iter().any(spells)
    };
    (anchor.mentioned && !anchors.iter().any(is_named))
        .then(|| Conflict { note_says: given.to_owned(), code_says: new.clone() })
}
