//! From an anchor as it is spelled to the one thing that it names.

use std::sync::Arc;

use moorline_graph::{ClaimId, dotted_name};
use moorline_store::notes::AnchorKind;
use moorline_syntax::{ClaimScope, Language, SymbolKind};
use moorline_tree::file_name;

use super::Target;
use super::names::{named_in, nearest};
use super::namesakes::{keep_definitions, keep_overloads};
use crate::judge::CodeSpan;
use crate::tree_view::{Document, TreeView};
use crate::{Error, Result};

const MOST_CANDIDATES: usize = 10;

impl TreeView {
    /// With `suggest`, a failure to find anything says what may have been meant, which takes longer.
    pub(crate) fn find(&self, spelling: &str, suggest: bool) -> Result<Target> {
        let spelling = spelling.trim().trim_matches('`');
        if let Some(id) = ClaimId::parse(spelling) {
            return self.find_claim(id);
        }
        if let Some(target) = self.at_exact_path(spelling)? {
            return Ok(target);
        }
        let is_file = |left: &str| {
            left.contains(['/', '.'])
                || (left.contains('\\') && dotted_name(left).is_none())
                || self.document(left).is_some()
        };
        if let Some((path, name)) = spelling.split_once("::").filter(|(left, _)| is_file(left)) {
            return find_symbol(&self.find_file(path, suggest)?, name);
        }
        if let Some((path, lines)) = split_lines(spelling) {
            return find_lines(&self.find_file(path, suggest)?, lines);
        }
        let name = dotted_name(spelling);
        let found =
            name.as_deref().map(|name| self.declarations(name)).transpose()?.unwrap_or_default();
        if !found.is_empty() {
            return only(found, spelling);
        }
        match (self.find_by_ending(spelling, suggest), name) {
            (Err(Error::BadAnchor { problem, candidates }), Some(name))
                if suggest && candidates.is_empty() && Language::of_path(spelling).is_none() =>
            {
                Err(Error::BadAnchor { problem, candidates: self.names_near(&name)? })
            }
            (found, _) => found,
        }
    }

    fn at_exact_path(&self, spelling: &str) -> Result<Option<Target>> {
        let path = self.tree_path(spelling)?;
        if path.is_empty() {
            return Err(Error::bad_anchor("names no part of the project"));
        }
        Ok(match self.document(&path) {
            Some(document) => Some(Target::Code(AnchorKind::File, CodeSpan::of_file(&document))),
            None => self.has_folder(&path).then(|| Target::Folder(path + "/")),
        })
    }

    fn find_file(&self, spelling: &str, suggest: bool) -> Result<Arc<Document>> {
        if let Some(document) = self.document(&self.tree_path(spelling)?) {
            return Ok(document);
        }
        match self.find_by_ending(spelling, suggest)? {
            Target::Code(_, span) => Ok(span.document),
            Target::Folder(path) => {
                Err(Error::bad_anchor(format!("names a part of {path}, which is a folder")))
            }
        }
    }

    /// The one file or folder whose path ends so.
    fn find_by_ending(&self, spelling: &str, suggest: bool) -> Result<Target> {
        let path = self.tree_path(spelling)?;
        let files = self.files_like(&path)?;
        let (file, folder) = (format!("/{path}"), format!("/{path}/"));
        let mut found: Vec<&str> = Vec::new();
        for other in files.keys() {
            found.extend(other.ends_with(&file).then_some(&**other));
            // A bare word is more likely a name than a folder somewhere below.
            let at = other.find(&folder).filter(|_| spelling.contains('/'));
            found.extend(at.map(|at| &other[..at + folder.len()]));
        }
        found.dedup();
        match found[..] {
            [] => {}
            [one] => return self.at_exact_path(one)?.ok_or_else(|| Error::bad_anchor("is gone")),
            _ => return Err(ambiguous(found.into_iter().map(str::to_owned).collect())),
        }
        let others = files.keys().filter(|_| suggest).map(|it| (file_name(it), it.to_string()));
        let candidates = nearest(file_name(&path), others, 0.7);
        Err(Error::BadAnchor { problem: "matches nothing in the project".into(), candidates })
    }

    /// An id is made of hashes of the path and the key, so the index is not needed to undo it.
    fn find_claim(&self, id: ClaimId) -> Result<Target> {
        if id.is_shared() {
            let problem = "is an environment variable or a topic, which has no code of its own; name a function that uses it";
            return Err(Error::bad_anchor(problem));
        }
        let path = self.source_files()?.keys().find(|path| id.is_in(path));
        let target = path.and_then(|path| self.document(path)).and_then(|document| {
            let symbol =
                document.symbols().iter().find(|it| ClaimId::new(&document.path, &it.key) == id)?;
            Some(match symbol.kind {
                SymbolKind::File => Target::Code(AnchorKind::File, CodeSpan::of_file(&document)),
                _ => Target::Code(AnchorKind::Symbol, CodeSpan::of_symbol(&document, symbol)),
            })
        });
        target.ok_or_else(|| Error::bad_anchor("is no claim of this working tree"))
    }
}

