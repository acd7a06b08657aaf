//! Keys whose values name other keys of their file, as `${version}` and `$(FLAGS)` do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use crate::Language;
use crate::record::SymbolId;

/// The names that a file's values can refer to.
#[derive(Default)]
pub(super) struct Variables {
    by_name: FxHashMap<String, Vec<SymbolId>>,
    /// References that their spelling does not give away, each with its position.
    uses: Vec<(usize, String)>,
}

impl Variables {
    pub(super) fn define(&mut self, name: &str, id: SymbolId) {
        let ids = self.by_name.entry(name.to_owned()).or_default();
        if ids.last() != Some(&id) {
            ids.push(id);
        }
    }

    pub(super) fn note_use(&mut self, name: &str, at: usize) {
        self.uses.push((at, name.to_owned()));
    }

    /// `rootProject.ext.version` may mean `version`, and `$name.jar` may mean `name`.
    fn meant_by(&self, name: &str, language: Language) -> &[SymbolId] {
        let parts = [name.rsplit(['.', ':']).next(), name.split(['.', ':', '-']).next()];
        let is_loose = !matches!(language, Language::Json | Language::Toml | Language::Yaml);
        let parts = parts.into_iter().flatten().filter(|_| is_loose && language != Language::Pom);
        let whole = name.split(":-").next().unwrap_or(name);
        let mut names = [whole, whole.split(':').next().unwrap_or(whole)].into_iter().chain(parts);
        names.find_map(|it| self.by_name.get(it)).map_or(&[], Vec::as_slice)
    }
}

/// Each `$name`, `${name}`, `$(name)` and `%(name)s` outside lines of comment, with its position.
fn spelled(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let code = super::lines_at(text).filter(|(_, line)| !line.trim_start().starts_with('#'));
    code.flat_map(|(start, line)| {
        line.match_indices(['$', '%']).filter_map(move |(at, mark)| {
            let rest = &line[at + 1..];
            let rest = rest.strip_prefix(['{', '(']).or((mark == "$").then_some(rest))?;
            let end = rest.find(|it: char| !it.is_alphanumeric() && !"_.-:".contains(it));
            Some((start + at, &rest[..end.unwrap_or(rest.len())]))
        })
    })
}

/// Adds to each key's context the keys that it refers to, however indirectly.
pub(super) fn follow(outline: &mut Outline<'_>) {
    let (variables, language) = (std::mem::take(&mut outline.variables), outline.record.language);
    let noted = variables.uses.iter().map(|(at, name)| (*at, name.as_str()));
    let mut uses: Vec<(usize, &[SymbolId])> = spelled(outline.text)
        .chain(noted)
        .map(|(at, name)| (at, variables.meant_by(name, language)))
        .filter(|(_, ids)| !ids.is_empty())
        .collect();
    if uses.is_empty() {
        return;
    }
    uses.sort_by_key(|(at, _)| *at);
    let ids = || (0..outline.record.symbols.len() as u32).map(SymbolId);
    let directly = |id: SymbolId| -> Vec<SymbolId> {
        let inside = outline.settings(id).iter().flat_map(|setting| {
            let from = &uses[uses.partition_point(|(at, _)| *at < setting.bytes.start)..];
            from.iter().take_while(|(at, _)| *at < setting.bytes.end)
        });
        let mut distinct = FxHashSet::default();
        let referred = inside.flat_map(|(_, ids)| *ids).filter(|it| distinct.insert(**it));
        referred.copied().collect()
    };
    let direct: Vec<Vec<SymbolId>> = ids().map(directly).collect();
    outline.record.draw_on(&direct);
}
