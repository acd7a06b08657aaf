use std::fs;

use fastrand::Rng;
use moorline_graph::{Refreshed, Relation};
use moorline_sql::Deadline;
use moorline_test_support::{Sandbox, git};

use crate::support::{assert_same, claim, cold, contents, open, open_at, read, refresh};

const PRICE: &str = "def net(amount):\n    return amount\n";
const CART: &str = "import price\n\ndef total():\n    return price.net(1)\n";

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Few names and few modules, so that edits often change what other files' names mean.
fn random_python(random: &mut Rng) -> String {
    let mut statement = |forms: &[&str]| {
        let form = pick(random, forms);
        form.replace("$m", pick(random, &["a", "b", "pkg", "pkg.c", ".c", "pkg.d"]))
            .replace("$f", pick(random, &["f", "g", "h"]))
            .replace("$g", pick(random, &["f", "g", "h"]))
            .replace("$C", pick(random, &["A", "B"]))
            .replace("$D", pick(random, &["A", "B"]))
    };
    let imports = [
        "from $m import $f\n",
        "from $m import *\n",
        "from $m import $f as $g\n",
        "from $m import $C\n",
        "import a\n",
        "# note\n",
    ];
    let definitions = [
        "def $f():\n    return $g()\n",
        "def $f():\n    return $C()\n",
        "def $f(x: $C) -> $D:\n    x.run()\n    return $g().run()\n",
        "def $f():\n    import os\n    return os.getenv('KEY_$C') or a.$g() or LIMIT\n",
        "class $C($D):\n    def run(self):\n        self.stop()\n",
        "class $C:\n    def __init__(self):\n        self.x = $f()\n    def stop(self):\n        self.x.run()\n",
        "LIMIT = 1\n",
        "$f = $g\n",
        "def $f(:\n",
    ];
    [&imports[..], &imports, &definitions, &definitions, &definitions].map(&mut statement).concat()
}

fn random_typescript(random: &mut Rng) -> String {
    let forms = [
        "import { $f } from '$m';\n",
        "export * from '$m';\n",
        "export { $f as $g } from '$m';\n",
        "export function $f() { return $g(); }\n",
        "export class A { run() { return $f(); } stop() { return this.run().stop(); } }\n",
        "import { A } from '$m';\nexport class B extends A { run() { $f().run(); return new A().stop(); } }\n",
        "export const $f = () => process.env.KEY_A ?? $g();\n",
    ];
    let statement = |_| {
        pick(random, &forms)
            .replace("$m", pick(random, &["./x", "./lib", "@/y", "../x"]))
            .replace("$f", pick(random, &["f", "g"]))
            .replace("$g", pick(random, &["f", "g"]))
    };
    (0..3).map(statement).collect()
}

