//! The pinned models against values that came from elsewhere.

use moorline_embed::{DEFAULT_RERANKER, GRANITE, Model, Reranker, Role};

use crate::{REAL_MINILM, fetch, real_hub};

const TEXTS: [&str; 2] =
    ["The deploy script copies the build to staging.", "def retry(times): return backoff(times)"];

/// `expected` is how each vector begins in sentence-transformers, at full precision.
fn assert_begins(model: &Model, expected: [[f32; 8]; 2], tolerance: f32) {
    for (text, expected) in TEXTS.iter().zip(expected) {
        let vector = model.embed(text, Role::Passage).unwrap();
        assert!(
            vector.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance),
            "{:?}",
            &vector[..8]
        );
    }
}

#[test]
fn minilm_matches_sentence_transformers_both_directly_and_as_a_graph() {
    let expected = [
        [-0.0344, -0.0156, -0.0201, 0.0028, 0.0418, -0.061, -0.0107, -0.0817],
        [-0.018, -0.0345, -0.0036, 0.0553, -0.0505, -0.0299, 0.0187, -0.0321],
    ];
    assert_begins(&REAL_MINILM, expected, 0.015);
    // As a folder it is not the pinned model, so its graph is run.
    let snapshot =
        "models--Xenova--all-MiniLM-L6-v2/snapshots/751bff37182d3f1213fa05d7196b954e230abad9";
    let folder = real_hub().cache_dir.join(snapshot);
    assert_begins(&fetch(folder.to_str().unwrap(), real_hub()).unwrap(), expected, 0.025);
}

#[test]
fn granite_matches_sentence_transformers() {
    let expected = [
        [0.0301, 0.0182, -0.0287, 0.0453, 0.028, -0.067, -0.0312, -0.0195],
        [0.0425, -0.0429, -0.0152, 0.0152, 0.0299, -0.0279, -0.005, -0.0173],
    ];
    assert_begins(&fetch(GRANITE, real_hub()).unwrap(), expected, 0.007);
}

#[test]
fn the_reranker_gives_the_scores_on_its_model_card() {
    let passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ];
    let reranker = Reranker::new(DEFAULT_RERANKER, real_hub()).fetch(|_| {}).unwrap();
    let scores = reranker.score("How many people live in Berlin?", &passages).unwrap();
    assert!((scores[0] - 8.607).abs() < 0.3 && (scores[1] + 4.320).abs() < 0.3, "{scores:?}");
}
