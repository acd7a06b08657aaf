//! Whether a decision record still stands, by the words that its templates use.

use moorline_formats::markdown::PlainLine;
use moorline_memory::notes::Status;

/// The lines that give a page's status: its section "Status", or a line `Status: …` near its top.
pub(super) fn status_lines(page: &[PlainLine]) -> Vec<&str> {
    let is_label = |text: &str| {
        let word = text.trim_matches(|it: char| !it.is_alphabetic());
        word.eq_ignore_ascii_case("status")
    };
    let mut sections = 0;
    for (at, line) in page.iter().enumerate() {
        sections += usize::from(line.is_heading);
        let below =
            || page[at + 1..].iter().take_while(|it| !it.is_heading).map(|it| it.text.trim());
        let labelled = line.text.split_once(':').filter(|(label, _)| is_label(label));
        match labelled.map(|(_, status)| status.trim_matches([':', ' '])) {
            _ if is_label(&line.text) && (line.is_heading || sections <= 1) => {
                return below().take(6).collect();
            }
            Some(status) if line.is_heading || sections <= 1 => {
                let successor =
                    below().take(6).filter(|it| retirement(it) == Some(Status::Superseded));
                return std::iter::once(status).chain(successor).collect();
            }
            _ => {}
        }
    }
    Vec::new()
}

/// How a status retires its record, if it does. "Supersedes …", "Partly superseded" and a
/// template's list of choices do not.
pub(super) fn retirement(status: &str) -> Option<Status> {
    let status = status.to_lowercase();
    let is_choice =
        status.starts_with(['{', '[']) || status.contains('|') || status.contains(" / ");
    if is_choice && status.contains("proposed") || status.contains("in part") {
        return None;
    }
    status.split([',', ';', ':', '(', '.', '→', '—', '–']).flat_map(|it| it.split(" - ")).find_map(
        |clause| {
            let mut words =
                clause.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty());
            let word = words
                .find(|it| !matches!(*it, "accepted" | "now" | "then" | "later" | "but" | "and"))?;
            // Not "Rejected requests are retried".
            let stands_alone = words.next().is_none_or(|next| {
                matches!(
                    next,
                    "by" | "in"
                        | "on"
                        | "as"
                        | "since"
                        | "with"
                        | "see"
                        | "because"
                        | "for"
                        | "adr"
                )
            });
            match word {
                _ if !stands_alone => None,
                "superseded" | "superceded" | "replaced" | "obsoleted" => Some(Status::Superseded),
                "abandoned" | "archived" | "declined" | "deprecated" | "obsolete" | "rejected"
                | "retired" | "reverted" | "revoked" | "withdrawn" => Some(Status::Archived),
                _ => None,
            }
        },
    )
}
