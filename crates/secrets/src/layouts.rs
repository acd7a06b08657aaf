//! Credentials that a heading names: a column of a table, a section of settings, and the data of
//! a Kubernetes `Secret`.

use crate::literals;
use crate::names::{Label, Link, label};
use crate::text::{indentation, is_in, is_name_letter, pieces};

const ABOUT_SECRETS: &str = "account hash id name project ref sha tenant user username version";

pub(crate) fn find<'t>(text: &'t str, found: &mut Vec<&'t str>) {
    if text.contains("kind: Secret") {
        text.split("\n---").for_each(|document| in_kubernetes_secret(document, found));
    }
    if text.contains("s]") {
        in_sections(text, found);
    }
    if text.contains(":5432:") {
        text.lines().for_each(|line| found.extend(in_pgpass(line.trim())));
    }
    if text.contains('|') {
        in_tables(text, found);
    }
}

/// `host:5432:database:user:V`.
fn in_pgpass(line: &str) -> Option<&str> {
    let [_, "5432", _, _, password] = line.splitn(5, ':').collect::<Vec<_>>()[..] else {
        return None;
    };
    (!line.contains(' ') && Label::Password.accepts(Link::Bound, password)).then_some(password)
}

/// The keys of `[secrets]` are named for what they open.
fn in_sections<'t>(text: &'t str, found: &mut Vec<&'t str>) {
    let mut is_inside = false;
    for line in text.lines().map(str::trim) {
        if let Some(heading) = line.strip_prefix('[') {
            let name = heading.trim_end_matches(']').rsplit('.').next().unwrap_or_default();
            is_inside = is_in("api_keys api-keys credentials passwords secrets tokens", name);
        } else if let Some((key, value)) = line.split_once('=').filter(|_| is_inside) {
            let is_about = pieces(key).last().is_none_or(|it| is_in(ABOUT_SECRETS, it));
            let value = literals::value(value.trim()).0;
            found
                .extend((!is_about && Label::Secret.accepts(Link::Nearby, value)).then_some(value));
        } else {
            is_inside &= line.starts_with(['#', ';']);
        }
    }
}

fn in_kubernetes_secret<'t>(document: &'t str, found: &mut Vec<&'t str>) {
    let Some(kind) = document.lines().find(|line| line.trim() == "kind: Secret") else { return };
    let mut is_data = false;
    for line in document.lines().filter(|line| !line.trim().is_empty()) {
        if indentation(line) <= indentation(kind) {
            is_data =
                is_in("data: stringData:", line.trim()) && indentation(line) == indentation(kind);
        } else if is_data && !line.contains("{{") && !line.trim().starts_with('#') {
            let (key, value) = line.split_once(": ").unwrap_or(("", line));
            let value = literals::value(value.trim()).0;
            let is_public = is_in("user username host port database type url", key.trim());
            let link = if key.is_empty() || is_public { Link::Nearby } else { Link::Bound };
            found.extend(Label::Password.accepts(link, value).then_some(value));
        }
    }
}

fn in_tables<'t>(text: &'t str, found: &mut Vec<&'t str>) {
    let cells = |row: &'t str| {
        row.trim().trim_matches('|').split('|').map(|it| it.trim().trim_matches('*'))
    };
    let (mut labels, mut previous) = (Vec::new(), "");
    for row in text.lines() {
        if !row.contains('|') {
            labels.clear();
        } else if row.contains("--") && row.chars().all(|it| "|-: ".contains(it)) {
            labels = cells(previous).map(label_of_heading).collect();
        } else {
            for (cell, label) in cells(row).zip(&labels) {
                let (value, rest) = literals::value(cell);
                let is_secret = rest.is_empty()
                    && label.is_some_and(|it: Label| it.accepts(Link::Likely, value));
                found.extend(is_secret.then_some(value));
            }
        }
        previous = row;
    }
}

/// The label of a name that may be several words, such as "API key".
pub(crate) fn label_of_heading(heading: &str) -> Option<Label> {
    label("", &heading.replace(|it| !is_name_letter(it), "_"))
}
