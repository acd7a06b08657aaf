//! Keys of configuration files. A value is hashed as it is read, and kept nowhere.

mod json;
mod lines;
mod toml;
mod yaml;

use crate::parse::Lines;
use crate::record::{FileRecord, Fingerprints, Symbol, SymbolId, SymbolKind};

use crate::{Fingerprint, Language, Skip, finish, summary};

/// Files with more keys are data: translations, fixtures, generated schemas.
pub(crate) const MAX_KEYS: usize = 5000;
const MAX_NESTING: usize = 128;
const MAX_KEY_BYTES: usize = 200;

pub(crate) fn extract(language: Language, text: &str) -> Result<FileRecord, Skip> {
    let body = text.trim_start_matches('\u{feff}');
    let mut keys = Keys {
        record: FileRecord::empty(language, text),
        open: vec![Container { owner: Some(SymbolId::FILE), ..Container::default() }],
        offset: text.len() - body.len(),
    };
    match language {
        Language::Json => json::read(body, &mut keys)?,
        Language::Toml => toml::read(body, &mut keys)?,
        Language::Yaml => yaml::read(body, &mut keys)?,
        Language::Properties => lines::read_properties(body, &mut keys)?,
        _ => lines::read_env(body, &mut keys)?,
    }
    Ok(keys.finish(text))
}

/// A table or list that is being read.
#[derive(Default)]
struct Container {
    /// The key whose table this is. Keys inside a list are part of its value, and no claims.
    owner: Option<SymbolId>,
    is_list: bool,
    /// Set between a key and its value, to that key's symbol if it has one.
    awaited: Awaited,
    hash: Fingerprint,
    end: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Awaited {
    #[default]
    Key,
    Value(Option<SymbolId>),
}

/// Takes a file's keys and values in order, whatever its format.
struct Keys {
    record: FileRecord,
    /// The file itself, then the containers open in it.
    open: Vec<Container>,
    /// The length of the byte-order mark, which readers do not see.
    offset: usize,
}

impl Keys {
    fn top(&mut self) -> &mut Container {
        let last = self.open.len() - 1;
        &mut self.open[last]
    }

    fn wants_key(&mut self) -> bool {
        self.open.len() > 1 && !self.top().is_list && self.top().awaited == Awaited::Key
    }

    fn key(&mut self, name: &str, start: usize) -> Result<(), Skip> {
        if self.record.symbols.len() > MAX_KEYS {
            return Err(Skip::TooManyKeys);
        }
        let name = &name.replace("\r\n", "\n");
        let symbol = self.top().owner.map(|parent| self.declare(parent, name, start));
        let top = self.top();
        top.hash = top.hash.followed_by(Fingerprint::of_parts([name.as_str()]));
        top.awaited = Awaited::Value(symbol);
        Ok(())
    }

    fn declare(&mut self, parent: SymbolId, name: &str, start: usize) -> SymbolId {
        let name = summary::clip(name, MAX_KEY_BYTES);
        let qualname = match summary::clip(&self.record[parent].qualname, 2 * MAX_KEY_BYTES) {
            "" => name.to_owned(),
            outer => format!("{outer}.{name}"),
        };
        let start = (start + self.offset) as u32;
        let signature = Fingerprint::of_parts([name]);
        self.record.symbols.push(Symbol {
            kind: SymbolKind::ConfigKey,
            name: name.into(),
            key: format!("config:{qualname}"),
            signature: qualname.clone(),
            qualname,
            parent: Some(parent),
            bytes: start..start,
            fingerprints: Fingerprints { signature, ..Fingerprints::default() },
            ..Symbol::default()
        });
        SymbolId(self.record.symbols.len() as u32 - 1)
    }

    /// A plain value. `ty` tells the string `"1"` from the number.
    fn scalar(&mut self, ty: &str, value: &str, end: usize) -> Fingerprint {
        let hash = Fingerprint::of_parts([ty, &value.replace("\r\n", "\n")]);
        self.value(hash, end);
        hash
    }

    fn value(&mut self, hash: Fingerprint, end: usize) {
        let top = self.top();
        top.hash = top.hash.followed_by(hash);
        top.end = top.end.max(end);
        if let Awaited::Value(Some(symbol)) = std::mem::take(&mut top.awaited) {
            let symbol = &mut self.record[symbol];
            symbol.bytes.end = symbol.bytes.start.max((end + self.offset) as u32);
            symbol.fingerprints.body = hash;
            symbol.fingerprints.whole = symbol.fingerprints.signature.followed_by(hash);
        }
    }

    fn open(&mut self, is_list: bool) -> Result<(), Skip> {
        if self.open.len() > MAX_NESTING {
            return Err(Skip::TooDeep);
        }
        let owner = match self.top().awaited {
            _ if is_list => None,
            Awaited::Value(symbol) => symbol,
            Awaited::Key => (self.open.len() == 1).then_some(SymbolId::FILE),
        };
        self.open.push(Container {
            owner,
            is_list,
            hash: Fingerprint(u64::from(is_list)),
            ..Container::default()
        });
        Ok(())
    }

    /// Ends the innermost container, at `end` or with its last value.
    fn close(&mut self, end: usize) -> Fingerprint {
        let is_inner = self.open.len() > 1;
        let Some(container) = self.open.pop_if(|_| is_inner) else {
            self.record.has_errors = true;
            return Fingerprint::default();
        };
        self.value(container.hash, end.max(container.end));
        container.hash
    }

    fn finish(mut self, text: &str) -> FileRecord {
        while self.open.len() > 1 {
            self.record.has_errors = true;
            self.close(0);
        }
        // What did not parse may hold the change, so all of the text counts.
        let whole = if self.record.has_errors {
            Fingerprint::of_parts(text.split_whitespace())
        } else {
            self.top().hash
        };
        let mut record = self.record;
        record[SymbolId::FILE].fingerprints =
            Fingerprints { whole, body: whole, ..Fingerprints::default() };
        let lines = Lines::new(text);
        for symbol in &mut record.symbols {
            symbol.line_start = lines.at(symbol.bytes.start);
            symbol.name_line = symbol.line_start;
            symbol.line_end = lines.at(symbol.bytes.end.saturating_sub(1)).max(symbol.line_start);
        }
        finish::number_keys(&mut record);
        record
    }
}