fn random_edit(project: &Sandbox, random: &mut Rng) {
    let python = ["a.py", "b.py", "pkg/__init__.py", "pkg/c.py", "pkg/d.py", "src/a.py", "pkg.py"];
    let typescript = ["web/x.ts", "web/lib.ts", "web/lib/index.ts", "web/lib/y.ts"];
    let family = if random.u8(..3) == 0 { &typescript[..] } else { &python };
    let (path, other) = (pick(random, family), pick(random, family));
    // Removing or renaming what is not there changes nothing.
    match random.u8(..12) {
        0 => drop(fs::remove_file(project.path(path))),
        1 => drop(fs::rename(project.path(path), project.path(other))),
        2 => drop(fs::remove_dir_all(project.path(pick(random, &["pkg", "web/lib", "src"])))),
        3 => project.write(".gitignore", pick(random, &["", "b.py", "src/"])),
        4 => {
            let folder = pick(random, &["lib", "gone"]);
            project.write(
                "web/tsconfig.json",
                format!(r#"{{"compilerOptions":{{"paths":{{"@/*":["./{folder}/*"]}}}}}}"#),
            );
        }
        5 if random.bool() => project.write(path, [0; 40]),
        // A small edit leaves most of a file's users undisturbed, which is where a fault would hide.
        6..10 if let Ok(text) = fs::read_to_string(project.path(path)) => {
            let words = [["f(", "g(", "h("], ["A", "B", "object"], ["run", "stop", "__init__"]];
            let words = &words[random.usize(..words.len())];
            let (old, new) = (pick(random, words), pick(random, words));
            if let Some((at, _)) = random.choice(text.match_indices(old).collect::<Vec<_>>()) {
                project.write(path, [&text[..at], new, &text[at + old.len()..]].concat());
            }
        }
        _ if family == python => project.write(path, random_python(random)),
        _ => project.write(path, random_typescript(random)),
    }
}

#[test]
fn after_any_edits_the_index_equals_a_cold_one() {
    let seeds = std::env::var("GRAPH_SEEDS").map_or(3, |count| count.parse().unwrap());
    let mut edges = 0;
    for seed in 0..seeds {
        let (project, mut random) = (Sandbox::with(&[]), Rng::with_seed(seed));
        let processes = [open_at(&project, "", "data", true), open(&project)];
        for step in 0..16 {
            // Many edits at once are what a switch of branches looks like.
            for _ in 0..if step % 8 == 0 { 16 } else { random.usize(1..3) } {
                random_edit(&project, &mut random);
            }
            if random.u8(..4) == 0 {
                let deadline = Deadline::none();
                let _ = processes[0].refresh(&deadline, &|_, _| deadline.cancel());
                random_edit(&project, &mut random);
            }
            let actual = contents(&processes[random.usize(..2)]);
            assert_same(&actual, &cold(&project), &format!("seed {seed}, step {step}"));
            edges += actual.matches("Edge {").count();
        }
    }
    assert!(edges > 200, "the projects are too thin to prove anything: {edges} edges");
}

#[test]
fn a_comment_in_the_callee_keeps_its_callers_and_resolves_nothing_else() {
    let project = Sandbox::with(&[("price.py", PRICE), ("cart.py", CART)]);
    let graph = open(&project);
    refresh(&graph);
    let net = claim(&graph, "net");
    project.write("price.py", format!("# Prices.\n{PRICE}"));
    assert_eq!(
        refresh(&graph),
        Refreshed { changed_files: 1, parsed_files: 1, deleted_files: 0, resolved_files: 1 }
    );
    assert_eq!(
        read(&graph, |reader| reader.incoming(net.id, &[Relation::Calls]))[0].source,
        claim(&graph, "total").id
    );
    assert_same(&contents(&graph), &cold(&project), "");
    assert_eq!(refresh(&graph), Refreshed::default());
}

#[test]
fn an_interrupted_rebuild_still_answers_says_so_and_is_finished_by_a_refresh() {
    let project = Sandbox::with(&[("price.py", PRICE), ("cart.py", CART)]);
    refresh(&open(&project));
    project.write("till.py", CART.replace("total", "pay"));
    let deadline = Deadline::none();
    assert!(open(&project).rebuild(&deadline, &|_, _| deadline.cancel()).is_err());

    let graph = open(&project);
    let net = claim(&graph, "net");
    assert!(!read(&graph, |reader| reader.status()).is_complete);
    assert_eq!(read(&graph, |reader| reader.unindexed_gaps()).len(), 1);
    assert_eq!(read(&graph, |reader| reader.incoming(net.id, &[Relation::Calls])).len(), 1);
    assert_same(&contents(&graph), &cold(&project), "");
}

#[test]
fn racing_processes_each_see_their_own_edit() {
    let project = Sandbox::with(&[("price.py", PRICE)]);
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let project = &project;
            scope.spawn(move || {
                let graph = open_at(project, "", "data", writer % 2 == 0);
                for round in 0..5 {
                    let name = format!("total_{writer}_{round}");
                    project.write(&format!("cart{writer}.py"), CART.replace("total", &name));
                    let calls = graph.read_current(&Deadline::none(), &|_, _| {}, |reader| {
                        reader.outgoing(reader.named(&name)?[0].id, &[Relation::Calls])
                    });
                    assert_eq!(calls.unwrap().len(), 1);
                }
            });
        }
    });
    assert_same(&contents(&open(&project)), &cold(&project), "");
}

#[test]
fn a_second_checkout_parses_only_what_differs_and_needs_no_cache_afterwards() {
    let project = Sandbox::with(&[
        ("one/price.py", PRICE),
        ("one/cart.py", CART),
        ("two/price.py", PRICE),
        ("two/cart.py", ""),
    ]);
    assert_eq!(refresh(&open_at(&project, "one", "data", false)).parsed_files, 2);
    assert_eq!(refresh(&open_at(&project, "two", "data", false)).parsed_files, 1);
    fs::remove_dir_all(project.path("../data/cache")).unwrap();
    project.write("two/cart.py", CART);
    assert_same(
        &contents(&open_at(&project, "two", "data", false)),
        &contents(&open_at(&project, "one", "data", false)),
        "",
    );
}

