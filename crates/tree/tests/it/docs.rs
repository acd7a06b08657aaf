use std::fs;
use std::path::PathBuf;

use moorline_embed::{Config, Embedder, Hub};
use moorline_index::{Filter, Query};
use moorline_sql::Deadline;
use moorline_test_support::{Sandbox, git};
use moorline_tree::{
    Block, Checkout, Error, MARKDOWN_BYTES, Mode, Options, PathProblem, Report, Tree,
};

fn search_as(tree: &Tree, text: &str, mode: moorline_index::Mode) -> (Vec<Block>, Option<String>) {
    let query = Query::new(text, mode, 50, tree.embedder(), &Deadline::none());
    let found = tree.docs().read(&Deadline::none(), |reader| {
        let ranking = moorline_index::search(&query, &[reader.source(Filter::default())])?;
        let blocks = ranking
            .hits
            .iter()
            .map(|hit| reader.block(&hit.key).unwrap().expect("a hit is outdated"));
        Ok((blocks.collect(), reader.degraded()))
    });
    found.unwrap()
}

fn search(tree: &Tree, text: &str) -> Vec<Block> {
    search_as(tree, text, moorline_index::Mode::Keyword).0
}

fn found(tree: &Tree, text: &str) -> Vec<String> {
    let mut paths: Vec<_> = search(tree, text).into_iter().map(|block| block.path).collect();
    paths.sort();
    paths
}

fn refresh(tree: &Tree) -> Report {
    tree.docs().refresh(&Deadline::none(), &|_, _| {}).unwrap()
}

fn index_paths(tree: &Tree, paths: &[&str], mode: Mode) -> Result<Report, Error> {
    let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
    tree.docs().index_paths(&paths, mode, &Deadline::none(), &|_, _| {})
}

/// Enough bytes for three transactions.
fn write_many(sandbox: &Sandbox, word: &str) {
    for number in 0..30 {
        sandbox.write(
            &format!("many/{number}.md"),
            format!("# Page {number}\n{word}{}", " ".repeat(40_000)),
        );
    }
}