pub(crate) fn find_symbol(document: &Arc<Document>, name: &str) -> Result<Target> {
    let path = &document.path;
    if document.record().is_none() {
        let problem = format!(
            "names a symbol of {path}, which is not parsed; give the file or its lines, as {path}:10-20"
        );
        return Err(Error::bad_anchor(problem));
    }
    let name = name.trim();
    let exactly = |name: &str| -> Vec<CodeSpan> {
        let symbols = document.declared().iter().filter(|it| it.qualname == name);
        symbols.map(|it| CodeSpan::of_symbol(document, it)).collect()
    };
    let plain = dotted_name(name).unwrap_or_else(|| name.to_owned());
    let keys = document.keys_named(name).into_iter().map(|it| CodeSpan::of_symbol(document, it));
    let readings = [exactly(name), exactly(&plain), keys.collect(), named_in(document, &plain)];
    if let Some(found) = readings.into_iter().find(|found| !found.is_empty()) {
        return only(found, name);
    }
    let all = document
        .declared()
        .iter()
        .map(|it| (it.qualname.as_str(), format!("{path}::{}", it.qualname)));
    let problem = format!("matches nothing in {path}");
    Err(Error::BadAnchor { problem, candidates: nearest(&plain, all, 0.0) })
}

fn find_lines(document: &Arc<Document>, (first, last): (u32, u32)) -> Result<Target> {
    let (path, count) = (&document.path, document.line_count());
    let problem = if document.text().is_none() {
        format!("names lines of {path}, which is not text that can be read")
    } else if first == 0 || first > last {
        "is no range of lines: they count from 1, and the first comes first".to_owned()
    } else if last > count {
        format!("reaches past the end of {path}, which has {count} lines")
    } else if let Some(span) = CodeSpan::of_lines(document, (first, last)) {
        return Ok(Target::Code(AnchorKind::Lines, span));
    } else {
        "names only blank lines".to_owned()
    };
    Err(Error::bad_anchor(problem))
}

/// `path:10-20`, `path:10`, `path:10:5` as compilers write a column, or `path#L10-L20`.
pub(crate) fn split_lines(spelling: &str) -> Option<(&str, (u32, u32))> {
    let (path, lines) = spelling.rsplit_once([':', '#'])?;
    let (first, last) = lines.split_once(['-', '–']).unwrap_or((lines, lines));
    let number = |digits: &str| digits.trim().trim_start_matches('L').parse().ok();
    let lines = (number(first)?, number(last)?);
    let before_column = path.rsplit_once(':').and_then(|(file, line)| Some((file, number(line)?)));
    Some(before_column.map_or((path, lines), |(file, line)| (file, (line, line))))
}

fn only(mut found: Vec<CodeSpan>, spelling: &str) -> Result<Target> {
    keep_overloads(&mut found, spelling);
    keep_definitions(&mut found);
    // A getter may bear its field's name. The field can still be named by its id.
    let is = |span: &CodeSpan, scope| {
        span.document.symbol_by_key(&span.key).is_some_and(|it| it.scope() == scope)
    };
    let functions: Vec<String> = found
        .iter()
        .filter(|it| is(it, ClaimScope::Function))
        .map(|it| it.reference(AnchorKind::Symbol))
        .collect();
    found.retain(|it| {
        !(is(it, ClaimScope::Declaration) && functions.contains(&it.reference(AnchorKind::Symbol)))
    });
    if found.first().is_some_and(|first| found[1..].iter().all(|it| first.covers_namesake(it))) {
        return Ok(Target::Code(AnchorKind::Symbol, found.remove(0)));
    }
    let spell = |span: &CodeSpan| {
        let reference = span.reference(AnchorKind::Symbol);
        // Overloads share a name, and only their ids tell them apart.
        if found.iter().filter(|it| it.reference(AnchorKind::Symbol) == reference).count() == 1 {
            return reference;
        }
        format!(
            "{} ({reference}, line {})",
            ClaimId::new(&span.document.path, &span.key),
            span.lines.0
        )
    };
    Err(ambiguous(found.iter().take(MOST_CANDIDATES).map(spell).collect()))
}

fn ambiguous(mut candidates: Vec<String>) -> Error {
    candidates.truncate(MOST_CANDIDATES);
    Error::BadAnchor { problem: "is ambiguous: it matches several things".into(), candidates }
}
