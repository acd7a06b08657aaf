//! However a project's files were saved, it has the same claims, edges, lines and verdicts.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, column, fact, with};

/// In each language the call is bound through a manifest, and an ignored file holds a rival.
const FILES: [(&str, &str); 25] = [
    (".gitignore", "built/\n"),
    ("built/rival.py", "def py_net():\n    pass\n"),
    ("guide é.md", "---\ntitle: Guide\n---\n# Café\n\nwalnut\n\n## More\n\nwalnut too\n"),
    (".env", "TILL_KEY=café\n\nOTHER=2\n"),
    ("app.properties", "shop.name=café\nshop.motto=one \\\n  two\n"),
    ("app.yaml", "db:\n  motto: |\n    one\n    café\n  port: 1\n"),
    ("app.toml", "[till]\nmotto = \"\"\"\none\ncafé\"\"\"\nport = 1\n"),
    ("app.json", "{\n  \"cart\": {\n    \"motto\": \"café\"\n  }\n}\n"),
    ("py/lib/pyproject.toml", "[project]\nname = \"price\"\n"),
    (
        "py/lib/price.py",
        "def py_net():\n    \"\"\"One,\n    café.\"\"\"\n    return 1 + \\\n        2\n",
    ),
    (
        "py/my app/cart é.py",
        "import os, price\n\ndef total():\n    os.getenv('TILL_KEY')\n    price.py_net()\n",
    ),
    ("web/tsconfig.json", "{\n  // Shared.\n  \"extends\": \".\\\\settings\\\\base.json\"\n}\n"),
    ("web/settings/base.json", "{\"compilerOptions\": {\"paths\": {\"@/*\": [\"../lib/*\"]}}}\n"),
    ("web/lib/price.ts", "export function tsNet() {\n  return `one\ncafé`;\n}\n"),
    ("web/money/package.json", "{\n  \"name\": \"money\",\n  \"main\": \"start.js\"\n}\n"),
    ("web/money/start.js", "export function jsNet() {\n  return 'café';\n}\n"),
    (
        "web/cart.tsx",
        "import { tsNet } from '@/price';\nimport { jsNet } from 'money';\n\nconst Cart = () => <p>\n  {tsNet()}\n  {jsNet()}\n</p>;\n",
    ),
    ("go/go.mod", "module example.com/shop\n\ngo 1.22\n"),
    ("go/price/price.go", "package price\n\nfunc GoNet() string {\n\treturn `one\ncafé`\n}\n"),
    (
        "go/cart.go",
        "package shop\n\nimport \"example.com/shop/price\"\n\nfunc Total() { price.GoNet() }\n",
    ),
    ("rs/price/Cargo.toml", "[package]\nname = \"price\"\n"),
    ("rs/price/src/lib.rs", "pub fn rs_net() -> &'static str {\n    \"one\ncafé\"\n}\n"),
    (
        "rs/cart/Cargo.toml",
        "[package]\nname = \"cart\"\n\n[dependencies]\nprice = { path = '..\\price' }\n",
    ),
    ("rs/cart/src/main.rs", "fn main() {\n    price::rs_net();\n}\n"),
    (
        "Till.java",
        "class Till {\n  String javaNet() {\n    return \"\"\"\n      café\"\"\";\n  }\n\n  void pay() { javaNet(); }\n}\n",
    ),
];
const CALLED: [&str; 6] = ["py_net", "tsNet", "jsNet", "GoNet", "rs_net", "javaNet"];
const KEYS: [&str; 6] =
    [".env::OTHER", ".env::TILL_KEY", "shop.motto", "db.motto", "till.motto", "cart.motto"];

type Form = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Form); 5] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("no last line end", |text| text.trim_end().into()),
    ("UTF-16 from Notepad", |text| {
        format!("\u{feff}{text}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    }),
];

fn answers(server: &mut Client) -> Vec<Value> {
    let mut answers =
        CALLED.map(|name| server.call("tmf_callers", json!({ "qualname": name }))).to_vec();
    answers.extend(KEYS.map(|name| server.call("tmf_readers", json!({ "qualname": name }))));
    answers.push(server.call("tmf_status", json!({})));
    answers.push(server.call("semantic_search", json!({ "query": "walnut" }))["items"].clone());
    answers
}

#[test]
fn every_form_of_saving_gives_the_same_answers_and_stales_nothing() {
    let sandbox = Sandbox::offline();
    for (path, text) in FILES {
        sandbox.write(path, text);
    }
    sandbox.commit("start");
    let mut server = sandbox.serve();
    let plain = answers(&mut server);
    assert!(plain[..CALLED.len()].iter().all(|it| it["total"] == 1), "{plain:#?}");
    assert!(plain.iter().all(|it| it.is_array() || it["status"] == "ok"), "{plain:#?}");

    let others = ["py/lib/price.py:2-3", "guide é.md:6", "go/go.mod", "app.yaml"];
    let anchors = [&CALLED[..], &KEYS, &others].concat();
    let id = server.remember(with(fact("All", "Of it."), json!({ "anchors": anchors })));
    let verdicts = |server: &mut Client| {
        server.call("hydrate", json!({ "item_id": id }))["item"]["freshness"].clone()
    };
    let fresh = verdicts(&mut server);
    assert_eq!(column(&fresh["anchors"], "state"), ["fresh"; 16]);

    for (name, form) in FORMS {
        for (path, text) in FILES {
            sandbox.write(path, form(text));
        }
        assert_eq!(verdicts(&mut server), fresh, "{name}");
        assert_eq!(answers(&mut server), plain, "{name}");
        assert_eq!(server.call("change_impact", json!({}))["changed"], json!([]), "{name}");
    }
}

#[test]
fn a_file_of_any_name_is_found_moored_to_and_compared() {
    let sandbox = Sandbox::offline();
    let mut names =
        vec!["a b.py", "-x.py", "d#e.py", "[id]/(page).py", "日本/e\u{301}.PY", "dir.py/%20.py"];
    if cfg!(unix) {
        names.extend(["c:10.py", r"f\g.py", "q\"t.py"]);
    }
    let write = |number: usize, sign: &str| {
        sandbox.write(names[number], format!("def fn{number}(x):\n    return x {sign} 2\n"));
    };
    (0..names.len()).for_each(|number| write(number, "+"));
    sandbox.commit("start");
    let mut server = sandbox.serve();
    for (number, name) in names.iter().enumerate() {
        let symbol = format!("{name}::fn{number}");
        assert_eq!(
            server.call("tmf_callers", json!({ "qualname": symbol }))["node"]["path"],
            *name
        );
        server.remember(with(fact(name, "Adds."), json!({ "anchors": [symbol] })));
        write(number, "*");
        let impact = server.call("change_impact", json!({ "paths": [name] }));
        assert_eq!(column(&impact["changed"], "change"), ["body"], "{name}");
        assert_eq!(column(&impact["notes"], "title"), [*name]);
    }
}
