//! Who calls a symbol, what it calls, and its tests.

use moorline_syntax::ClaimScope;
use moorline_tree::{Result, file_name};
use rustc_hash::FxHashSet;

use super::clipped;
use super::excerpt::Excerpt;
use crate::search::reading::ReadFile;
use crate::{Claim, ClaimId, Edge, Reader, Relation};

/// The excerpts that get callers and tests: the first few, if they are likely enough.
const RELATED: usize = 3;
const LIKELY: f32 = 0.25;
/// How many of each kind are kept for the layout to choose from.
const NAMED: usize = 12;
/// If no test calls it, the tests of this many of its callers are looked for.
const CALLERS_FOLLOWED: usize = 3;

const USES: [Relation; 9] = [
    Relation::Reads,
    Relation::Writes,
    Relation::Inherits,
    Relation::UsesType,
    Relation::Injects,
    Relation::ReadsEnv,
    Relation::ReadsConfigKey,
    Relation::PublishesTo,
    Relation::SubscribesTo,
];

/// A claim, and a line of it.
type Site = (ClaimId, u32);

impl Reader<'_> {
    /// `files` may have tests that match the question. With `is_asked_for` the excerpts were named.
    pub(super) fn relate(
        &self,
        excerpts: &mut [Excerpt],
        files: &[ReadFile],
        is_asked_for: bool,
    ) -> Result<()> {
        for (rank, excerpt) in excerpts.iter_mut().enumerate() {
            let claim = excerpt.claim.clone();
            let calls = self.outgoing(claim.id, &[Relation::Calls])?;
            excerpt.callees = calls.iter().map(|edge| edge.target).collect();
            if rank >= RELATED || excerpt.share < LIKELY || claim.scope == ClaimScope::File {
                continue;
            }
            let (label, sure, possible) = self.users(&claim)?;
            let (mut tests, sure) = self.split_tests(sure)?;
            let (possible_tests, possible) = self.split_tests(possible)?;
            tests.extend(possible_tests);
            for (caller, _) in sure.iter().take(CALLERS_FOLLOWED) {
                if tests.is_empty() {
                    tests =
                        self.split_tests(sites(&self.incoming(*caller, &[Relation::Calls])?))?.0;
                }
            }
            let overriders = sites(&self.incoming(claim.id, &[Relation::Overrides])?);
            let mut kinds = vec![
                (label, sure),
                ("possibly used by", possible),
                ("overridden by", self.split_tests(overriders)?.1),
            ];
            if is_asked_for {
                let mut callees = Vec::new();
                for edge in &calls {
                    callees.extend(self.claim(edge.target)?.map(|it| (it.id, it.line_start)));
                }
                kinds.insert(0, ("calls", callees));
                excerpt.callees.clear();
            }
            let matching = if rank == 0 { matching_tests(files) } else { Vec::new() };
            tests.sort_by_key(|test| {
                matching.iter().position(|it| it.0 == test.0).unwrap_or(usize::MAX)
            });
            kinds.push(if tests.is_empty() {
                ("tests with these words", matching)
            } else {
                ("tests", tests)
            });
            for (label, sites) in kinds.into_iter().filter(|(_, sites)| !sites.is_empty()) {
                excerpt.relations.push((label, self.names(&claim, &sites)?, sites.len()));
            }
        }
        Ok(())
    }

    /// What its users are called, those that are known, and those that may be.
    fn users(&self, claim: &Claim) -> Result<(&'static str, Vec<Site>, Vec<Site>)> {
        let (label, edges, possible) = if claim.scope == ClaimScope::Function {
            let callers = self.callers(claim, NAMED)?;
            ("called by", [callers.direct, callers.via_supertypes].concat(), callers.possible)
        } else {
            let mut edges = self.incoming(claim.id, &USES)?;
            if claim.scope == ClaimScope::Class {
                edges.splice(..0, self.callers(claim, 0)?.direct);
            }
            let possible = self.leads(claim, &edges.iter().collect::<Vec<_>>(), NAMED)?.possible;
            ("used by", edges, possible)
        };
        let mut seen = FxHashSet::from_iter([claim.id]);
        let mut distinct = |mut sites: Vec<Site>| {
            sites.retain(|site| seen.insert(site.0));
            sites
        };
        let sure = distinct(sites(&edges));
        Ok((label, sure, distinct(possible.iter().map(|it| (it.from, it.line)).collect())))
    }

    /// The tests, and the rest.
    fn split_tests(&self, sites: Vec<Site>) -> Result<(Vec<Site>, Vec<Site>)> {
        let (mut tests, mut rest) = (Vec::new(), Vec::new());
        for site in sites {
            let is_test = self.claim(site.0)?.is_some_and(|it| it.is_test_code());
            if is_test { &mut tests } else { &mut rest }.push(site);
        }
        Ok((tests, rest))
    }

    /// A path is given once, and not at all for the file of `beside`.
    fn names(&self, beside: &Claim, sites: &[Site]) -> Result<Vec<String>> {
        let (mut names, mut paths) = (Vec::new(), Vec::new());
        for (id, line) in sites.iter().take(NAMED) {
            let Some(claim) = self.claim(*id)? else { continue };
            let place = if claim.path == beside.path {
                format!("line {line}")
            } else if paths.contains(&claim.path) {
                format!("{}:{line}", file_name(&claim.path))
            } else {
                format!("{}:{line}", claim.path)
            };
            let name = if claim.is_test { &claim.name } else { claim.qualname.as_str() };
            let name = if claim.scope == ClaimScope::File {
                place
            } else {
                format!("{} ({place})", clipped(name, 80))
            };
            names.push(clipped(&name, 400));
            paths.push(claim.path);
        }
        Ok(names)
    }
}

fn sites(edges: &[Edge]) -> Vec<Site> {
    edges.iter().map(|edge| (edge.source, edge.lines.first().copied().unwrap_or(1))).collect()
}

/// The best symbols of the best file of tests.
fn matching_tests(files: &[ReadFile]) -> Vec<Site> {
    let tests = |file: &ReadFile| {
        let claims = file.best_symbols().into_iter().map(|(at, _)| &file.text.claims[at]);
        claims
            .filter(|it| it.is_test_code())
            .take(2)
            .map(|it| (it.id, it.line_start))
            .collect::<Vec<_>>()
    };
    files.iter().map(tests).find(|sites| !sites.is_empty()).unwrap_or_default()
}
