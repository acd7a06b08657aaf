//! Judging claims and edges against the files as they are now.

use std::collections::VecDeque;
use std::sync::Arc;

use moorline_syntax::{FileRecord, Language, Reference, SymbolId};
use moorline_tree::{ContentHash, File, Ledger, Plan, Result};
use parking_lot::Mutex;

use super::Reader;
use crate::id::FileKey;
use crate::store::Entry;
use crate::{Claim, ClaimId, Edge, Relation, SOURCE_BYTES, UnresolvedCall, records};

/// How many edited files a process keeps parsed.
const RECENT_PARSES: usize = 64;

/// Why a claim or an edge can no longer be vouched for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Staleness {
    /// Its tokens differ.
    Changed,
    /// Its file no longer declares it, or no longer uses it.
    Missing,
    /// Its file is gone.
    FileMissing,
    /// Its file cannot be read or parsed now.
    Unreadable,
    /// An import that bound the edge has changed.
    ImportChanged,
}

impl Staleness {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Changed => "tokens_changed",
            Self::Missing => "symbol_missing",
            Self::FileMissing => "file_missing",
            Self::Unreadable => "file_unreadable",
            Self::ImportChanged => "import_changed",
        }
    }
}

/// A claim with its verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judged {
    /// The claim as it is today; as it was indexed if it is gone.
    pub claim: Claim,
    /// Nothing if it is fresh.
    pub stale: Option<Staleness>,
}

/// An edge with its verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JudgedEdge {
    /// Where it starts.
    pub source: Judged,
    /// How the ends relate.
    pub relation: Relation,
    /// Where it leads.
    pub target: Judged,
    /// Where the code says so: today's lines if the source is fresh, else those indexed.
    pub lines: Vec<u32>,
    /// How sure it was.
    pub evidence: crate::Evidence,
    /// Nothing if both ends are fresh and its imports are unchanged.
    pub stale: Option<Staleness>,
}

/// A file now, compared with the index.
#[derive(Clone)]
pub(super) enum Today {
    Same,
    Edited(Arc<Parse>),
    Lost(Staleness),
}

pub(super) struct Parse {
    key: ContentHash,
    record: FileRecord,
    text: String,
}

/// Edited files are judged again and again until the next refresh.
#[derive(Default)]
pub(crate) struct RecentParses(Mutex<VecDeque<Arc<Parse>>>);

impl RecentParses {
    fn parse(&self, file: &File) -> Option<Arc<Parse>> {
        let (version, text) = file.read();
        let key = records::key(file.path(), Language::of_path(file.path())?, version.hash);
        if let Some(known) = self.0.lock().iter().find(|parse| parse.key == key) {
            return Some(Arc::clone(known));
        }
        let text = text.ok()?;
        let parse =
            Arc::new(Parse { key, record: records::extract(file.path(), &text).ok()?, text });
        let mut recent = self.0.lock();
        recent.truncate(RECENT_PARSES - 1);
        recent.push_front(Arc::clone(&parse));
        Some(parse)
    }
}

