//! Documents that say nearly the same, found without comparing every pair.
//!
//! The documents are halved again and again, each time across the line between two of them, and
//! only those that end up in one small group are compared. Near duplicates are seldom parted by a cut, and
//! each of several rounds cuts differently.

use moorline_scoring::vector::{Probe, Rows};
use moorline_sql::{Result, Tx, params};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::query::MODEL_PATIENCE;
use super::query_vector::QueryVector;
use super::scope::{Filter, Scope};
use crate::Index;

const GROUP: usize = 48;
const ROUNDS: u64 = 12;

/// Two documents that are very like each other.
#[derive(Debug, Clone)]
pub struct NearDuplicates {
    /// Their keys, in order.
    pub keys: [String; 2],
    /// From 0 for unrelated to 1 for the same, by their first chunks.
    pub similarity: f32,
}

struct Point {
    key: String,
    /// The vector of its first chunk.
    row: Vec<u8>,
    /// The cosine and position of the nearest other point so far.
    nearest: Option<(f32, usize)>,
}

impl Index {
    /// Each document that passes `filter` with its nearest, if they are at least `least` alike.
    /// The most alike come first. There are none if the recorded model cannot be had.
    pub fn near_duplicates(
        &self,
        tx: &Tx<'_>,
        collections: &[String],
        filter: &Filter,
        least: f32,
    ) -> Result<Vec<NearDuplicates>> {
        let Some((model, width)) = self.stored_model(tx, MODEL_PATIENCE)? else {
            return Ok(Vec::new());
        };
        let mut points = Vec::new();
        for Scope { collection, allowed, .. } in Scope::open(self, tx, collections, filter)? {
            let sql =
                "SELECT d.document, d.key, v.vectors FROM index_documents d JOIN index_vectors v
                       ON v.org = d.org AND v.collection = d.collection AND v.document = d.document
                       WHERE d.org = :org AND d.collection = ?1 ORDER BY d.document";
            tx.for_each(sql, params![collection.id], |row| {
                let first = row.get::<&[u8]>(2)?.get(..Rows::stride(width));
                if let (true, Some(first)) = (allowed.contains(row.get(0)?), first) {
                    points.push(Point { key: row.get(1)?, row: first.to_vec(), nearest: None });
                }
                Ok(())
            })?;
        }
        find_nearest(&mut points, width, &|| tx.deadline().check())?;

        let mut pairs = Vec::new();
        for point in &points {
            let Some((cosine, other)) = point.nearest else { continue };
            let Ok(vector) = QueryVector::new(Probe::new(point.vector(width)), &model) else {
                return Ok(Vec::new());
            };
            let mut keys = [point.key.clone(), points[other].key.clone()];
            keys.sort();
            pairs.push(NearDuplicates { keys, similarity: vector.closeness(cosine).min(1.0) });
        }
        pairs.retain(|pair| pair.similarity >= least);
        pairs.sort_by(|a, b| a.keys.cmp(&b.keys));
        pairs.dedup_by(|a, b| a.keys == b.keys);
        pairs.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        Ok(pairs)
    }
}

impl Point {
    fn vector(&self, width: usize) -> Vec<f32> {
        Rows::new(&self.row, width).vectors().next().unwrap_or_default()
    }

    fn along(&self, probe: &Probe) -> f32 {
        probe.cosines(&self.row).next().unwrap_or(0.0)
    }
}

fn find_nearest(points: &mut [Point], width: usize, go_on: &dyn Fn() -> Result<()>) -> Result<()> {
    for round in 0..if points.len() > GROUP { ROUNDS } else { 1 } {
        let mut order: Vec<usize> = (0..points.len()).collect();
        order.sort_by_cached_key(|at| xxh3_64_with_seed(points[*at].key.as_bytes(), round));
        let mut groups = vec![order];
        while let Some(group) = groups.pop() {
            go_on()?;
            if group.len() > GROUP {
                groups.extend(halve(points, &group, width));
            } else {
                compare_all(points, &group, width);
            }
        }
    }
    Ok(())
}

/// Each half keeps the shuffled order, so its first two are again any two.
fn halve(points: &[Point], group: &[usize], width: usize) -> [Vec<usize>; 2] {
    let [from, to] = [group[0], group[1]].map(|at| points[at].vector(width));
    let line = Probe::new(from.iter().zip(to).map(|(from, to)| (to - from) / 2.0).collect());
    let places: Vec<(f32, usize)> =
        group.iter().map(|at| (points[*at].along(&line), *at)).collect();
    let order = |a: &(f32, usize), b: &(f32, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    let middle = *places.clone().select_nth_unstable_by(group.len() / 2, order).1;
    let side = |below| {
        places
            .iter()
            .filter(|place| order(place, &middle).is_lt() == below)
            .map(|it| it.1)
            .collect()
    };
    [side(true), side(false)]
}

fn compare_all(points: &mut [Point], group: &[usize], width: usize) {
    for (position, &one) in group.iter().enumerate() {
        let probe = Probe::new(points[one].vector(width));
        for &other in &group[..position] {
            let cosine = points[other].along(&probe);
            for (at, partner) in [(one, other), (other, one)] {
                if points[at].nearest.is_none_or(|(best, _)| cosine > best) {
                    points[at].nearest = Some((cosine, partner));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use moorline_scoring::vector::quantize;

    use super::*;

    #[test]
    fn near_duplicates_among_many_groups_find_each_other() {
        let (mut random, width, pairs) = (fastrand::Rng::with_seed(6), 32, 300);
        let mut points = Vec::new();
        for _ in 0..pairs {
            let centre: Vec<f32> = (0..width).map(|_| random.f32() - 0.5).collect();
            for _ in 0..2 {
                let near: Vec<f32> =
                    centre.iter().map(|it| it + (random.f32() - 0.5) / 3.0).collect();
                let length = near.iter().map(|it| it * it).sum::<f32>().sqrt();
                let mut row = Vec::new();
                quantize(&near.iter().map(|it| it / length).collect::<Vec<_>>(), &mut row);
                points.push(Point { key: points.len().to_string(), row, nearest: None });
            }
        }
        find_nearest(&mut points, width, &|| Ok(())).expect("nothing stops it");
        let paired = |(at, point): &(usize, &Point)| point.nearest.is_some_and(|it| it.1 == at ^ 1);
        let found = points.iter().enumerate().filter(paired).count();
        assert!(found * 100 >= pairs * 2 * 99, "{found} of {}", pairs * 2);
    }
}
