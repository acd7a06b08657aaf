use std::fs;

use moorline_graph::{
    Boundaries, Fragment, GapReason, Graph, ReadReason, Relation, Slice, Staleness, Stop, Walk,
};
use moorline_test_support::Sandbox;

use crate::support::{claim, open_at, read, refresh};

const PRICE: &str = "def net(amount):\n    return amount * 2\n\ndef tax():\n    return 1\n";
const CART: &str =
    "from shop import net\nfrom price import tax\n\ndef total():\n    return net(1) + tax()\n";

fn shop() -> (Sandbox, Graph) {
    let project = Sandbox::with(&[
        ("price.py", PRICE),
        ("shop.py", "from price import net\n"),
        ("cart.py", CART),
    ]);
    let graph = open_at(&project, "", "data", true);
    refresh(&graph);
    (project, graph)
}

fn fragment(graph: &Graph, name: &str) -> Fragment {
    let walk = Walk {
        relations: vec![Relation::Calls],
        hop_limit: 3,
        max_edges: 9,
        max_nodes: 9,
        boundaries: Boundaries::Semantic,
    };
    let entry = claim(graph, name).id;
    read(graph, |reader| reader.fragment(entry, &walk)).unwrap()
}

fn stale_targets(fragment: &Fragment) -> Vec<(&str, Staleness)> {
    fragment
        .stale
        .iter()
        .map(|hop| (hop.edge.target.claim.name.as_str(), hop.edge.stale.unwrap()))
        .collect()
}

#[test]
fn a_formatter_changes_only_line_numbers() {
    let (project, graph) = shop();
    let formatted = "# Cart.\nfrom price import tax\nfrom shop import net\n\n\ndef total():\n    return (\n        net(1)\n        # Why.\n        + tax()\n    )\n";
    project.write("cart.py", formatted);
    project.write("price.py", format!("\n\n{PRICE}"));
    let fragment = fragment(&graph, "total");
    assert_eq!((fragment.entry.claim.line_start, fragment.entry.claim.line_end), (6, 11));
    let mut hops: Vec<_> = fragment
        .verified
        .iter()
        .map(|hop| (hop.edge.lines.clone(), hop.edge.target.claim.line_start))
        .collect();
    hops.sort();
    assert_eq!(hops, [(vec![8], 3), (vec![10], 6)]);
    assert!(fragment.gaps.iter().all(|gap| gap.at != "price.py"));
}

#[test]
fn an_edit_stales_only_its_own_edges_until_it_is_reverted() {
    let (project, graph) = shop();
    project.write("price.py", PRICE.replace("* 2", "* 3"));
    let edited = fragment(&graph, "total");
    assert_eq!(
        (stale_targets(&edited), edited.verified.len()),
        (vec![("net", Staleness::Changed)], 1)
    );
    assert_eq!(
        (edited.gaps[0].reason, edited.gaps[0].at.as_str()),
        (GapReason::UnindexedChanges, "price.py")
    );
    assert_eq!(fragment(&graph, "net").stop, Stop::EntryStale);
    project.write("price.py", PRICE);
    assert!(fragment(&graph, "total").is_complete());
    fs::remove_file(project.path("price.py")).unwrap();
    assert!(stale_targets(&fragment(&graph, "total")).contains(&("tax", Staleness::FileMissing)));
}

#[test]
fn an_import_that_points_elsewhere_stales_the_edge_that_it_bound() {
    for (path, text) in [
        ("cart.py", CART.replace("from shop", "from other")),
        ("shop.py", "from other import net\n".to_owned()),
    ] {
        let (project, graph) = shop();
        project.write(path, text);
        let fragment = fragment(&graph, "total");
        assert_eq!(
            (stale_targets(&fragment), fragment.verified.len()),
            (vec![("net", Staleness::ImportChanged)], 1)
        );
    }
}

#[test]
fn gaps_name_unknown_calls_and_the_broken_files_that_could_matter() {
    let (project, graph) = shop();
    project.write("till.py", "def pay(card):\n    print(card.charge())\n");
    project.write("near.py", "def (:\n    pay(\n");
    project.write("far.py", "def (:\n    payment(\n");
    refresh(&graph);
    let gaps = fragment(&graph, "pay").gaps;
    assert_eq!(
        (gaps[0].reason, gaps[0].detail.as_str()),
        (GapReason::UnresolvedCalls, "pay calls card.charge")
    );
    assert_eq!(
        gaps.iter()
            .filter(|gap| gap.reason == GapReason::SyntaxErrors)
            .map(|gap| &gap.at)
            .collect::<Vec<_>>(),
        ["near.py"]
    );
}

#[test]
fn a_slice_shows_the_change_before_and_after_a_refresh() {
    let (project, graph) = shop();
    let net = claim(&graph, "net").id;
    let slice = || -> Slice { read(&graph, |reader| reader.slice(net, "")).unwrap() };
    assert!(slice().diff.is_none() && slice().required.is_empty());
    project.write("price.py", format!("\n{}", PRICE.replace("* 2", "* 3")));
    let diff =
        "@@ -1,2 +2,2 @@\n def net(amount):\n-    return amount * 2\n+    return amount * 3\n";
    assert_eq!(slice().diff.as_deref(), Some(diff));
    assert_eq!(slice().neighbours[0].source.claim.qualname, "total");
    refresh(&graph);
    assert_eq!((slice().diff.as_deref(), slice().current.unwrap().stale), (Some(diff), None));

    project.write("price.py", "");
    project.write("rates.py", "def net_price(amount):\n    return amount * 3\n");
    for _ in 0..2 {
        let (moved, reason) = slice().required.remove(0);
        assert_eq!((moved.qualname.as_str(), reason), ("net_price", ReadReason::Moved));
        refresh(&graph);
    }
}
