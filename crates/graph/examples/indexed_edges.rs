//! Indexes a folder and prints the call edges of the stored graph, one call site a line.
//!
//! `indexed_edges PROJECT [DATA]` gives the rows that `benchmarks/graph` scores: caller's path,
//! call's line, callee's path, first line, last line and name, and the evidence.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use moorline_embed::{Config, Embedder, Hub};
use moorline_graph::{ClaimScope, Graph, Relation};
use moorline_sql::Deadline;
use moorline_tree::{Checkout, Options, Tree};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let project = arguments.next().ok_or("usage: indexed_edges PROJECT [DATA]")?;
    let scratch = tempfile::tempdir()?;
    let data = arguments.next().unwrap_or_else(|| scratch.path().to_owned());
    let no_model = Embedder::new(Config::new(Hub { offline: true, ..Hub::new(scratch.path()) }));
    let graph =
        Graph::new(Tree::open(Checkout::discover(project), data, Options::default(), no_model));

    let mut output = BufWriter::new(stdout().lock());
    graph.refresh(&Deadline::none(), &|_, _| {})?;
    for path in graph.source_files(&Deadline::none())?.keys() {
        let calls = graph.read(&Deadline::none(), |reader| {
            let calls =
                reader.edges_in(path)?.into_iter().filter(|edge| edge.relation == Relation::Calls);
            calls
                .map(|edge| Ok((reader.claim(edge.source)?, reader.claim(edge.target)?, edge)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        for (from, callee, edge) in calls {
            // A route leads to its handler without a call site.
            if from.is_some_and(|from| from.scope == ClaimScope::Api) {
                continue;
            }
            let callee = callee.ok_or("an edge leads to no claim")?;
            let target = format!(
                "{}\t{}\t{}\t{}",
                callee.path, callee.line_start, callee.line_end, callee.name
            );
            for line in edge.lines {
                writeln!(output, "{path}\t{line}\t{target}\t{}", edge.evidence.as_str())?;
            }
        }
    }
    Ok(output.flush()?)
}
