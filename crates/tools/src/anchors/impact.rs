//! `change_impact`.

use moorline_anchors::{Change, ChangeKind, Gap, Impact, Mention, Reached};
use moorline_graph::Relation;
use moorline_moored::error::{failure, refusal};
use moorline_moored::{Freshness, claims_of};
use moorline_pages::{Finding, Query};
use moorline_tree::is_within;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, Labels, Name, Phrase};
use crate::graph::view::{GapView, Hint, Origin};
use crate::notes::view::{Item, list_in_passing};
use crate::results::Success;
use crate::{Call, Result, Spec, Tool};

/// Before you commit or review: the notes and pages broken since a git revision, the changed
/// symbols, their callers, tests, notes and Markdown.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChangeImpact {
    /// Revision; default HEAD
    base: Option<Name>,
    /// Only changes here
    #[serde(default)]
    paths: Labels<Phrase>,
    /// Calls to follow, up to 6
    #[serde(default)]
    depth: Count<2, 6>,
    /// Size of the answer
    #[serde(default)]
    #[schemars(extend("x-unlisted" = true))]
    max_chars: Count<12_000, 4_000_000>,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub status: Success,
    pub base: String,
    pub merge_base: String,
    /// The statements in notes and pages that the change has made wrong.
    pub broken: Vec<Finding>,
    pub changed: Vec<ChangeView>,
    pub callers: Vec<ReachedView>,
    pub tests: Vec<ReachedView>,
    pub notes: Vec<Item>,
    pub docs: Vec<MentionView>,
    pub gaps: Vec<GapView>,
    pub totals: Totals,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(flatten)]
    pub origin: Origin,
}

/// The length of each list before it was cut.
#[derive(Serialize, Deserialize)]
pub struct Totals {
    pub broken: usize,
    pub changed: usize,
    pub callers: usize,
    pub tests: usize,
    pub notes: usize,
    pub docs: usize,
    pub gaps: usize,
}

#[derive(Serialize, Deserialize)]
pub struct ChangeView {
    pub change: ChangeKind,
    #[serde(flatten)]
    pub hint: Hint,
    /// Its former name or path, or its former signature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ReachedView {
    #[serde(flatten)]
    pub hint: Hint,
    pub relation: Relation,
    pub target: String,
    pub lines: Vec<u32>,
    pub depth: u32,
    /// `target` no longer exists.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub broken: bool,
}

#[derive(Serialize, Deserialize)]
pub struct MentionView {
    pub source_path: String,
    pub heading_path: Vec<String>,
    pub line_start: u32,
    pub line_end: u32,
    pub mentions: Vec<String>,
}

impl Tool for ChangeImpact {
    const SPEC: Spec = Spec::reads("change_impact").listed().rooted().local_only();
    type Output = Report;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Report> {
        let tree_view = call.require_tree_view()?;
        let tree_path =
            |given: String| tree_view.tree_path(&given).map_err(|it| refusal("paths", &given, it));
        let wanted: Vec<String> =
            self.paths.into_strings().into_iter().map(tree_path).collect::<Result<_>>()?;
        let base = self.base.map_or_else(|| "HEAD".to_owned(), |base| base.trim().to_owned());
        let revision = tree_view.since(&base).map_err(failure)?;
        // Narrowed afterwards, so that a move out of `paths` is not taken for a removal.
        let mut changes =
            tree_view.changes(&revision.tree_view, &revision.paths).map_err(failure)?;
        changes.retain(|change| {
            wanted.is_empty()
                || claims_of(change).any(|claim| wanted.iter().any(|it| is_within(&claim.path, it)))
        });
        let impact = if changes.is_empty() {
            Impact::default()
        } else {
            let depth = self.depth.0 as u32;
            call.read_graph(true, |reader| {
                match tree_view.impact(&revision.tree_view, &changes, reader, depth) {
                    // The graph must see its own errors, to know that it is damaged.
                    Err(moorline_anchors::Error::Tree(error)) => Err(error),
                    other => Ok(other),
                }
            })?
            .map_err(failure)?
        };
        let mut notes = list_in_passing(call, |notes| notes.touched_by(&changes, &impact))?;
        notes.sort_by_key(|it| !it.freshness().is_some_and(Freshness::raises_alarm));
        let Impact { callers, tests, mut docs, mut gaps } = impact;
        let broken = if revision.paths.is_empty() {
            Vec::new()
        } else {
            broken(call, &base, &wanted, &mut gaps)
        };
        docs.sort_by_key(|page| {
            !broken
                .iter()
                .any(|it| it.path == page.path && (page.lines.0..=page.lines.1).contains(&it.line))
        });
        gaps.extend(revision.submodule_gaps());
        let report = Report {
            status: Success::Ok,
            base,
            merge_base: revision.commit.chars().take(12).collect(),
            totals: Totals {
                broken: broken.len(),
                changed: changes.len(),
                callers: callers.len(),
                tests: tests.len(),
                notes: notes.len(),
                docs: docs.len(),
                gaps: gaps.len(),
            },
            broken,
            changed: changes.iter().map(ChangeView::of).collect(),
            callers: callers.into_iter().map(ReachedView::from).collect(),
            tests: tests.into_iter().map(ReachedView::from).collect(),
            notes,
            docs: docs.into_iter().map(MentionView::from).collect(),
            gaps: gaps
                .into_iter()
                .map(|it| GapView { at: it.at, reason: it.reason.to_owned(), detail: it.detail })
                .collect(),
            truncated: false,
            origin: Origin::of(call)?,
        };
        Ok(report.within(self.max_chars.0))
    }
}

