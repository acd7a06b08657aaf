//! Prints a folder's call edges for the benchmarks, one call site a row:
//! caller's path, line, callee's path, first line, last line, name, evidence.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use moorline_resolve::{FileId, FileList, Project, Relation, Resolver, Target, is_manifest};
use moorline_syntax::{FileRecord, Language, Reference, ReferenceKind, SymbolKind};
use rayon::prelude::*;

struct Folder(PathBuf);

impl Project for Folder {
    fn record(&self, path: &str) -> Option<Arc<FileRecord>> {
        moorline_syntax::extract(path, &self.manifest(path)?).ok().map(Arc::new)
    }

    fn manifest(&self, path: &str) -> Option<String> {
        std::fs::read(self.0.join(path))
            .ok()
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn paths(root: &Path) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .filter_entry(|it| it.file_name() != "node_modules")
        .build();
    let relative = walk
        .flatten()
        .filter_map(|it| Some(it.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/")));
    relative.filter(|path| Language::of_path(path).is_some() || is_manifest(path)).collect()
}

fn rows(files: &FileList, resolver: &Resolver<'_>, file: FileId) -> Vec<String> {
    let mut rows = Vec::new();
    for edge in resolver.resolve(file).edges {
        let (Relation::Calls, Target::Symbol(target)) = (edge.relation, &edge.target) else {
            continue;
        };
        let (Some(own), Some(other)) = (resolver.record(file), resolver.record(target.file)) else {
            continue;
        };
        let (callee, path) = (&other[target.symbol], files.path(target.file));
        // A route's edge to its handler is no call site.
        let is_call =
            |it: &Reference| it.from == edge.source.symbol && it.kind == ReferenceKind::Call;
        if own[edge.source.symbol].kind != SymbolKind::Route || own.references.iter().any(is_call) {
            let place =
                format!("{path}\t{}\t{}\t{}", callee.line_start, callee.line_end, callee.name);
            rows.extend(edge.lines.iter().map(|line| {
                format!("{}\t{line}\t{place}\t{}", files.path(file), edge.evidence.as_str())
            }));
        }
    }
    rows
}

fn main() -> std::io::Result<()> {
    let root = PathBuf::from(
        std::env::args_os().nth(1).ok_or_else(|| std::io::Error::other("usage: edges FOLDER"))?,
    );
    let files = FileList::new(paths(&root));
    let folder = Folder(root);
    let resolver = Resolver::new(&files, &folder);
    let ids: Vec<_> = files.ids().collect();
    let all: Vec<_> =
        ids.into_par_iter().flat_map_iter(|file| rows(&files, &resolver, file)).collect();
    let mut out = BufWriter::new(std::io::stdout().lock());
    all.iter().try_for_each(|row| writeln!(out, "{row}"))?;
    out.flush()
}
