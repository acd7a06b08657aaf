use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use moorline_embed::{Hub, Model, Reranker, Result, Role};
use serde::Deserialize;
use tempfile::TempDir;

use crate::{TINY_FILES, assert_fails, cosine, fetch, tiny_file};

const FAMILIES: [&str; 5] = ["bert", "xlm-roberta", "distilbert", "mpnet", "modernbert"];

/// What `transformers` computes at full precision.
#[derive(Deserialize)]
struct Expected {
    query: String,
    texts: Vec<String>,
    mean: Vec<Vec<f32>>,
    cls: Vec<Vec<f32>>,
    max: Vec<Vec<f32>>,
    scores: Vec<f32>,
}

fn expected(family: &str) -> Expected {
    serde_json::from_slice(&fs::read(tiny_file(family, "expected.json")).unwrap()).unwrap()
}

/// A copy of a tiny model, beside an empty cache.
struct Folder {
    root: TempDir,
    path: PathBuf,
}

impl Folder {
    fn new(family: &str) -> Self {
        Self::named(family, "my model é")
    }

    fn named(family: &str, name: &str) -> Self {
        let root = TempDir::new().unwrap();
        let path = root.path().join(name);
        fs::create_dir_all(path.join("1_Pooling")).unwrap();
        for file in TINY_FILES {
            fs::copy(tiny_file(family, file), path.join(file)).unwrap();
        }
        Self { root, path }
    }

    fn with(self, file: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path.join(file), contents).unwrap();
        self
    }

    fn edited(self, old: &str, new: &str) -> Self {
        let config = fs::read_to_string(self.path.join("config.json")).unwrap();
        assert!(config.contains(old));
        self.with("config.json", config.replace(old, new))
    }

    fn hub(&self) -> Hub {
        Hub { offline: true, ..Hub::new(self.root.path().join("cache")) }
    }

    fn load(&self) -> Result<Arc<Model>> {
        fetch(self.path.to_str().unwrap(), self.hub())
    }

    fn embed(&self, text: &str, role: Role) -> Vec<f32> {
        self.load().unwrap().embed(text, role).unwrap()
    }
}

#[test]
fn every_family_and_pooling_matches_transformers() {
    for family in FAMILIES {
        let expected = expected(family);
        for (pooling, vectors) in [
            (
                r#"{"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true}"#,
                expected.mean,
            ),
            ("\u{feff}{\r\n\"pooling_mode_cls_token\": true}\r\n", expected.cls),
            (r#"{"pooling_mode": "max"}"#, expected.max),
        ] {
            let model = Folder::new(family).with("1_Pooling/config.json", pooling).load().unwrap();
            for (ours, theirs) in
                model.embed_many(&expected.texts, Role::Passage).unwrap().iter().zip(vectors)
            {
                assert!(
                    cosine(ours, &theirs) > 0.999,
                    "{family} {pooling}: {}",
                    cosine(ours, &theirs)
                );
            }
        }
    }
}

#[test]
fn every_family_scores_as_transformers_does() {
    for family in FAMILIES {
        let (folder, expected) = (Folder::new(family), expected(family));
        let reranker =
            Reranker::new(folder.path.to_str().unwrap(), folder.hub()).fetch(|_| {}).unwrap();
        let scores = reranker.score(&expected.query, &expected.texts).unwrap();
        assert!(
            scores.iter().zip(&expected.scores).all(|(a, b)| (a - b).abs() < 0.12),
            "{family}: {scores:?} {:?}",
            expected.scores
        );
        let long = "long ".repeat(1000);
        assert_eq!(reranker.score(&long, &[&long, ""]).unwrap().len(), 2);
    }
}

#[test]
fn prefixes_come_from_the_model_or_its_family() {
    let plain = Folder::new("bert");
    let declared = Folder::new("bert").with(
        "config_sentence_transformers.json",
        r#"{"prompts": {"query": "ask ", "document": "tell "}}"#,
    );
    assert_eq!(declared.embed("x", Role::Query), plain.embed("ask x", Role::Query));
    assert_eq!(declared.embed("x", Role::Passage), plain.embed("tell x", Role::Query));
    assert_eq!(
        Folder::named("bert", "e5-small").embed("x", Role::Passage),
        plain.embed("passage: x", Role::Query)
    );
}

#[test]
fn pieces_fit_the_stated_length_beside_the_prefix() {
    let folder = Folder::new("bert")
        .with("sentence_bert_config.json", r#"{"max_seq_length": 20}"#)
        .with("config_sentence_transformers.json", r#"{"prompts": {"passage": "abc "}}"#);
    assert_eq!(folder.load().unwrap().split(&"x".repeat(30)), [0..15, 15..30]);
    for family in FAMILIES {
        let model = Folder::new(family).load().unwrap();
        assert_eq!(model.split(&"x".repeat(100)), [0..62, 62..100], "{family}");
        model.embed(&"x".repeat(100), Role::Passage).unwrap();
    }
}

#[test]
fn an_unusable_folder_is_refused_with_its_reason() {
    let bert = || Folder::new("bert");
    assert_fails(bert().edited("\"bert\"", "\"gpt2\"").load(), "its type is `gpt2`");
    assert_fails(bert().edited("\"gelu\"", "\"mish\"").load(), "its activation is `mish`");
    assert_fails(
        bert().edited("\"num_hidden_layers\": 2", "\"num_hidden_layers\": 99999999999").load(),
        "no `encoder.layer.2",
    );
    assert_fails(
        bert().edited("\"num_attention_heads\": 2", "\"num_attention_heads\": 0").load(),
        "layers or heads",
    );
    assert_fails(
        bert().edited("\"num_attention_heads\": 2", "\"num_attention_heads\": 5").load(),
        "divisible",
    );
    assert_fails(
        bert().with("model.safetensors", "version https://git-lfs").load(),
        "not a safetensors file",
    );
    assert_fails(
        bert().with("1_Pooling/config.json", r#"{"pooling_mode_lasttoken": true}"#).load(),
        "lasttoken",
    );
    assert_fails(
        bert().with("modules.json", r#"[{"type": "models.Dense"}]"#).load(),
        "models.Dense",
    );
    let folder = bert();
    fs::remove_file(folder.path.join("tokenizer.json")).unwrap();
    assert_fails(folder.load(), "has no tokenizer.json");
}
