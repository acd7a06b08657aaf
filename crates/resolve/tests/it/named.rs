//! Edges without their paths, for projects whose qualified names tell everything apart.

use moorline_resolve::Relation;

use crate::project::Files;

impl Files {
    /// Asserts that these are all the edges of a relation. Each line is `source -> target, target…`.
    #[track_caller]
    pub(crate) fn assert_named(&self, relation: Relation, expected: &str) {
        let lines = expected.lines().filter_map(|line| line.trim().split_once(" -> "));
        let pairs = lines
            .flat_map(|(source, targets)| targets.split(", ").map(move |target| (source, target)));
        let mut expected: Vec<_> =
            pairs.map(|(source, target)| format!("{source} -> {target}")).collect();
        let without_paths = |edge: &String| {
            let ends =
                edge.split(" -> ").map(|end| end.split_once("::").map_or(end, |(_, name)| name));
            ends.collect::<Vec<_>>().join(" -> ")
        };
        let mut found: Vec<_> = self.edges(relation).iter().map(without_paths).collect();
        expected.sort();
        found.sort();
        let missing: Vec<_> = expected.iter().filter(|edge| !found.contains(edge)).collect();
        let extra: Vec<_> = found.iter().filter(|edge| !expected.contains(edge)).collect();
        assert!(found == expected, "{relation:?}: missing {missing:#?}, unexpected {extra:#?}");
    }
}