fn index_folders(sandbox: &Sandbox) -> Vec<PathBuf> {
    fs::read_dir(sandbox.dir.join("data/trees"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn a_search_never_returns_text_that_is_gone() {
    for watch in [false, true] {
        let sandbox = Sandbox::repository();
        sandbox.write("one.md", "walnut");
        sandbox.write("two.md", "pebble");
        let tree = sandbox.tree(Options { watch, ..Options::default() });
        assert_eq!(found(&tree, "walnut pebble"), ["one.md", "two.md"]);
        fs::remove_file(sandbox.root.join("one.md")).unwrap();
        sandbox.write("two.md", "gravel");
        assert_eq!(search(&tree, "walnut pebble"), []);
        assert_eq!(found(&tree, "gravel"), ["two.md"]);
        assert_eq!(git(&sandbox.root, "status --porcelain --ignored"), "?? two.md");
    }
}

#[test]
fn a_block_keeps_its_id_and_has_todays_lines_and_neighbours() {
    let sandbox = Sandbox::repository();
    let text = "# Shop\r\nintro\r\n## Cart\r\nwalnut\r\n## Till\r\ncoins\r\n";
    sandbox.write("docs/a.md", text);
    let tree = sandbox.tree(Options::default());
    let before = search(&tree, "walnut").remove(0);
    assert_eq!((before.title.as_str(), before.line_start, before.line_end), ("Cart", 3, 4));
    assert_eq!(before.heading_path, ["Shop", "Cart"]);
    sandbox.write("docs/a.md", format!("\n\n{text}"));
    assert_eq!(search(&tree, "walnut"), [Block { line_start: 5, line_end: 6, ..before.clone() }]);
    let (earlier, later) =
        tree.docs().read(&Deadline::none(), |reader| reader.neighbours(&before.id, 2)).unwrap();
    assert_eq!([earlier[0].body(), later[0].body()], ["intro", "coins"]);
}

#[test]
fn odd_files_are_named_and_stop_no_others() {
    let sandbox = Sandbox::repository();
    sandbox.write("good.md", "walnut");
    sandbox.write("invalid.md", "---\ntitle: *Draft* plan: two\n---\nwalnut");
    sandbox.write("unclosed.MD", "---\ntitle: x\nwalnut");
    sandbox.write("binary.md", [0; 100]);
    sandbox.write("large.md", "w".repeat(MARKDOWN_BYTES as usize + 1));
    let tree = sandbox.tree(Options::default());
    let report = refresh(&tree);
    assert_eq!((report.indexed_files, report.changed_files, report.skipped_files), (3, 3, 2));
    assert_eq!(report.skipped[1].path, "large.md");
    assert!(report.skipped[1].reason.contains("5 MiB"));
    assert_eq!(
        report.warnings.iter().map(|warning| &warning.path).collect::<Vec<_>>(),
        ["invalid.md", "unclosed.MD"]
    );
    assert_eq!(found(&tree, "walnut"), ["good.md", "invalid.md", "unclosed.MD"]);
    assert_eq!(refresh(&tree), Report { changed_files: 0, ..report });
}

#[test]
fn named_paths_are_remembered_even_if_ignored_or_outside_git() {
    let sandbox = Sandbox::repository();
    for path in ["a.md", "private/b.md", "drafts/c.md", "drafts/d.md"] {
        sandbox.write(path, "walnut");
    }
    sandbox.write(".gitignore", "private/*\ndrafts\n");
    let open = || sandbox.tree(Options { watch: true, ..Options::default() });
    let running = open();
    assert_eq!(found(&running, "walnut"), ["a.md"]);
    let report = index_paths(&open(), &["private", "drafts/c.md"], Mode::Incremental).unwrap();
    assert_eq!((report.indexed_files, report.block_count), (2, 2));
    sandbox.write("private/e.md", "walnut");
    assert_eq!(found(&running, "walnut"), ["a.md", "drafts/c.md", "private/b.md", "private/e.md"]);

    fs::remove_dir_all(sandbox.root.join(".git")).unwrap();
    assert_eq!(found(&open(), "walnut"), ["drafts/c.md", "private/b.md", "private/e.md"]);
    assert_eq!(index_paths(&open(), &["drafts"], Mode::Full).unwrap().roots, ["drafts"]);
    assert_eq!(found(&open(), "walnut"), ["drafts/c.md", "drafts/d.md"]);
}

#[test]
fn a_bad_path_is_refused_and_nothing_is_remembered() {
    let sandbox = Sandbox::repository();
    for path in ["private/a.md", "secret/a.md", "a.txt"] {
        sandbox.write(path, "walnut");
    }
    sandbox.write(".gitignore", "private\n");
    let tree = sandbox.tree(Options { exclude: vec!["secret/".to_owned()], ..Options::default() });
    for (path, expected) in [
        ("absent", PathProblem::Missing),
        ("..", PathProblem::Outside(sandbox.root.clone())),
        ("a.txt", PathProblem::NotMarkdown),
        (".git", PathProblem::Barred),
        ("secret/a.md", PathProblem::Barred),
    ] {
        let error = index_paths(&tree, &["private", path], Mode::Incremental).unwrap_err();
        assert!(
            matches!(&error, Error::BadPath { problem, .. } if *problem == expected),
            "{error}"
        );
    }
    assert_eq!(search(&tree, "walnut"), []);
}

#[test]
fn an_interrupted_refresh_keeps_its_work_and_the_next_one_finishes() {
    let sandbox = Sandbox::repository();
    write_many(&sandbox, "walnut");
    let deadline = Deadline::none();
    assert!(
        sandbox
            .tree(Options::default())
            .docs()
            .refresh(&deadline, &|_, _| deadline.cancel())
            .is_err()
    );
    let report = refresh(&sandbox.tree(Options::default()));
    assert_eq!((report.indexed_files, report.block_count), (30, 30));
    assert!((1..30).contains(&report.changed_files));
}

#[test]
fn during_another_process_s_refresh_a_search_answers_and_says_so() {
    let sandbox = Sandbox::repository();
    write_many(&sandbox, "walnut");
    let (indexer, searcher) = (sandbox.tree(Options::default()), sandbox.tree(Options::default()));
    let during = |done, total| {
        if done * 2 < total {
            write_many(&sandbox, "gravel");
            let (blocks, degraded) = search_as(&searcher, "walnut", moorline_index::Mode::Keyword);
            assert_eq!(blocks, []);
            assert!(degraded.unwrap().starts_with("indexing under way"));
        }
    };
    indexer.docs().refresh(&Deadline::none(), &during).unwrap();
    assert_eq!(refresh(&searcher).block_count, 30);
    assert_eq!(search_as(&searcher, "walnut", moorline_index::Mode::Keyword), (Vec::new(), None));
}

#[test]
fn racing_writers_end_with_what_the_files_hold() {
    let sandbox = Sandbox::repository();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                let tree = sandbox.tree(Options { watch: writer % 2 == 0, ..Options::default() });
                for round in 0..15 {
                    sandbox.write(
                        &format!("{writer}.md"),
                        format!("# A\nsteady\n# B{round}\nword{writer}x{round}"),
                    );
                    tree.docs().read(&Deadline::none(), |_| Ok(())).unwrap();
                }
            });
        }
    });
    let tree = sandbox.tree(Options::default());
    assert_eq!(refresh(&tree).block_count, 8);
    assert_eq!(search(&tree, "steady").len(), 4);
    assert_eq!(search(&tree, "B14").iter().filter(|block| block.title == "B14").count(), 4);
}

