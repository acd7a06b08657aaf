//! The places that may use a claim, where no edge says so.
//!
//! An answer is complete only if there are none: each occurrence of the name is then an edge, a
//! comment, or known to mean something else.

use std::cmp::Reverse;

use moorline_resolve::Subject;
use moorline_syntax::{
    ClaimScope, Language, SymbolKind, Word, is_component, is_compound, is_test_path,
};
use moorline_tree::{Result, file_name};
use rustc_hash::FxHashSet;

use super::implicit::property_of;
use super::{Gap, GapReason};
use crate::id::{FileKey, Mention, Strength};
use crate::store::{Entry, Part, StoredLead};
use crate::{Claim, ClaimId, Edge, Reader, Reason, Relation, UnresolvedCall};

/// The languages whose functions other languages call by their plain names.
const CALLED_FROM_OTHERS: [&str; 6] = ["c", "go", "lua", "rust", "sql", "swift"];
const JVM: [&str; 3] = ["java", "kotlin", "scala"];

/// The most files that are named because they were not read.
const NAMED_FILES: usize = 5;

/// What may use a claim, besides the edges that are known.
#[derive(Debug, Clone, Default)]
pub struct Leads {
    /// Places in parsed code, the likeliest first.
    pub possible: Vec<UnresolvedCall>,
    /// Files that name it, and are not understood there.
    pub gaps: Vec<Gap>,
}

impl Leads {
    /// Whether every occurrence of the name is accounted for.
    pub fn is_empty(&self) -> bool {
        self.possible.is_empty() && self.gaps.is_empty()
    }
}

/// One search for leads.
struct Search<'r> {
    reader: &'r Reader<'r>,
    claim: &'r Claim,
    parent: Option<Claim>,
    name: String,
    limit: usize,
    /// The lines that are reported already.
    taken: FxHashSet<(FileKey, u32)>,
    found: Vec<UnresolvedCall>,
}

impl Reader<'_> {
    /// Up to `limit` places that may use `claim` and are not among the `known` edges to it. The
    /// claim need not exist any more.
    pub fn leads(&self, claim: &Claim, known: &[&Edge], limit: usize) -> Result<Leads> {
        let is_named = matches!(
            claim.scope,
            ClaimScope::Function | ClaimScope::Class | ClaimScope::Declaration
        ) || is_component(&claim.path) && claim.scope == ClaimScope::File;
        if !is_named || limit == 0 {
            return Ok(Leads::default());
        }
        let lines =
            known.iter().flat_map(|edge| edge.lines.iter().map(|line| (edge.origin, *line)));
        let mut search = Search {
            reader: self,
            claim,
            parent: claim.parent.map(|id| self.claim(id)).transpose()?.flatten(),
            name: self.called_as(claim)?,
            limit,
            taken: lines.collect(),
            found: Vec::new(),
        };
        search.add_unresolved_calls()?;
        search.add_stored(Strength::Code)?;
        search.add_namesakes()?;
        search.add_stored(Strength::Text)?;
        search.add_other_spellings()?;
        search.add_built_names(known.is_empty())?;
        // These would only clutter the answer for something that is in use.
        if known.is_empty() && search.found.is_empty() {
            search.add_stored(Strength::Faint)?;
            let class = claim.parent.filter(|_| claim.kind == Some(SymbolKind::Constructor));
            search.add_edges(
                &self.incoming(class.unwrap_or(claim.id), &Relation::ALL)?,
                Reason::Named,
            );
        }
        let mut gaps = search.unread_gaps()?;
        let mut possible = search.found;
        possible.truncate(limit);
        gaps.extend(self.unparsed_gaps(&[Word::of(&search.name)], &search.taken)?);
        Ok(Leads { possible, gaps })
    }

    /// The leads of one file that bear any of `mentions`, in order of line.
    pub(crate) fn stored_leads(
        &self,
        file: FileKey,
        mentions: &[Mention],
    ) -> Result<Vec<StoredLead>> {
        let mut leads: Vec<StoredLead> = Part::Leads.get(self.tx, file)?.unwrap_or_default();
        leads.retain(|lead| mentions.contains(&lead.mention));
        Ok(leads)
    }

    /// One gap that names the first few of `places`, for an answer that has no list for them.
    pub fn places_gap(
        &self,
        at: String,
        name: &str,
        places: &[UnresolvedCall],
    ) -> Result<Option<Gap>> {
        let mut named = Vec::new();
        for place in places.chunk_by(|one, other| one.from.file == other.from.file) {
            let claim = self.claim(place[0].from)?;
            named.extend(claim.map(|claim| format!("{}:{}", claim.path, place[0].line)));
        }
        let more = if named.len() > NAMED_FILES { " and elsewhere" } else { "" };
        named.truncate(NAMED_FILES);
        let detail =
            format!("unresolved uses of `{name}` may reach it, at {}{more}", named.join(", "));
        Ok((!named.is_empty()).then_some(Gap { at, reason: GapReason::UnresolvedCalls, detail }))
    }
}

