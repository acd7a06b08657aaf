//! A model whose files are cut short.

use std::fs;
use std::io::Read;

use serde_json::json;

use super::assert_says;
use crate::support::{Sandbox, fact};

#[test]
fn a_truncated_model_is_named_and_costs_neither_writes_nor_vectors() {
    let sandbox = Sandbox::with_model();
    sandbox.json(&["remember", "Before", "A kitten naps on the sofa."]);
    let hub = moorline_embed::Hub::from_variables(|name| std::env::var(name).ok());
    let repository = format!("models--{}", moorline_embed::DEFAULT_MODEL.replace('/', "--"));
    let snapshots = fs::read_dir(hub.cache_dir.join(repository).join("snapshots")).unwrap();
    let folder = sandbox.path("model");
    fs::create_dir(&folder).unwrap();
    for file in snapshots.flat_map(|it| fs::read_dir(it.unwrap().path()).unwrap()) {
        let (path, mut head) = (file.unwrap().path(), Vec::new());
        if path.is_file() {
            fs::File::open(&path).unwrap().take(8 << 20).read_to_end(&mut head).unwrap();
            fs::write(folder.join(path.file_name().unwrap()), head).unwrap();
        }
    }
    sandbox.text(&["config", "set", "embedding.model", folder.to_str().unwrap()]);
    sandbox.json(&["remember", "During", "A puppy digs in the garden."]);
    let found = sandbox.json(&["search", "puppy"]);
    assert_eq!(found["items"][0]["title"], "During");
    assert_says(&found["degraded"], "model.safetensors is damaged");

    sandbox.text(&["config", "unset", "embedding.model"]);
    let mut server = sandbox.serve();
    server.remember(fact("After", "Invoices are due in thirty days."));
    server.settle();
    for (query, title) in [("sleepy cat", "Before"), ("young dog", "During")] {
        assert_eq!(
            server.titles("semantic_search", json!({ "query": query, "limit": 1 })),
            [title]
        );
    }
}
