//! What is searched for each claim.

use moorline_index::Document;
use moorline_syntax::{FileRecord, ReferenceKind, SymbolKind, is_test_path};

use crate::id::FileKey;
use crate::{Claim, ClaimId};

/// Tests and configuration keys are many, so they have a collection of their own in the search
/// index, where they cannot crowd out the code.
pub(crate) const COLLECTIONS: [&str; 2] = ["code", "tests and keys"];

/// How many of the names that a function uses say what it does.
const USED_NAMES: usize = 16;

/// A configuration file with more keys is data, such as translations.
const EMBEDDED_KEYS: usize = 200;

/// The position in [`COLLECTIONS`] of a claim's collection.
pub(crate) fn collection(is_test: bool, kind: Option<SymbolKind>) -> usize {
    usize::from(is_test || kind == Some(SymbolKind::ConfigKey))
}

/// A document for each claim, by collection: its name, head, documentation and path, and the names
/// that it uses. Tests and data, which can be most of a project, get no vectors.
pub(crate) fn of_file(path: &str, record: &FileRecord) -> [Vec<Document>; 2] {
    let in_tests = is_test_path(path);
    let is_data = record.language.is_config() && record.symbols.len() > EMBEDDED_KEYS;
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
    let (file, mut documents) = (FileKey::of(path), [Vec::new(), Vec::new()]);
    for (symbol, used) in record.symbols.iter().zip(used) {
        let (is_file, is_test) = (symbol.kind == SymbolKind::File, in_tests || symbol.is_test);
        let title = if is_file { path } else { &symbol.qualname };
        let parts: [&str; 4] =
            [&symbol.signature, &symbol.doc, &used.join(" "), if is_file { "" } else { path }];
        let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        let key = ClaimId::within(file, &symbol.key).to_string();
        documents[collection(is_test, Some(symbol.kind))].push(if is_test || is_data {
            Document { key, keywords: format!("{title}\n{text}"), ..Document::default() }
        } else {
            Document { key, title: title.to_owned(), text, ..Document::default() }
        });
    }
    documents
}

/// It belongs with the code.
pub(crate) fn of_shared(claim: &Claim) -> Document {
    Document {
        key: claim.id.to_string(),
        title: claim.qualname.clone(),
        text: claim.signature.clone(),
        ..Document::default()
    }
}
