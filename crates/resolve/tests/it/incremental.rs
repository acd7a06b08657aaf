//! What lets an index be kept up file by file, and what keeps odd code from stopping it.

use std::collections::BTreeMap;

use moorline_resolve::{
    FileList, Probe, Project, Relation, Resolver, disturbed_by_edit, is_manifest,
};

use crate::project::{Files, Speller};

/// The texts that each path may have.
const VARIANTS: &[(&str, &[&str])] = &[
    ("pkg/__init__.py", &["", "from .a import *", "from .b import make", "from .c import B as A"]),
    (
        "pkg/a.py",
        &[
            "class A:\n  def run(self): ...\ndef make(): return A()",
            "# moved\n\nclass A:\n  def run(self): print(1)\ndef make():\n  x = A()\n  return x",
            "from .b import B\nclass A(B): ...\ndef make():\n  x = A()\n  x = B()\n  return x",
            "from .b import B\nclass A(B): ...\ndef make():\n  x = B()\n  x = A()\n  return x",
        ],
    ),
    (
        "pkg/b.py",
        &[
            "class B:\n  def run(self): ...",
            "from .a import A, make\nclass B(A): ...",
            "def broken(:",
        ],
    ),
    ("pkg/b/__init__.py", &["class B:\n  def run(self): ...\ndef make() -> B: ..."]),
    ("pkg/c.py", &["from .b import B", "from .a import A as B"]),
    ("src/pkg/a.py", &["def make(): ..."]),
    ("other/lib/__init__.py", &["def go(): ..."]),
    (
        "main.py",
        &[
            "import lib, pkg\nfrom pkg.a import make\nlib.go(); make().run(); pkg.A().run(); pkg.make().run()",
        ],
    ),
    (
        "j/p/A.java",
        &[
            "package p; public class A { public B make() {} }",
            "package q; class A {}",
            "package p; public class A { public A make() {} void run() {} }",
        ],
    ),
    (
        "j/p/B.java",
        &["package p; public class B { void run() {} }", "package p; public class B extends A {}"],
    ),
    (
        "j/p/C.java",
        &["package p; class B { void run() {} }", "package p; @Service class C extends A {}"],
    ),
    ("j/Main.java", &["import p.*; class Main { @Inject A a; void go() { a.make().run(); } }"]),
    ("g/go.mod", &["module shop", "module other"]),
    (
        "g/p/a.go",
        &[
            "package p\ntype A struct{}\nfunc Make() A {}",
            "package p\ntype A struct{ B }\nfunc Make() A {}",
            "package main",
        ],
    ),
    (
        "g/p/b.go",
        &[
            "package p\nfunc (A) Run() {}",
            "package p\ntype B int\nfunc (B) Run() {}\nfunc Make() B {}",
        ],
    ),
    (
        "g/main.go",
        &[
            "package main\nimport \"shop/p\"\nfunc main() { p.Make().Run() }",
            "package main\ntype R interface{ Run() }",
        ],
    ),
    ("r/Cargo.toml", &["package.name = 'shop'", "package.name = 'other'"]),
    (
        "r/src/lib.rs",
        &["pub mod a; mod b; pub struct S;", "#[path = \"b.rs\"] pub mod a; pub struct S;"],
    ),
    (
        "r/src/a.rs",
        &["pub fn make() -> crate::S {}", "pub use super::b::*;", "macro_rules! m { () => {} }"],
    ),
    (
        "r/src/b.rs",
        &[
            "impl super::S { fn run(&self) { m!() } }",
            "pub fn make() -> crate::S {} pub trait RunExt { fn run(&self) {} } impl<T> RunExt for T {}",
        ],
    ),
    ("r/src/main.rs", &["use shop::a::*; fn main() { make().run() }"]),
    ("load.py", &["import json\nx = json.load(open('s.json'))['k']"]),
    ("s.json", &["{\"k\": 1}", "{\"j\": 1, \"k\": 2}", "{}"]),
    ("web/tsconfig.json", &["{}", r#"{"compilerOptions": {"paths": {"ui": ["./x"]}}}"#]),
    ("ui/package.json", &[r#"{"name": "ui", "main": "y.js"}"#, r#"{"name": "gone"}"#]),
    ("ui/y.js", &["exports.make = () => ({ run() {} })", "module.exports = require('../web/x')"]),
    ("web/x.ts", &["export * from './x/index'", "export function make() { return { run() {} }; }"]),
    (
        "web/x/index.ts",
        &["class K { run() {} }\nexport const make = () => new K()", "export * from '../x'"],
    ),
    (
        "web/main.ts",
        &["import { make } from 'ui'; import * as x from './x'; make().run(); x.make().run();"],
    ),
];

/// Each file's result in terms that outlast an edit, and what it consulted.
type Index = BTreeMap<String, (Vec<String>, Vec<Probe>)>;

fn resolve<'p>(
    project: &Files,
    files: &FileList,
    paths: impl Iterator<Item = &'p String>,
) -> Index {
    let speller = Speller { files, resolver: Resolver::new(files, project) };
    let entry = |path: &String| {
        let resolution = speller.resolver.resolve(files.id(path)?);
        let edges = resolution.edges.iter().map(|edge| {
            let imports: Vec<_> =
                edge.imports.iter().map(|&(file, hash)| (files.path(file), hash)).collect();
            let (source, target) = (speller.symbol(edge.source), speller.target(&edge.target));
            format!(
                "{source} {:?} {target} {:?} {:?} {imports:?}",
                edge.relation, edge.lines, edge.evidence
            )
        });
        let spelt =
            edges.chain(resolution.unresolved.iter().map(|call| format!("{call:?}"))).collect();
        Some((path.clone(), (spelt, resolution.consulted)))
    };
    paths.filter_map(entry).collect()
}

#[test]
fn resolving_only_what_a_change_disturbs_equals_resolving_everything() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut project, mut index) = (Files::default(), Index::new());
    let (mut resolved, mut all) = (0, 0);
    for step in 0..800 {
        let (path, texts) = VARIANTS[random.usize(..VARIANTS.len())];
        let before = project.clone();
        if random.u8(..5) == 0 {
            project.0.remove(path);
        } else {
            project.0.insert(path.to_owned(), texts[random.usize(..texts.len())].to_owned());
        }
        let files = project.list();
        let came_or_went = (before.0.len() != project.0.len()).then_some(path);
        let edited = is_manifest(path).then_some(path);
        let mut disturbed = files.disturbed(came_or_went.as_slice(), edited.as_slice());
        if let (Some(old), Some(new)) = (before.record(path), project.record(path)) {
            disturbed.extend(disturbed_by_edit(path, &old, &new));
        }
        index.retain(|known, (_, probes)| {
            known != path && !probes.iter().any(|probe| disturbed.contains(probe))
        });
        let again =
            resolve(&project, &files, project.0.keys().filter(|path| !index.contains_key(*path)));
        (resolved, all) = (resolved + again.len(), all + project.0.len());
        index.extend(again);
        // The cold index goes through the files in the other order.
        assert_eq!(
            index,
            resolve(&project, &files, project.0.keys().rev()),
            "step {step} changed {path}"
        );
    }
    assert!(resolved * 3 < all, "{resolved} of {all} files were resolved again");
}

#[test]
fn an_edit_disturbs_only_those_who_asked_for_what_it_changed() {
    let original = "class A:\n  def run(self): ...\ndef make():\n    x = A()\n    return x\n";
    let project = Files::parse(&format!(
        "=== a.py\n{original}=== b.py\nfrom a import *\nmake().run(); later()"
    ));
    let files = project.list();
    let consulted = Resolver::new(&files, &project).resolve(files.id("b.py").unwrap()).consulted;
    let record = |text: &str| moorline_syntax::extract("a.py", text).unwrap();
    for (from, to, disturbs) in [
        ("    return x", "    # note\n    log(1)\n    return x", false),
        ("def make", "def other(): ...\ndef make", false),
        ("  def run", "  def stop(self): ...\n  def run", false),
        ("x = A()", "x = B()", true),
        ("def run", "def walk", true),
        ("def make", "def later(): ...\ndef make", true),
        ("def make", "__all__ = ['A']\ndef make", true),
    ] {
        let probes =
            disturbed_by_edit("a.py", &record(original), &record(&original.replace(from, to)));
        assert_eq!(probes.iter().any(|probe| consulted.contains(probe)), disturbs, "{to}");
    }
}

#[test]
fn an_edge_names_every_import_that_bound_it() {
    let project = Files::parse(
        "=== a.py\nfrom b import f, g\nf()\n=== b.py\nfrom c import f, g\n=== c.py\ndef f(): ...",
    );
    let files = project.list();
    let resolver = Resolver::new(&files, &project);
    let first_import = |path| {
        let file = files.id(path).unwrap();
        (file, resolver.record(file).unwrap().imports[0].fingerprint)
    };
    assert_eq!(
        resolver.resolve(files.id("a.py").unwrap()).edges[0].imports,
        [first_import("a.py"), first_import("b.py")]
    );
}

#[test]
fn cycles_and_endless_chains_end() {
    let chain = |link: fn(usize) -> String| (1..3000).rev().map(link).collect::<String>();
    let mut project = Files::parse(
        "
=== cycle.py
from cycle import *
from cycle import x as y, y as x
class A(B):
    def __call__(self): return self()()
class B(A): ...
def f(): return f()
x(); f().g(); A()().h(); nothing()
=== cycle.ts
export * from './cycle';
type A = B | A[]; type B = A & { next: B };
interface I<T extends U, U extends T> extends I<I<T, U>, U> { (): I<T, U>; t: T }
const a = { ...a, b: a.b };
function f(i: I<A, B>, b: B) { i()().t.t.go(); b.next.next.go(); a.c(); a.b(); }
=== Cycle.java
import static Cycle.*;
class Cycle<T extends Cycle<T>> extends Cycle.Inner { class Inner extends Cycle<Inner> {} static final String A = A + A; void f(T t) { t.f(t).g(); } }
=== cycle.go
package p
type A B; type B A; type C struct{ *C }; type I interface{ I }
var x = y; var y = x
func f(a A, c C, i I) { a.g(); c.g(); i.g(); x.g(); a() }
=== src/lib.rs
#[path = \"lib.rs\"] mod me;
use a as b; use b as a; use self::*;
type T = Box<T>; struct W; impl Deref for W { fn deref(&self) -> &W {} } trait R: R {} impl<X: R> R for X {}
fn f(t: T, w: W, r: &dyn R) { t.g(); w.g(); w(); r.g(); a::g(); me::me::g(); super::super::g() }
=== end.py
def end(): ...
end()
",
    );
    let mut add = |path: &str, text: String| project.0.insert(path.to_owned(), text);
    add(
        "returns.py",
        "f0().g()\n".to_owned() + &chain(|n| format!("def f{}(): return f{n}()\n", n - 1)),
    );
    add(
        "bases.py",
        chain(|n| format!("class C{n}(C{}, C{}): ...\n", n - 1, n / 2)) + "C2999().g()",
    );
    add("doubles.py", "x = f()\n".to_owned() + &chain(|_| "x = (x, x); x[0].g()\n".to_owned()));
    add(
        "aliases.ts",
        chain(|n| format!("type T{n}<X> = T{0}<[X, X]> & T{0}<X>;\n", n - 1))
            + "(x as T2999<1>).g()",
    );
    add("calls.ts", format!("class C {{ g(): this {{}} }}\nnew C(){}", ".g()".repeat(1400)));
    let calls = project.edges(Relation::Calls);
    assert!(
        calls.contains(&"end.py -> end.py::end".to_owned())
            && calls.contains(&"calls.ts -> calls.ts::C.g".to_owned())
    );
}
