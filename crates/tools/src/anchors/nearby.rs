//! The notes that are moored to some code.

use moorline_anchors::{Anchor, AnchorKind, Place, Verdict};
use moorline_graph::Claim;
use moorline_memory::notes::Vicinity;
use moorline_store::notes::Hash;
use moorline_tree::is_within;

use super::freshness::Judged;
use super::{Detail, Surveyor, refusal};
use crate::notes::view::{self, Item};
use crate::{Call, Result};

/// The most notes that a graph answer carries.
const NOTES_ON_CLAIMS: usize = 8;

impl Surveyor {
    /// The notes moored in these files and folders, or to a folder around them, newest first.
    /// With `arrivals` the files are parsed, to find the notes on code that has moved into them.
    pub(crate) fn notes_in(&self, paths: &[String], arrivals: bool) -> Result<Vec<Judged>> {
        let mut vicinity = Vicinity::default();
        let mut wanted = Vec::new();
        for given in paths {
            let path = match &self.tree {
                Some((_, survey)) => {
                    survey.tree_path(given).map_err(|it| refusal("paths", given, it))?
                }
                None => given.trim_end_matches('/').to_owned(),
            };
            vicinity.bodies.extend(
                self.tree.iter().filter(|_| arrivals).flat_map(|(_, survey)| survey.bodies(&path)),
            );
            vicinity.paths.extend(folders_around(&path).chain([path.clone()]));
            vicinity.folders.push(if path.is_empty() { String::new() } else { format!("{path}/") });
            wanted.push(path);
        }
        let is_wanted = |path: &str| {
            wanted
                .iter()
                .any(|it| is_within(path, it) || (path.ends_with('/') && it.starts_with(path)))
        };
        let mut found = self.moored(&vicinity)?;
        found.retain(|judged| {
            judged.anchors().any(|(anchor, verdict)| {
                anchor.sightings().any(|seen| is_wanted(&seen.path))
                    || verdict.place.as_ref().is_some_and(|place| is_wanted(&place.path))
            })
        });
        Ok(found)
    }

    /// The judged notes that have been seen in `vicinity`, less those about another project.
    pub(super) fn moored(&self, vicinity: &Vicinity) -> Result<Vec<Judged>> {
        let notes = self.memory.moored_notes(vicinity)?.into_iter();
        let ours = notes.filter(|note| self.tree.is_none() || self.survey_for(note).is_ok());
        Ok(ours.map(|note| self.judge(note)).collect())
    }

    /// Judged notes as a list shows them.
    pub(crate) fn list(&self, judged: impl IntoIterator<Item = Judged>) -> Vec<Item> {
        self.list_within(judged, view::Room::default())
    }

    /// The same, with the room that the caller asked for.
    pub(crate) fn list_within(
        &self,
        judged: impl IntoIterator<Item = Judged>,
        room: view::Room,
    ) -> Vec<Item> {
        let listed = judged.into_iter().map(|Judged { note, verdicts }| {
            let freshness = self.present(&note, verdicts, Detail::Brief);
            (Item::of_note(&note).with_freshness(freshness), note.text.content)
        });
        view::summarise(listed.collect(), "", room)
    }
}

impl Judged {
    pub(super) fn anchors(&self) -> impl Iterator<Item = (&Anchor, &Verdict)> {
        self.note.text.anchors.iter().zip(&self.verdicts)
    }
}

impl Call {
    /// The notes about these claims: those on a claim itself, then on code in or around it.
    pub(crate) fn notes_about(&self, claims: &[Claim]) -> Result<Vec<Item>> {
        if !self.has_store() {
            return Ok(Vec::new());
        }
        let surveyor = self.surveyor()?;
        let vicinity = Vicinity {
            paths: claims.iter().map(|claim| claim.path.to_string()).collect(),
            bodies: claims.iter().map(|claim| Hash(claim.fingerprints.body.0)).collect(),
            folders: Vec::new(),
        };
        let rank = |judged: &Judged| {
            let of_anchor = |(anchor, verdict)| {
                let near = claims.iter().zip(0..);
                near.filter_map(|(claim, position)| {
                    Some((distance(anchor, verdict, claim)?, position))
                })
                .min()
            };
            judged.anchors().filter_map(of_anchor).min()
        };
        let found = surveyor.moored(&vicinity)?.into_iter();
        let mut ranked: Vec<((u8, usize), Judged)> =
            found.filter_map(|it| Some((rank(&it)?, it))).collect();
        ranked.sort_by_key(|(rank, judged)| (*rank, judged.is_stale()));
        Ok(surveyor.list(ranked.into_iter().take(NOTES_ON_CLAIMS).map(|(_, judged)| judged)))
    }

    /// Whether there can be any note. Looking for notes in passing creates no store.
    pub fn has_store(&self) -> bool {
        self.store_location().exists() || self.login().is_ok_and(|login| login.is_some())
    }
}

/// 0 for an anchor to the claim, 1 for one that overlaps it, 2 for one to its file.
fn distance(anchor: &Anchor, verdict: &Verdict, claim: &Claim) -> Option<u8> {
    let was_it = anchor.sightings().any(|seen| seen.path == *claim.path && seen.key == claim.key);
    if was_it && anchor.kind == AnchorKind::Symbol {
        return Some(0);
    }
    match verdict.place.as_ref().filter(|place| place.path == *claim.path)? {
        Place { key, .. } if *key == claim.key => Some(0),
        Place { lines: Some(lines), .. } => {
            overlap(*lines, (claim.line_start, claim.line_end)).then_some(1)
        }
        Place { lines: None, .. } => Some(2),
    }
}

pub(super) fn overlap(one: (u32, u32), other: (u32, u32)) -> bool {
    one.0 <= other.1 && other.0 <= one.1
}

/// Each folder above `path`, with its `/`.
pub(super) fn folders_around(path: &str) -> impl Iterator<Item = String> {
    path.match_indices('/').map(|(at, _)| path[..=at].to_owned())
}
