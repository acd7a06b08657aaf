//! Anchors as the release 0.1.0 stored them, on the files beside them in `first_edition.json`.

use std::collections::BTreeMap;

use moorline_anchors::Anchor;
use moorline_anchors::State::{Changed, Fresh, Moved};
use serde::Deserialize;

use crate::project::Project;

const LATIN: &[u8] = b"def greet():\n    return 'caf\xe9 cr\xe8me'\n";

#[derive(Deserialize)]
struct Stored {
    files: BTreeMap<String, String>,
    anchors: BTreeMap<String, Anchor>,
}

fn stored(make: fn(&[(&str, &str)]) -> Project) -> (Project, BTreeMap<String, Anchor>) {
    let stored: Stored = serde_json::from_str(include_str!("first_edition.json")).unwrap();
    let files: Vec<_> = stored.files.iter().map(|(path, text)| (&**path, &**text)).collect();
    let project = make(&files);
    project.write("latin.py", LATIN);
    (project, stored.anchors)
}

/// `name: project, anchor, "old" => "new";`: fresh once its file has grown by a blank line, changed
/// after the edit, and fresh again once confirmed.
macro_rules! cases {
    ($($name:ident: $make:ident, $anchor:literal, $old:literal => $new:literal;)*) => {$(
        #[test]
        fn $name() {
            let (project, anchors) = stored(Project::$make);
            let (anchor, path) = (&anchors[$anchor], &anchors[$anchor].written.path);
            let text = std::fs::read_to_string(project.path(path)).unwrap() + "\n";
            project.write(path, &text);
            project.assert(anchor, Fresh, None);
            project.write(path, text.replace($old, $new));
            project.assert(anchor, Changed, None);
            let confirmed = project.tree_view().confirm(anchor).unwrap();
            project.write(path, text.replace($old, $new) + "\n");
            project.assert(&confirmed, Fresh, None);
        }
    )*};
}

cases! {
    function_with_separators_in_a_number: new, "settings.py::limit", "1_000" => "2_000";
    line_with_separators_in_a_number: new, "settings.py:8", "1_000" => "2_000";
    variable: new, "settings.py::TIMEOUT", "= 5" => "= 6";
    variable_assigned_again: committed, "settings.py::TIMEOUT", "= 30" => "= 300";
    file_of_a_new_language: new, "Cart.cs", "return 1" => "return 2";
    line_of_a_new_language: committed, "Cart.cs:3", "return 1" => "return 2";
    shell_file: committed, "run.sh", "80" => "81";
    shell_line: new, "run.sh:3", "80" => "81";
    component: new, "App.vue", "<p>" => "<p hidden>";
    line_of_a_component: new, "App.vue:3", "= 1" => "= 2";
    script_known_by_its_shebang: new, "tool", "(1)" => "(2)";
    dockerfile: new, "Dockerfile", "3.12" => "3.13";
    line_of_a_dockerfile: committed, "Dockerfile:2", "80" => "81";
    ini_file: new, "setup.cfg", "100" => "120";
    json_file: new, "app.json", "\"x\"" => "\"y\"";
    json_table: committed, "app.json::db", "\"a\"" => "\"b\"";
    yaml_table: new, "app.yaml::web", "512Mi" => "1Gi";
    toml_table: new, "app.toml::db", "1_000" => "2_000";
    toml_file: new, "app.toml", "0.27" => "0.28";
    template_below_a_condition: committed, "chart.yaml::spec", "false" => "true";
    build_tag: new, "main.go", "linux" => "windows";
}

#[test]
fn a_file_whose_encoding_was_guessed() {
    let (project, anchors) = stored(Project::new);
    project.write("latin.py", [b"import os\n", LATIN].concat());
    project.assert(&anchors["latin.py::greet"], Fresh, None);
    project.write("latin.py", b"def greet():\n    return 'caf\xe8 cr\xe8me'\n");
    project.assert(&anchors["latin.py::greet"], Changed, None);
}

#[test]
fn a_file_of_a_new_language_is_followed() {
    let (project, anchors) = stored(Project::new);
    project.rename("Cart.cs", "src/Basket.cs");
    project.assert(&anchors["Cart.cs"], Moved, Some("src/Basket.cs"));
}
