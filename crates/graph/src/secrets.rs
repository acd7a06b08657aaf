//! Source files that exist to hold credentials, such as `secrets.sh`. The graph keeps only their names.

use moorline_secrets::{Secrecy, secrecy};
use moorline_syntax::{ClaimScope, FileRecord};

/// Whether the text of the file at `path`, which gave `record`, must be neither stored nor shown.
pub fn holds_secrets(path: &str, record: &FileRecord) -> bool {
    match secrecy(path) {
        Secrecy::Public => false,
        Secrecy::Secret => true,
        Secrecy::SecretUnlessLogic => {
            !record.symbols.iter().any(|it| it.scope() == ClaimScope::Function)
        }
    }
}

/// Takes out of such a file's record what is copied from its text. Configuration has none of it.
pub(crate) fn keep_only_names(path: &str, record: &mut FileRecord) {
    if !record.language.is_config() && holds_secrets(path, record) {
        for symbol in &mut record.symbols {
            (symbol.signature, symbol.doc) = (symbol.name.to_string(), String::new());
        }
    }
}