/// What the changes within `paths` have made wrong. A failure to tell is a gap, and spoils no more.
fn broken(call: &Call, base: &str, paths: &[String], gaps: &mut Vec<Gap>) -> Vec<Finding> {
    let report = super::check::check(call, Query { base: Some(base), ..Query::default() });
    let gap = |error: crate::Error| {
        gaps.push(Gap { at: ".".to_owned(), reason: "unchecked_pages", detail: error.message });
    };
    let mut findings = report.map_err(gap).unwrap_or_default().findings;
    findings.retain(|it| paths.is_empty() || paths.iter().any(|path| it.concerns(path)));
    findings
}

impl ChangeView {
    fn of(Change { kind, claim, before }: &Change) -> Self {
        let was = before.as_ref().and_then(|old| match kind {
            ChangeKind::Renamed | ChangeKind::Moved => {
                Some(format!("{}::{}", old.path, old.qualname))
            }
            ChangeKind::Signature if old.signature != claim.signature => {
                Some(old.signature.clone())
            }
            _ => None,
        });
        let signature = (*kind == ChangeKind::Signature).then(|| claim.signature.clone());
        Self { change: *kind, hint: Hint::of(claim), was, signature }
    }
}

impl From<Reached> for ReachedView {
    fn from(Reached { mut by, uses, depth, is_broken }: Reached) -> Self {
        by.lines.truncate(10);
        Self {
            hint: Hint::of(&by.claim),
            relation: by.relation,
            target: uses,
            lines: by.lines,
            depth,
            broken: is_broken,
        }
    }
}

impl From<Mention> for MentionView {
    fn from(Mention { path, heading_path, lines, mut names }: Mention) -> Self {
        names.truncate(10);
        Self {
            source_path: path,
            heading_path,
            line_start: lines.0,
            line_end: lines.1,
            mentions: names,
        }
    }
}

impl Report {
    /// Fills the lists in turn, each by its share, so that a long one starves no other.
    fn within(mut self, budget: usize) -> Self {
        fn size(value: &impl Serialize) -> usize {
            serde_json::to_vec(value).map_or(0, |json| json.len() + 1)
        }
        fn sizes<T: Serialize>(items: &[T]) -> Vec<usize> {
            items.iter().map(size).collect()
        }
        const SHARES: [usize; 7] = [4, 4, 3, 4, 1, 1, 6];
        let lists = [
            sizes(&self.changed),
            sizes(&self.callers),
            sizes(&self.tests),
            sizes(&self.notes),
            sizes(&self.docs),
            sizes(&self.gaps),
            sizes(&self.broken),
        ];
        self.truncated = true;
        let envelope = size(&self) + lists.len() - lists.iter().flatten().sum::<usize>();
        let (mut room, mut kept, mut spent) = (budget.saturating_sub(envelope), [0; 7], [0; 7]);
        loop {
            let next =
                |list: usize| lists[list].get(kept[list]).copied().filter(|size| *size <= room);
            let fitting = (0..lists.len()).filter_map(|list| Some((list, next(list)?)));
            let Some((list, size)) = fitting.min_by_key(|(list, _)| spent[*list] / SHARES[*list])
            else {
                break;
            };
            room -= size;
            spent[list] += size;
            kept[list] += 1;
        }
        self.truncated = lists.iter().zip(kept).any(|(list, kept)| kept < list.len());
        self.changed.truncate(kept[0]);
        self.callers.truncate(kept[1]);
        self.tests.truncate(kept[2]);
        self.notes.truncate(kept[3]);
        self.docs.truncate(kept[4]);
        self.gaps.truncate(kept[5]);
        self.broken.truncate(kept[6]);
        self
    }
}