#[test]
fn a_clone_starts_from_a_copy_of_its_relative_s_index() {
    let project = Sandbox::with(&[]);
    for clone in ["one", "two"] {
        git(&project.root, &format!("init -q {clone}"));
        git(&project.path(clone), "remote add origin example.com:shop");
        project.write(&format!("{clone}/price.py"), PRICE);
        project.write(&format!("{clone}/cart.py"), CART.replace("(1)", &format!("({clone})")));
    }
    project.write("one/till.py", CART);
    let [one, two] = ["one", "two"].map(|clone| open_at(&project, clone, "data", false));
    let first = contents(&one);
    assert_eq!(
        refresh(&two),
        Refreshed { changed_files: 1, parsed_files: 1, deleted_files: 1, resolved_files: 1 }
    );
    assert_same(&contents(&two), &contents(&open_at(&project, "two", "cold", false)), "");
    assert_same(&contents(&one), &first, "");
    let total = claim(&two, "total").id;
    assert!(read(&two, |reader| reader.former(total)).is_none());
}

#[test]
fn odd_files_are_read_or_skipped_by_name() {
    let project =
        Sandbox::with(&[("price.py", PRICE), ("broken.py", "def fine():\n    pass\n\ndef (:\n")]);
    let utf16: Vec<u8> = format!("\u{feff}{CART}")
        .replace('\n', "\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    project.write("cart.py", utf16);
    project.write("latin.py", ["def café():\n    pass # ".as_bytes(), b"\xE9\n"].concat());
    project.write("binary.py", [0; 100]);
    project.write("deep.py", format!("x = {}{}", "[".repeat(20_000), "]".repeat(20_000)));
    project.write("large.py", "#".repeat(moorline_graph::SOURCE_BYTES as usize + 1));
    project.write("packed.js", "function a(b){return c(b);};".repeat(200));
    let graph = open(&project);
    refresh(&graph);
    let files = read(&graph, |reader| reader.status()).files;
    assert_eq!(
        files.skipped.iter().map(|file| &file.path).collect::<Vec<_>>(),
        ["binary.py", "deep.py", "large.py", "packed.js"]
    );
    assert_eq!(files.warnings[0].path, "broken.py");
    assert_eq!(
        [
            claim(&graph, "fine").line_start,
            claim(&graph, "total").line_start,
            claim(&graph, "café").line_start
        ],
        [1, 3, 1]
    );
}

#[test]
fn a_signature_shows_no_credential() {
    let project = Sandbox::with(&[("db.py", "def connect(password='madeup2049'):\n    pass\n")]);
    let graph = open(&project);
    refresh(&graph);
    assert!(claim(&graph, "connect").signature.contains("password='[REDACTED:secret value]'"));
}

#[test]
fn configuration_values_are_never_stored() {
    let project = Sandbox::with(&[
        (".env", "TOKEN=walnut-secret\n"),
        ("secrets.sh", "WORD=walnut-secret\n"),
        ("package.json", r#"{"token": "walnut-secret"}"#),
    ]);
    let graph = open(&project);
    refresh(&graph);
    project.write(".env", "TOKEN=walnut-secret-2\n");
    let token = claim(&graph, "TOKEN").id;
    let slice = read(&graph, |reader| reader.slice(token, "")).unwrap();
    assert!(slice.current.unwrap().stale.is_some() && slice.diff.is_none());
    refresh(&graph);
    drop(graph);
    let mut pending = vec![project.path("../data")];
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => assert!(
                !String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("walnut"),
                "{}",
                path.display()
            ),
        }
    }
}

#[test]
fn a_manifest_that_changes_and_changes_back_during_a_refresh_leaves_no_trace() {
    const MODULE: &str = "module example.com/shop\n";
    let project = Sandbox::repository();
    project.write("go.mod", MODULE);
    project.write("price/price.go", "package price\n\nfunc Net() {}\n");
    let main = "package main\n\nimport \"example.com/shop/price\"\n\nfunc main() { price.Net() }\n";
    project.write("main.go", main);
    let graph = open(&project);
    // Progress is told once the files are parsed, and again once they are resolved.
    let swap = |done: u64, all: u64| {
        project.write("go.mod", if done < all { "module example.com/other\n" } else { MODULE });
    };
    graph.refresh(&Deadline::none(), &swap).unwrap();
    assert_same(&contents(&graph), &cold(&project), "after the manifest is back");
}
