use moorline_anchors::Anchor;
use moorline_graph::ClaimId;
use moorline_store::notes::{Kind, NoteText};

use crate::project::{CART, Project};

fn shop() -> Project {
    Project::new(&[
        ("src/shop/cart.py", CART),
        ("src/shop/order.py", "class Order:\n    def clear(self):\n        pass\n"),
        ("src/Oven.java", "class Oven { Oven() {} }\n"),
        (
            "src/till.rs",
            "struct Till { cash: u8 }\nimpl Till { fn cash(&self) -> u8 { self.cash } }\n",
        ),
        ("odd name é.txt", "text\n\n"),
        ("dist/out.js", "let a = 1;\n"),
        (".gitignore", "dist/\n"),
    ])
}

#[test]
fn each_spelling_names_its_one_thing_with_or_without_an_index() {
    let project = shop();
    let total = "src/shop/cart.py::Cart.total";
    let id = ClaimId::new("src/shop/cart.py", "function:Cart.total").to_string();
    let absolute = format!("{}::total", project.path("src/shop/cart.py").display());
    for _ in 0..2 {
        for (spelling, expected) in [
            (total, total),
            (&id, total),
            (&absolute, total),
            ("total", total),
            (" `Cart.total()` ", total),
            ("Cart::total", total),
            ("Cart#total", total),
            ("(*Cart).total", total),
            ("shop.cart.Cart.total", total),
            ("cart.py::total", total),
            (r"src\shop\cart.py::Cart::total", total),
            ("Oven", "src/Oven.java::Oven"),
            ("./src/../src/shop", "src/shop/"),
            ("shop/", "src/shop/"),
            ("order.py", "src/shop/order.py"),
            ("cart.py:2:5", "src/shop/cart.py:2"),
            ("cart.py:2", "src/shop/cart.py:2"),
            ("src/shop/cart.py#L2-L4", "src/shop/cart.py:2-4"),
            ("odd name é.txt", "odd name é.txt"),
        ] {
            assert_eq!(project.moor(spelling).reference(), expected, "{spelling}");
        }
        project.index();
    }
    assert_eq!(project.moor("Till.cash").written.key, "function:Till.cash");
    project.write("src/new.py", "def total():\n    pass\n");
    assert_eq!(project.refusal("total").1, ["src/new.py::total", total]);
}

#[test]
fn a_refusal_says_why_and_what_may_have_been_meant() {
    let project = shop();
    let total = Some("src/shop/cart.py::Cart.total");
    for (spelling, why, first) in [
        ("clear", "ambiguous", Some("src/shop/cart.py::Cart.clear")),
        ("Cart.totl", "matches nothing", total),
        ("cart.py::totl", "matches nothing", total),
        ("src/shop/crat.py", "matches nothing", Some("src/shop/cart.py")),
        ("cart.py:5-80", "has 7 lines", None),
        ("cart.py:0", "no range", None),
        ("cart.py:4-2", "no range", None),
        ("cart.py:5", "blank", None),
        (".gitignore::dist", "not parsed", None),
        ("claim_0123456789abcdef012345", "no claim", None),
        ("../data", "outside", None),
        ("src/../../shop/src", "outside", None),
        (".git/config", "outside", None),
        (&project.path("../data").display().to_string(), "outside", None),
        ("", "no part", None),
    ] {
        let (problem, candidates) = project.refusal(spelling);
        assert!(problem.contains(why), "{spelling}: {problem}");
        assert_eq!(candidates.first().map(String::as_str), first, "{spelling}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_leads_nowhere() {
    let project = shop();
    project.write("../beside/notes.txt", "private\n");
    std::os::unix::fs::symlink("../beside", project.path("folder")).unwrap();
    std::os::unix::fs::symlink("../beside/notes.txt", project.path("file.txt")).unwrap();
    for spelling in ["folder/", "folder/notes.txt", "file.txt", "file.txt:1"] {
        project.refusal(spelling);
    }
}

#[test]
fn only_mentions_of_exactly_one_thing_become_anchors() {
    let content = "`clear` and `None` and `a + b` and `dist/out.js`; `Cart.total(items)`, ``total``.\n```\n`Oven`\n```\nAn open ` tick";
    let mut text = NoteText::new("About `Order`".into(), content.into(), Kind::Fact);
    text.source_refs =
        ["https://example.com/src", "src/shop/cart.py:6-7", "gone.py"].map(String::from).into();
    let anchors = shop().tree_view().moor_mentions(&text).unwrap().anchors;
    assert_eq!(
        anchors.iter().map(Anchor::reference).collect::<Vec<_>>(),
        ["src/shop/cart.py:6-7", "src/shop/order.py::Order", "src/shop/cart.py::Cart.total"]
    );
}