impl<'r> Search<'r> {
    fn is_full(&self) -> bool {
        self.found.len() >= self.limit
    }

    fn add_unresolved_calls(&mut self) -> Result<()> {
        for entry in self.files(&[Mention::unresolved(&self.name)], false)? {
            if self.is_full() {
                break;
            }
            let calls = self.reader.calls_where(entry.key, |call| call.name == self.name)?;
            self.taken.extend(calls.iter().map(|call| (entry.key, call.line)));
            self.found.extend(calls);
        }
        Ok(())
    }

    fn add_stored(&mut self, strength: Strength) -> Result<()> {
        let mut mentions: Vec<_> =
            self.subjects(strength).iter().map(|it| Mention::lead(it, strength)).collect();
        let class = self.claim.parent.filter(|_| self.claim.kind == Some(SymbolKind::Constructor));
        // A class is named for many reasons, and its constructor is then not called.
        let class = class.filter(|_| strength == Strength::Faint);
        mentions.extend(
            class.into_iter().chain([self.claim.id]).map(|id| Mention::lead_to(id, strength)),
        );
        for entry in self.files(&mentions, strength == Strength::Text)? {
            self.add_from(entry.key, &mentions)?;
        }
        Ok(())
    }

    /// The words besides its name by which it is used: a Java property's, and other letter cases
    /// where those make no difference.
    fn other_spellings(&self) -> Vec<String> {
        let mut spellings = Vec::from_iter(property_of(self.claim));
        let family = family(&self.claim.path);
        if family == "sql" || (family == "php" && self.claim.scope == ClaimScope::Function) {
            spellings.extend([self.name.to_lowercase(), self.name.to_uppercase()]);
        }
        spellings.retain(|it| *it != self.name);
        spellings
    }

