//! The notes that are moored to some code.

use moorline_anchors::{Anchor, AnchorKind, Place, Verdict};
use moorline_graph::Claim;
use moorline_memory::Result;
use moorline_memory::notes::AnchorQuery;
use moorline_store::notes::Hash;
use moorline_tree::is_within;

use crate::error::refusal;
use crate::{Judged, MooredNotes};

/// The most notes that a graph answer carries.
const NOTES_ON_CLAIMS: usize = 8;

impl MooredNotes {
    /// The notes moored in these files and folders, or to a folder around them, newest first.
    /// With `arrivals` the files are parsed, to find the notes on code that has moved into them.
    pub fn in_paths(&self, paths: &[String], arrivals: bool) -> Result<Vec<Judged>> {
        let mut found = self.own_in_paths(paths, arrivals)?;
        for path in self.tree.iter().flat_map(|it| paths.iter().flat_map(|path| it.tree_path(path)))
        {
            self.add_neighbours_notes(&mut found, &path, |neighbour, path| {
                neighbour.own_in_paths(&[path], arrivals)
            })?;
        }
        Ok(found)
    }

    /// The same without the neighbours' notes.
    pub(crate) fn own_in_paths(&self, paths: &[String], arrivals: bool) -> Result<Vec<Judged>> {
        let mut anchor_query = AnchorQuery::default();
        let mut wanted = Vec::new();
        for given in paths {
            let path = match &self.tree {
                Some(tree_view) => {
                    tree_view.tree_path(given).map_err(|it| refusal("paths", given, it))?
                }
                None => given.trim_end_matches('/').to_owned(),
            };
            anchor_query.bodies.extend(
                self.tree.iter().filter(|_| arrivals).flat_map(|tree_view| tree_view.bodies(&path)),
            );
            anchor_query.paths.extend(folders_around(&path).chain([path.clone()]));
            anchor_query.folders.push(if path.is_empty() {
                String::new()
            } else {
                format!("{path}/")
            });
            wanted.push(path);
        }
        let is_wanted = |path: &str| {
            wanted
                .iter()
                .any(|it| is_within(path, it) || (path.ends_with('/') && it.starts_with(path)))
        };
        let mut found = self.moored(&anchor_query)?;
        found.retain(|judged| {
            judged.anchors().any(|(anchor, verdict)| {
                anchor.snapshots().any(|seen| is_wanted(&seen.path))
                    || verdict.place.as_ref().is_some_and(|place| is_wanted(&place.path))
            })
        });
        Ok(found)
    }

    /// The judged notes that have been seen where the query says, less those about another project.
    pub(crate) fn moored(&self, anchor_query: &AnchorQuery) -> Result<Vec<Judged>> {
        let notes = self.memory.notes().moored(anchor_query)?.into_iter();
        let ours = notes.filter(|note| !self.is_foreign(note));
        Ok(ours.map(|note| self.judged(note)).collect())
    }

    /// The notes about these claims: those on a claim itself, then on code in or around it.
    pub fn about(&self, claims: &[Claim]) -> Result<Vec<Judged>> {
        let mut found = self.all_about(claims)?;
        found.truncate(NOTES_ON_CLAIMS);
        Ok(found)
    }

    /// The same, however many there are.
    pub fn all_about(&self, claims: &[Claim]) -> Result<Vec<Judged>> {
        let mut found = self.own_about(claims)?;
        for claim in claims {
            self.add_neighbours_notes(&mut found, &claim.path, |neighbour, path| {
                neighbour.own_about(&[Claim { path: path.into(), ..claim.clone() }])
            })?;
        }
        Ok(found)
    }

    fn own_about(&self, claims: &[Claim]) -> Result<Vec<Judged>> {
        let anchor_query = AnchorQuery {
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
        let found = self.moored(&anchor_query)?.into_iter();
        let mut ranked: Vec<((u8, usize), Judged)> =
            found.filter_map(|it| Some((rank(&it)?, it))).collect();
        ranked.sort_by_key(|(rank, judged)| (*rank, judged.raises_alarm()));
        Ok(ranked.into_iter().map(|(_, judged)| judged).collect())
    }
}

/// 0 for an anchor to the claim, 1 for one that overlaps it, 2 for one to its file.
fn distance(anchor: &Anchor, verdict: &Verdict, claim: &Claim) -> Option<u8> {
    let was_it = anchor.snapshots().any(|seen| seen.path == *claim.path && seen.key == claim.key);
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

pub(crate) fn overlap(one: (u32, u32), other: (u32, u32)) -> bool {
    one.0 <= other.1 && other.0 <= one.1
}

/// Each folder above `path`, with its `/`.
pub(crate) fn folders_around(path: &str) -> impl Iterator<Item = String> {
    path.match_indices('/').map(|(at, _)| path[..=at].to_owned())
}