impl Reader<'_> {
    /// Compares a claim of this index with the working tree.
    pub fn judge(&self, claim: Claim) -> Result<Judged> {
        if claim.id.is_shared() {
            return self.judge_shared(claim);
        }
        Ok(match self.today(claim.id.file)? {
            Today::Same => Judged { claim, stale: None },
            Today::Lost(why) => Judged { claim, stale: Some(why) },
            Today::Edited(parse) => match parse.record.symbol_by_key(&claim.key) {
                None => Judged { claim, stale: Some(Staleness::Missing) },
                Some(symbol) => Judged {
                    stale: (symbol.fingerprints.whole != claim.fingerprints.whole)
                        .then_some(Staleness::Changed),
                    claim: Claim::of(&claim.path, symbol, &parse.record.symbols),
                },
            },
        })
    }

    /// The claim of this id, judged.
    pub fn judged(&self, id: ClaimId) -> Result<Option<Judged>> {
        self.claim(id)?.map(|claim| self.judge(claim)).transpose()
    }

    /// Judges an edge. Nothing if an unfinished refresh has already removed one of its ends.
    pub fn judge_edge(&self, edge: &Edge) -> Result<Option<JudgedEdge>> {
        let (Some(source), Some(mut target)) =
            (self.judged(edge.source)?, self.claim(edge.target)?)
        else {
            return Ok(None);
        };
        let is_foreign = edge.origin != edge.source.file;
        let lines = match &source.stale {
            None => self.todays_lines(
                edge.origin,
                (!is_foreign).then_some(source.claim.key.as_str()),
                &edge.lines,
                &target.name,
            )?,
            Some(_) => edge.lines.clone(),
        };
        // A variable or a topic is only a name, which stands while the code that uses it does.
        let target = if target.id.is_shared() {
            if target.path == source.claim.path {
                target.line_start = self
                    .todays_lines(edge.origin, None, &[target.line_start], "")?
                    .first()
                    .copied()
                    .unwrap_or(target.line_start);
                target.line_end = target.line_start;
            }
            Judged { claim: target, stale: None }
        } else {
            self.judge(target)?
        };
        let mut stale = source.stale.or(target.stale);
        if stale.is_none() && is_foreign && !self.has_same_tokens(edge.origin)? {
            stale = Some(Staleness::Changed);
        }
        if stale.is_none() && !self.are_imports_unchanged(edge)? {
            stale = Some(Staleness::ImportChanged);
        }
        Ok(Some(JudgedEdge {
            source,
            relation: edge.relation,
            target,
            lines,
            evidence: edge.evidence,
            stale,
        }))
    }

    /// The whole lines of a claim that [`Reader::judge`] gave, as they are today. Nothing if it is
    /// gone, and never a configuration value.
    pub fn source(&self, judged: &Judged) -> Result<Option<String>> {
        let Judged { claim, stale } = judged;
        let is_code = Language::of_path(&claim.path).is_some_and(|language| !language.is_config());
        if !is_code || claim.id.is_shared() || !matches!(stale, None | Some(Staleness::Changed)) {
            return Ok(None);
        }
        Ok(match self.today(claim.id.file)? {
            Today::Same => {
                self.indexed_text(&claim.path)?.map(|text| claim.lines_in(&text).to_owned())
            }
            Today::Edited(parse) => Some(claim.lines_in(&parse.text).to_owned()),
            Today::Lost(_) => None,
        })
    }

    /// Today's line of a call whose caller is fresh.
    pub fn line_today(&self, call: &UnresolvedCall) -> Result<u32> {
        let key = self.claim(call.from)?.map(|claim| claim.key);
        let lines = self.todays_lines(call.from.file, key.as_deref(), &[call.line], &call.name)?;
        Ok(lines.first().copied().unwrap_or(call.line))
    }

    /// How the index differs from the tree. This looks at every file.
    pub fn backlog(&self) -> Result<Arc<Plan>> {
        if self.refreshed.is_some() {
            return Ok(Arc::default());
        }
        let files = match self.files.get() {
            Some(files) => Arc::clone(files),
            None => self.graph.files().snapshot(self.tx.deadline())?,
        };
        Ok(self.open.ledger.plan(self.tx, self.files.get_or_init(|| files))?)
    }

    /// The claims that a file on disk makes now, whether or not it is indexed.
    pub fn claims_today(&self, file: &File) -> Vec<Claim> {
        let Some(parse) = self.graph.0.recent.parse(file) else { return Vec::new() };
        let symbols = &parse.record.symbols;
        symbols.iter().map(|symbol| Claim::of(file.path(), symbol, symbols)).collect()
    }

    /// Whether no more than a formatter could have changed the file.
    pub(crate) fn has_same_tokens(&self, file: FileKey) -> Result<bool> {
        let Some(outline) = self.outline(file)? else { return Ok(false) };
        let own = outline.claims_where(|qualname, _| qualname.is_empty())?.into_iter().next();
        Ok(own
            .map(|claim| self.judge(claim))
            .transpose()?
            .is_some_and(|judged| judged.stale.is_none()))
    }

    /// Where `lines` of the index are now, given that the symbol with `key` (or else the file) has
    /// the same tokens. Its references then correspond in order. `name` tells those of one line apart.
    fn todays_lines(
        &self,
        file: FileKey,
        key: Option<&str>,
        lines: &[u32],
        name: &str,
    ) -> Result<Vec<u32>> {
        let Today::Edited(parse) = self.today(file)? else { return Ok(lines.to_vec()) };
        let Some(before) = self.indexed_record(file)? else { return Ok(lines.to_vec()) };
        let moved = |line: &u32| -> Vec<u32> {
            let around = before.symbols().filter(|(_, symbol)| {
                key.map_or((symbol.line_start..=symbol.line_end).contains(line), |key| {
                    symbol.key == key
                })
            });
            let Some((old_id, old)) = around.last() else { return vec![*line] };
            let Some((new_id, new)) =
                parse.record.symbols().find(|(_, symbol)| symbol.key == old.key)
            else {
                return vec![*line];
            };
            let pairs: Vec<_> = references(&before, old_id)
                .zip(references(&parse.record, new_id))
                .filter(|(old, _)| old.line == *line)
                .collect();
            let named: Vec<_> = pairs
                .iter()
                .filter(|(old, _)| before.last_name(old.expr) == Some(name))
                .map(|(_, new)| new.line)
                .collect();
            match pairs.first() {
                _ if !named.is_empty() => named,
                Some((_, new)) => vec![new.line],
                None if *line == old.name_line => vec![new.name_line],
                None => vec![
                    (line + new.line_start)
                        .saturating_sub(old.line_start)
                        .clamp(new.line_start, new.line_end.max(new.line_start)),
                ],
            }
        };
        let mut lines: Vec<u32> = lines.iter().flat_map(moved).collect();
        lines.sort_unstable();
        lines.dedup();
        Ok(lines)
    }

    fn judge_shared(&self, mut claim: Claim) -> Result<Judged> {
        let uses = [Relation::ReadsEnv, Relation::PublishesTo, Relation::SubscribesTo];
        for edge in self.incoming(claim.id, &uses)? {
            if let Some(JudgedEdge { source, lines, stale: None, .. }) = self.judge_edge(&edge)? {
                let line = lines.first().copied().unwrap_or(source.claim.line_start);
                (claim.path, claim.line_start, claim.line_end) = (source.claim.path, line, line);
                return Ok(Judged { claim, stale: None });
            }
        }
        Ok(Judged { claim, stale: Some(Staleness::Changed) })
    }

    fn are_imports_unchanged(&self, edge: &Edge) -> Result<bool> {
        for (file, fingerprint) in &edge.imports {
            let is_there = match self.today(*file)? {
                Today::Same => {
                    self.refreshed.is_some()
                        || self
                            .outline(*file)?
                            .is_some_and(|outline| outline.imports.contains(fingerprint))
                }
                Today::Edited(parse) => {
                    parse.record.imports.iter().any(|import| import.fingerprint == *fingerprint)
                }
                Today::Lost(_) => false,
            };
            if !is_there {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn indexed_record(&self, file: FileKey) -> Result<Option<Arc<FileRecord>>> {
        self.indexed_records.get(file, || match Entry::read(self.tx, file)? {
            Some(entry) => Ok(records::indexed(self.graph.tree().cache(), self.tx, &entry)?),
            None => Ok(None),
        })
    }

    fn today(&self, key: FileKey) -> Result<Today> {
        if self.refreshed.is_some() {
            return Ok(Today::Same);
        }
        self.today.get(key, || {
            let Some(outline) = self.outline(key)? else {
                return Ok(Today::Lost(Staleness::FileMissing));
            };
            let listed = self.files.get().and_then(|files| files.get(&outline.path).cloned());
            let find = || {
                File::find(self.graph.tree().checkout().root(), &outline.path, SOURCE_BYTES)
                    .map(Arc::new)
            };
            let Some(file) = listed.or_else(find) else {
                return Ok(Today::Lost(Staleness::FileMissing));
            };
            if Ledger::version(self.tx, &outline.path)?.is_some_and(|version| file.holds(&version))
            {
                return Ok(Today::Same);
            }
            Ok(self
                .graph
                .0
                .recent
                .parse(&file)
                .map_or(Today::Lost(Staleness::Unreadable), Today::Edited))
        })
    }
}

impl JudgedEdge {
    /// The end that is not `claim`.
    pub fn other_end(&self, claim: ClaimId) -> &Judged {
        if self.source.claim.id == claim { &self.target } else { &self.source }
    }
}

fn references(record: &FileRecord, from: SymbolId) -> impl Iterator<Item = &Reference> {
    record.references.iter().filter(move |reference| reference.from == from)
}