    fn add_other_spellings(&mut self) -> Result<()> {
        for spelling in self.other_spellings() {
            let word = Subject::Word(Word::of(&spelling));
            for strength in [Strength::Code, Strength::Text] {
                let mut mentions = vec![Mention::lead(&word, strength)];
                mentions
                    .extend((strength == Strength::Code).then(|| Mention::unresolved(&spelling)));
                for entry in self.files(&mentions, strength == Strength::Text)? {
                    // There the word is the field.
                    if family(&entry.summary.path) != "java" || family(&self.claim.path) != "java" {
                        let calls = self.reader.calls_where(entry.key, |it| it.name == spelling)?;
                        let calls =
                            calls.into_iter().filter(|it| self.taken.insert((entry.key, it.line)));
                        self.found.extend(calls);
                        self.add_from(entry.key, &mentions)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// `"visit_" + kind` may be `visit_call`, if it stands in the class's file or a supertype's.
    /// So may a macro's `visit_##kind`, and `"on" + event` may be an `onSave` that nothing calls.
    fn add_built_names(&mut self, is_unused: bool) -> Result<()> {
        let snake = self.name.match_indices('_').map(|(at, _)| &self.name[..=at]);
        let camel = self.name.find(char::is_uppercase).filter(|_| is_unused);
        let strength =
            if family(&self.claim.path) == "c" { Strength::Code } else { Strength::Text };
        let camel = camel.filter(|_| strength == Strength::Text);
        let mentions: Vec<_> = (snake.chain(camel.map(|at| &self.name[..at])))
            .filter(|start| start.contains(char::is_alphabetic))
            .map(|start| Mention::lead(&Subject::Word(Word::of(start)), strength))
            .collect();
        let holders = self.reader.catalog()?.mentioning(&mentions);
        let Some(parent) = self.claim.parent.filter(|_| !holders.is_empty()) else { return Ok(()) };
        let kin = self.reader.ancestors(parent, Relation::Inherits)?;
        for file in holders {
            if file == parent.file || kin.iter().any(|class| class.file == file) {
                self.add_from(file, &mentions)?;
            }
        }
        Ok(())
    }

    fn add_from(&mut self, file: FileKey, mentions: &[Mention]) -> Result<()> {
        if self.is_full() {
            return Ok(());
        }
        let mut leads = self.reader.stored_leads(file, mentions)?;
        let own_lines = self.claim.line_start..=self.claim.line_end;
        // A function that quotes its own name does so in a message.
        let is_own_name = |lead: &StoredLead| {
            lead.reason == Reason::InString
                && file == self.claim.id.file
                && own_lines.contains(&lead.line)
        };
        leads.retain(|lead| {
            lead.reason != Reason::OutsideBase
                && !is_own_name(lead)
                && self.taken.insert((file, lead.line))
        });
        let Some(outline) = self.reader.outline(file)? else { return Ok(()) };
        for StoredLead { line, reason, .. } in leads.into_iter().take(self.limit) {
            self.push(outline.id_at(line)?, line, reason);
        }
        Ok(())
    }

    fn push(&mut self, from: ClaimId, line: u32, reason: Reason) {
        let name = smol_str::SmolStr::from(&self.name);
        self.found.push(UnresolvedCall { from, expr: name.clone(), name, line, reason });
    }

    fn add_edges(&mut self, edges: &[Edge], reason: Reason) {
        for edge in edges.iter().filter(|edge| edge.relation != Relation::Overrides) {
            for &line in &edge.lines {
                if !self.is_full() && self.taken.insert((edge.origin, line)) {
                    self.push(edge.source, line, reason);
                }
            }
        }
    }

    /// The uses of other declarations that this one may stand in for at run time.
    fn add_namesakes(&mut self) -> Result<()> {
        let Some(parent) = self.parent.as_ref().filter(|_| !self.is_full()) else { return Ok(()) };
        let (claim, family) = (self.claim, family(&self.claim.path));
        // Elsewhere a type says what it implements, and an overload is another function.
        if !matches!(family, "python" | "typescript") || claim.kind == Some(SymbolKind::Constructor)
        {
            return Ok(());
        }
        let is_member = claim.qualname.contains('.');
        let supertypes = self.reader.ancestors(parent.id, Relation::Inherits)?;
        let mut edges = Vec::new();
        for other in self.reader.named(&claim.name)? {
            let Some(holder) = other.parent.filter(|_| other.id != claim.id) else { continue };
            let is_twin = other.qualname == claim.qualname
                && without_endings(&other.path) == without_endings(&claim.path);
            let is_shape =
                |it: Claim| matches!(it.kind, Some(SymbolKind::Interface | SymbolKind::Alias));
            let is_stood_in_for = is_twin
                || is_member && supertypes.contains(&holder) && other.scope != claim.scope
                || is_member
                    && claim.scope == ClaimScope::Function
                    && self::family(&other.path) == family
                    && self.reader.claim(holder)?.is_some_and(is_shape);
            if is_stood_in_for {
                let uses = [Relation::Calls, Relation::Reads, Relation::Writes];
                edges.extend(self.reader.incoming(other.id, &uses)?);
            } else if claim.is_test_code() && file_name(&other.path) == "conftest.py" {
                // A fixture that asks for another gets the one nearest to the test, which may be this.
                let folder = &other.path[..other.path.len() - "conftest.py".len()];
                let mut asking = self.reader.incoming(other.id, &[Relation::Injects])?;
                asking
                    .retain(|it| claim.path.starts_with(folder) && it.source.file == other.id.file);
                edges.extend(asking);
            }
        }
        self.add_edges(&edges, Reason::Namesake);
        Ok(())
    }

    /// What a lead of this strength may bear: the claim's name and, if it is exported, its module's.
    /// Each costs a look at every file.
    fn subjects(&self, strength: Strength) -> Vec<Subject> {
        let (mut subjects, path) = (vec![Subject::Word(Word::of(&self.name))], &*self.claim.path);
        let is_exported =
            self.claim.scope == ClaimScope::File || !self.claim.qualname.contains('.');
        let is_script = is_exported && family(path) == "typescript";
        if is_script && strength != Strength::Text {
            let parts = without_endings(path).rsplit('/');
            subjects.extend(parts.take(2).map(|it| Subject::Module(it.into())));
        }
        if is_exported && strength == Strength::Faint {
            let folders = path.match_indices('/').map(|(end, _)| &path[..end]).chain([""]);
            let paths = folders.filter(|_| is_script).chain([path]);
            subjects.extend(paths.map(|it| Subject::Path(it.into())));
        }
        subjects
    }

    /// The files that bear any of `mentions` and could reach the claim, the likeliest first.
    fn files(&self, mentions: &[Mention], is_text: bool) -> Result<Vec<&'r Entry>> {
        if self.is_full() {
            return Ok(Vec::new());
        }
        let entries = self.reader.catalog()?.entries.iter().map(|entry| &**entry);
        let mut entries: Vec<_> = entries
            .filter(|entry| mentions.iter().any(|it| entry.links.mentioned.contains(*it)))
            .filter(|entry| self.is_visible_in(&entry.summary.path))
            .filter(|entry| is_text || self.is_callable_from(entry))
            .collect();
        let path = &*self.claim.path;
        let class = self.parent.as_ref().filter(|it| it.scope == ClaimScope::Class);
        let owner = class.map_or_else(|| file_name(without_endings(path)), |it| &it.name);
        let mut signs = vec![Mention::lead(&Subject::Word(Word::of(owner)), Strength::Code)];
        signs.extend(class.map(|it| Mention::target(it.id, Relation::UsesType)));
        signs.extend(class.map(|it| Mention::lead_to(it.id, Strength::Faint)));
        entries.sort_by_cached_key(|Entry { summary, links, .. }| {
            let nearness = summary.path.split('/').zip(path.split('/')).take_while(|(a, b)| a == b);
            (
                *summary.path != *path,
                is_test_path(&summary.path),
                !signs.iter().any(|sign| links.mentioned.contains(*sign)),
                summary.declared.contains(Mention::name(&self.name)),
                Reverse(nearness.count()),
            )
        });
        Ok(entries)
    }

    /// Only what the language itself forbids is ruled out.
    fn is_visible_in(&self, path: &str) -> bool {
        let home = &*self.claim.path;
        let folder = |path: &str| path.len() - file_name(path).len();
        let is_local = self.parent.as_ref().is_some_and(|it| it.scope == ClaimScope::Function);
        match family(home) {
            "python" if is_local => path == home,
            "go" if !self.name.starts_with(char::is_uppercase) => {
                path[..folder(path)] == home[..folder(home)]
            }
            _ => true,
        }
    }

    /// A plain word in the code of an unrelated language means something of that language.
    fn is_callable_from(&self, entry: &Entry) -> bool {
        let own = family(&self.claim.path);
        let Some((language, _)) = entry.summary.record else { return true };
        let other = language.family();
        own.is_empty()
            || own == other
            || is_compound(&self.name)
            || JVM.contains(&own) && JVM.contains(&other)
            || CALLED_FROM_OTHERS.contains(&own)
    }

    /// The files that are not read as code, and have the name or could not be searched for it.
    fn unread_gaps(&self) -> Result<Vec<Gap>> {
        let spellings = [vec![self.name.clone()], self.other_spellings()].concat();
        let wanted: Vec<Word> = spellings.iter().map(|it| Word::of(it)).collect();
        let own = family(&self.claim.path);
        let entries = self.reader.catalog()?.entries.iter().filter(|entry| {
            let (summary, other) = (&entry.summary, || family(&entry.summary.path));
            let is_foreign_code = || {
                let code = Language::of_path(&summary.path).filter(|it| !it.is_config());
                code.is_some() && other() != own && !is_compound(&self.name)
            };
            (wanted.iter().any(|it| summary.words.contains(Mention::word(*it)))
                || summary.is_unsearched && other() == own)
                && self.is_visible_in(&summary.path)
                && !is_foreign_code()
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|it| (!it.summary.is_program, is_test_path(&it.summary.path)));
        let mut gaps = Vec::new();
        for entry in entries.iter().take(NAMED_FILES) {
            let words: Vec<(Word, u32)> =
                Part::Words.get(self.reader.tx, entry.key)?.unwrap_or_default();
            let line_of = |word: &Word| words.iter().find(|it| it.0 == *word).map(|it| it.1);
            let named =
                spellings.iter().zip(&wanted).find_map(|(name, it)| Some((name, line_of(it)?)));
            let detail = match named {
                Some((name, line)) => {
                    format!("names `{name}` on line {line}, and is not read as code")
                }
                None => "could not be read or searched".to_owned(),
            };
            gaps.push(Gap {
                at: entry.summary.path.to_string(),
                reason: GapReason::UnreadFile,
                detail,
            });
        }
        if let (Some(last), more @ 1..) =
            (gaps.last_mut(), entries.len().saturating_sub(NAMED_FILES))
        {
            last.detail = format!("{}; {more} more files are like it", last.detail);
        }
        Ok(gaps)
    }
}

/// Empty for a script, whose path does not say.
fn family(path: &str) -> &'static str {
    Language::of_path(path).map_or("", Language::family)
}

/// `src/cart` for `src/cart.py`, `src/cart.pyi` and `src/cart.d.ts`.
fn without_endings(path: &str) -> &str {
    let name = file_name(path);
    &path[..path.len() - name.find('.').map_or(0, |dot| name.len() - dot)]
}
