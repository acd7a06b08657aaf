use moorline_anchors::State::{Changed, Fresh, Missing, Moved};
use moorline_store::notes::{Kind, NoteText};

use crate::project::{CART, Project};

#[test]
fn a_given_file_is_judged_by_content_and_a_mentioned_one_on_existence() {
    let project = Project::new(&[("src/cart.py", CART)]);
    let text = NoteText::new("Carts".into(), "See `src/cart.py`.".into(), Kind::Fact);
    let mentioned = project.tree_view().moor_mentions(&text).unwrap().anchors.remove(0);
    let (given, folder) = (project.moor("src/cart.py"), project.moor("src"));

    project.write("src/cart.py", format!("# Carts\n{CART}"));
    project.assert(&given, Fresh, None);
    project.write("src/cart.py", CART.replace(", 2", ", 3"));
    project.assert(&given, Changed, None);
    project.assert(&mentioned, Fresh, None);
    project.assert(&folder, Fresh, None);

    project.rename("src/cart.py", "lib/basket.py");
    std::fs::remove_dir(project.path("src")).unwrap();
    project.assert(&given, Changed, Some("lib/basket.py"));
    project.assert(&mentioned, Moved, Some("lib/basket.py"));
    project.assert(&folder, Missing, None);
    project.write("lib/basket.py", CART);
    project.assert(&given, Moved, Some("lib/basket.py"));
    project.remove("lib/basket.py");
    project.assert(&mentioned, Missing, None);
}

#[test]
fn a_binary_file_is_judged_by_its_bytes() {
    let project = Project::new(&[]);
    project.write("logo.png", b"\x89PNG\0\0\0\x01\0\0\xff");
    let anchor = project.moor("logo.png");
    project.assert(&anchor, Fresh, None);
    project.write("logo.png", b"\x89PNG\0\0\0\x02\0\0\xff");
    project.assert(&anchor, Changed, None);
}

#[test]
fn another_encoding_is_the_same_file() {
    let project = Project::new(&[("cart.py", CART), ("run.sh", "echo café\n")]);
    for (spelling, path, text) in
        [("Cart.total", "cart.py", CART), ("run.sh", "run.sh", "echo café\n")]
    {
        let anchor = project.moor(spelling);
        let wide = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        project.write(path, wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        project.assert(&anchor, Fresh, None);
    }
}

#[test]
fn code_follows_its_folder_past_files_of_the_same_name() {
    let other = CART.replace("Cart", "Order").replace("total", "sum_up").replace("tax", "fee");
    let project =
        Project::new(&[("shop/carts/models.py", CART), ("shop/orders/models.py", &other)]);
    let anchor = project.moor("Cart.total");
    project.rename("shop/carts/models.py", "src/carts/models.py");
    project.assert(&anchor, Moved, Some("src/carts/models.py::Cart.total"));
    project.write("src/carts/models.py", format!("import src\n{CART}"));
    project.assert(&anchor, Moved, Some("src/carts/models.py::Cart.total"));
}

#[test]
fn a_copy_of_the_same_name_that_was_always_there_is_not_where_a_file_went() {
    let project = Project::new(&[("a/models.py", CART), ("b/models.py", CART)]);
    let anchor = project.moor("a/models.py::Cart.total");
    project.remove("a/models.py");
    project.assert(&anchor, Missing, None);
}
