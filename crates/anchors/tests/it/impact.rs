//! What a change reaches, and what is said to be missing from that.

use moorline_anchors::{Impact, State};
use moorline_test_support::git;

use crate::project::Project;

const TAX: (&str, &str) = ("tax.py", "def rate():\n    return 1\n");

/// The impact of replacing `from` by `to` in the first file.
fn impact(files: &[(&str, &str)], from: &str, to: &str) -> Impact {
    let (project, (path, text)) = (Project::new(files), files[0]);
    project.write(path, text.replace(from, to));
    let now = project.tree_view();
    let before = now.with_override(path, Some(text.as_bytes()));
    let changes = now.changes(&before, &[path.to_owned()]).unwrap();
    project.read(|reader| now.impact(&before, &changes, reader, 2).unwrap())
}

fn tests(files: &[(&str, &str)]) -> Vec<String> {
    let Impact { tests, gaps, .. } = impact(files, "1", "2");
    assert!(gaps.is_empty(), "{gaps:?}");
    tests.into_iter().map(|it| it.by.claim.qualname).collect()
}

fn gaps(impact: &Impact) -> Vec<(&str, &str)> {
    impact.gaps.iter().map(|gap| (&*gap.at, gap.reason)).collect()
}

#[test]
fn a_chain_of_fixtures_leads_to_the_tests_that_ask_for_it() {
    let conftest = "import pytest, tax\n@pytest.fixture\ndef a():\n    tax.rate()\n@pytest.fixture\ndef b(a): pass\n@pytest.fixture\ndef c(b): pass\n";
    let file = "import pytest\ndef test_one(c): pass\n@pytest.mark.usefixtures('c')\ndef test_two(): pass\ndef test_other(): pass\n";
    assert_eq!(
        tests(&[TAX, ("conftest.py", conftest), ("test_a.py", file)]),
        ["test_one", "test_two"]
    );
}

#[test]
fn an_automatic_fixture_leads_to_every_test_below_it() {
    let conftest = "import pytest, tax\n@pytest.fixture(autouse=True)\ndef a():\n    tax.rate()\n";
    let test = "def test_one(): pass\n";
    let files = [TAX, ("a/conftest.py", conftest), ("a/b/test_a.py", test), ("c/test_c.py", test)];
    assert_eq!(tests(&files), ["a/b/test_a.py"]);
}

#[test]
fn a_set_up_method_leads_to_the_tests_of_its_class_and_subclasses() {
    let file = "import tax, unittest\nclass Base(unittest.TestCase):\n    def setUp(self):\n        tax.rate()\nclass A(Base):\n    def test_one(self): pass\nclass B:\n    def test_other(self): pass\n";
    assert_eq!(tests(&[TAX, ("test_a.py", file)]), ["A.test_one"]);
}

#[test]
fn junit_runs_what_is_annotated_whatever_its_name() {
    let tax = ("Tax.java", "class Tax { static int rate() { return 1; } }");
    let file =
        "class TaxTest {\n@BeforeEach\nvoid open() { Tax.rate(); }\n@Test\nvoid adds() {}\n}";
    assert_eq!(tests(&[tax, ("TaxTest.java", file)]), ["TaxTest.adds"]);
}

#[test]
fn a_file_that_is_not_read_and_names_what_was_removed_is_a_gap() {
    let impact = impact(&[TAX, ("job.xyz", "call rate")], TAX.1, "");
    assert_eq!(gaps(&impact), [("job.xyz", "unread_file")]);
}

#[test]
fn a_change_in_a_language_that_is_not_read_is_a_gap() {
    assert_eq!(gaps(&impact(&[("Tax.hs", "rate = 1\n")], "1", "2")), [("Tax.hs", "unread_file")]);
}

#[test]
fn a_doubt_further_out_is_a_gap_and_so_is_the_end_of_the_walk() {
    let callers = "import tax\ndef one(): tax.rate()\ndef two(): one()\ndef three(): two()\ndef other(x): x.one()\n";
    let impact = impact(&[TAX, ("a.py", callers)], "1", "2");
    assert_eq!(gaps(&impact), [("one", "unresolved_calls"), ("two", "depth_limit")]);
}

#[test]
fn a_component_is_used_by_the_templates_that_have_its_tag() {
    let page = "<script setup>import UserCard from './UserCard.vue'</script>\n<template><user-card /></template>";
    let files = [
        ("UserCard.vue", "<template>1</template>"),
        ("Page.vue", page),
        ("Auto.vue", "<UserCard />"),
    ];
    let impact = impact(&files, "1", "2");
    assert_eq!(
        (&*impact.callers[0].by.claim.path, &impact.callers[0].by.lines[..]),
        ("Page.vue", &[2][..])
    );
    assert!(impact.gaps[0].detail.ends_with("Auto.vue:1"), "{:?}", impact.gaps);
}

#[test]
fn symbols_of_components_notebooks_and_scripts_are_anchors() {
    let files = [
        ("A.vue", "<template>old</template>\n<script>\nfunction in_vue() { return 1 }\n</script>"),
        (
            "a.ipynb",
            "{\"old\": 0, \"cells\": [{\"cell_type\": \"code\", \"source\": [\n\"def in_cell(): return 1\"\n]}]}",
        ),
        ("run", "#!/usr/bin/python3\nold = 0\ndef in_script(): return 1\n"),
    ];
    let project = Project::new(&files);
    for ((path, text), name) in files.into_iter().zip(["in_vue", "in_cell", "in_script"]) {
        let anchor = project.moor(name);
        project.write(path, text.replace("old", "new"));
        project.assert(&anchor, State::Fresh, None);
        project.write(path, text.replace('1', "2"));
        project.assert(&anchor, State::Changed, None);
    }
}

/// A repository whose last commit moves its submodule `core` on, to an edit of `rate`.
fn with_bumped_submodule() -> Project {
    let project = Project::committed(&[("a.txt", "")]);
    project.write("../core/tax.py", TAX.1);
    project.write("../core/other.py", "x = 1\n");
    for command in ["init -q", "add .", "commit -q -m one"] {
        git(&project.dir.join("core"), command);
    }
    git(&project.root, "submodule add -q ../core core");
    git(&project.root, "commit -q -m add");
    project.write("core/tax.py", TAX.1.replace('1', "2"));
    git(&project.path("core"), "commit -q -a -m two");
    git(&project.root, "commit -q -a -m bump");
    project
}

#[test]
fn changes_inside_a_submodule_are_seen() {
    let project = with_bumped_submodule();
    let now = project.tree_view();
    assert!(now.since("HEAD").unwrap().paths.is_empty());
    let revision = now.since("HEAD~").unwrap();
    let changes = now.changes(&revision.tree_view, &revision.paths).unwrap();
    let found: Vec<_> = changes
        .iter()
        .map(|it| (&*it.claim.path, &*it.claim.qualname, it.before.is_some()))
        .collect();
    assert_eq!(found, [("core/tax.py", "rate", true)]);
}

#[test]
fn a_submodule_that_changed_and_is_not_checked_out_is_named() {
    let project = with_bumped_submodule();
    git(&project.root, "submodule deinit -q -f core");
    assert_eq!(project.tree_view().since("HEAD~").unwrap().unknown_submodules, ["core"]);
}
