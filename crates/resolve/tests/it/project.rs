//! A project held in memory, with its edges spelt out.

use std::collections::BTreeMap;
use std::sync::Arc;

use moorline_resolve::{
    Evidence, FileId, FileList, Project, Relation, Resolution, Resolver, SymbolRef, Target,
};
use moorline_syntax::FileRecord;

#[derive(Clone, Default)]
pub(crate) struct Files(pub(crate) BTreeMap<String, String>);

impl Project for Files {
    fn record(&self, path: &str) -> Option<Arc<FileRecord>> {
        moorline_syntax::extract(path, self.0.get(path)?).ok().map(Arc::new)
    }

    fn manifest(&self, path: &str) -> Option<String> {
        self.0.get(path).cloned()
    }
}

impl Files {
    /// Files from one text, each starting at a line `=== path`.
    pub(crate) fn parse(text: &str) -> Self {
        let text = format!("\n{text}");
        let files =
            text.split("\n=== ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
        Self(files.map(|(path, text)| (path.to_owned(), format!("{text}\n"))).collect())
    }

    pub(crate) fn list(&self) -> FileList {
        FileList::new(self.0.keys())
    }

    /// What `each` says of every file's resolution, sorted.
    fn collect(
        &self,
        each: impl Fn(&Speller<'_>, FileId, Resolution) -> Vec<String>,
    ) -> Vec<String> {
        let files = self.list();
        let speller = Speller { files: &files, resolver: Resolver::new(&files, self) };
        let mut all: Vec<_> = files
            .ids()
            .flat_map(|file| each(&speller, file, speller.resolver.resolve(file)))
            .collect();
        all.sort();
        all
    }

    /// Edges as `path::source -> path::target`, with a `?` after an inferred one.
    pub(crate) fn edges(&self, relation: Relation) -> Vec<String> {
        self.collect(|speller, _, resolution| {
            let edges = resolution.edges.iter().filter(|edge| edge.relation == relation);
            let doubt = |evidence| if evidence == Evidence::Inferred { "?" } else { "" };
            edges
                .map(|it| {
                    format!(
                        "{} -> {}{}",
                        speller.symbol(it.source),
                        speller.target(&it.target),
                        doubt(it.evidence)
                    )
                })
                .collect()
        })
    }

    /// The calls that are gaps, as `callee: reason`.
    pub(crate) fn gaps(&self) -> Vec<String> {
        self.collect(|_, _, resolution| {
            let gaps = resolution.unresolved.iter().filter(|call| call.reason.is_gap());
            gaps.map(|call| format!("{}: {}", call.expr, call.reason.as_str())).collect()
        })
    }

    /// Asserts that these are all the edges of a relation, one a line, in any order.
    #[track_caller]
    pub(crate) fn assert_edges(&self, relation: Relation, expected: &str) {
        let mut expected: Vec<_> =
            expected.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        expected.sort_unstable();
        let found = self.edges(relation);
        let missing: Vec<_> =
            expected.iter().filter(|&&edge| !found.iter().any(|it| it == edge)).collect();
        let extra: Vec<_> =
            found.iter().filter(|edge| !expected.contains(&edge.as_str())).collect();
        assert!(found == expected, "{relation:?}: missing {missing:#?}, unexpected {extra:#?}");
    }
}

pub(crate) struct Speller<'p> {
    pub(crate) files: &'p FileList,
    pub(crate) resolver: Resolver<'p>,
}

impl Speller<'_> {
    pub(crate) fn symbol(&self, symbol: SymbolRef) -> String {
        let path = self.files.path(symbol.file);
        match self.resolver.record(symbol.file).map_or("", |record| &record[symbol.symbol].qualname)
        {
            "" => path.to_owned(),
            qualname => format!("{path}::{qualname}"),
        }
    }

    pub(crate) fn target(&self, target: &Target) -> String {
        match target {
            Target::Symbol(symbol) => self.symbol(*symbol),
            Target::Env(name) => format!("${name}"),
            Target::Topic(name) => format!("#{name}"),
        }
    }
}
