//! What is searched for each claim.

use moorline_index::Document;
use moorline_syntax::{FileRecord, ReferenceKind, SymbolKind, is_test_path};

use crate::id::FileKey;
use crate::{Claim, ClaimId};

/// Facets that keep tests and configuration keys, which are many, from crowding out the code.
pub(crate) const MAIN: &str = "main";
pub(crate) const MINOR: &str = "minor";

/// How many of the names that a function uses say what it does.
const USED_NAMES: usize = 16;

/// A document for each claim: its name, head, documentation and path, and the names that it uses.
pub(crate) fn of_file(path: &str, record: &FileRecord) -> Vec<Document> {
    let in_tests = is_test_path(path);
    let mut used: Vec<Vec<&str>> = vec![Vec::new(); record.symbols.len()];
    for reference in record.references.iter().filter(|_| !in_tests) {
        if let Some(names) = used.get_mut(reference.from.0 as usize)
            && names.len() < USED_NAMES
            && reference.kind != ReferenceKind::UsesType
            && let Some(name) = record.last_name(reference.expr)
            && !names.contains(&name)
        {
            names.push(name);
        }
    }
    let file = FileKey::of(path);
    let documents = record.symbols.iter().zip(used).map(|(symbol, used)| {
        let is_minor = in_tests || symbol.is_test || symbol.kind == SymbolKind::ConfigKey;
        let is_file = symbol.kind == SymbolKind::File;
        let parts: [&str; 4] =
            [&symbol.signature, &symbol.doc, &used.join(" "), if is_file { "" } else { path }];
        Document {
            key: ClaimId::within(file, &symbol.key).to_string(),
            title: if is_file { path } else { &symbol.qualname }.to_owned(),
            text: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n"),
            facets: vec![if is_minor { MINOR } else { MAIN }.to_owned()],
            ..Document::default()
        }
    });
    documents.collect()
}

pub(crate) fn of_shared(claim: &Claim) -> Document {
    Document {
        key: claim.id.to_string(),
        title: claim.qualname.clone(),
        text: claim.signature.clone(),
        facets: vec![MAIN.to_owned()],
        ..Document::default()
    }
}