#[test]
fn a_damaged_or_deleted_index_is_rebuilt() {
    let sandbox = Sandbox::repository();
    sandbox.write("a.md", "walnut");
    for intact in [0, 8192] {
        refresh(&sandbox.tree(Options::default()));
        let files =
            fs::read_dir(&index_folders(&sandbox)[0]).unwrap().map(|entry| entry.unwrap().path());
        let database = files
            .into_iter()
            .find(|path| path.extension().is_some_and(|ending| ending == "db"))
            .unwrap();
        let mut bytes = fs::read(&database).unwrap();
        bytes[intact..].fill(0x55);
        fs::write(&database, bytes).unwrap();
        assert_eq!(found(&sandbox.tree(Options::default()), "walnut"), ["a.md"]);
    }
    // Windows keeps an open file from being deleted.
    if cfg!(unix) {
        let running = sandbox.tree(Options::default());
        refresh(&running);
        fs::remove_dir_all(sandbox.dir.join("data")).unwrap();
        assert_eq!(refresh(&running).changed_files, 1);
    }
}

#[cfg(unix)]
#[test]
fn a_second_worktree_reuses_vectors_and_its_index_goes_with_it() {
    let sandbox = Sandbox::repository();
    sandbox.write(
        "a.md",
        "# Deploys\nReleases go out every Tuesday.\n# Pets\nThe office dog likes carrots.",
    );
    git(&sandbox.root, "add a.md");
    git(&sandbox.root, "commit -q -m a");
    git(&sandbox.root, "worktree add -q ../fix");
    let embedder = Embedder::new(Config::new(Hub::from_variables(|name| std::env::var(name).ok())));
    embedder.fetch(|_| {}).unwrap();
    let open = |name| {
        Tree::open(
            Checkout::discover(sandbox.dir.join(name)),
            sandbox.dir.join("data"),
            Options::default(),
            embedder.clone(),
        )
    };
    for name in ["shop", "fix"] {
        let tree = open(name);
        refresh(&tree);
        tree.docs().drain(&Deadline::none(), &|_, _| {}).unwrap();
        assert_eq!(tree.docs().pending(&Deadline::none()).unwrap(), 0);
        assert_eq!(
            search_as(&tree, "what does our puppy eat?", moorline_index::Mode::Semantic).0[0].title,
            "Pets"
        );
    }
    assert_eq!(index_folders(&sandbox).len(), 2);
    git(&sandbox.root, "worktree remove ../fix");
    refresh(&open("shop"));
    assert_eq!(index_folders(&sandbox).len(), 1);
}
