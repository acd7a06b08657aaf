use moorline_index::{Document, Embed, Filter};
use moorline_test_support::runs_on_postgres;

use crate::fixture::{Process, document, model};

const WIDTH: usize = 384;

/// Entries 2n and 2n + 1 are near twins.
fn vector(key: &str) -> Vec<f32> {
    let number: u64 = key.parse().expect("a number");
    let (mut pair, mut own) =
        (fastrand::Rng::with_seed(number / 2), fastrand::Rng::with_seed(!number));
    let vector: Vec<f32> = (0..WIDTH).map(|_| pair.f32() - 0.5 + 0.2 * own.f32()).collect();
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter().map(|value| value / length).collect()
}

#[test]
fn sketched_blocks_are_searched_filtered_and_swept() {
    let process = Process::new(model());
    for batch in 0..5 {
        let entry = |n: i64| Document { time: n, ..document(&n.to_string(), "x") };
        let documents = (batch * 1000..(batch + 1) * 1000).map(entry).collect();
        let prepared = process.prepare(documents, Embed::Later).with_vectors(WIDTH, vector);
        process.write(|index, tx| index.put(tx, "main", &prepared));
    }
    let nearest = |key: &str, filter: &Filter| {
        let like =
            process.prepare(vec![document(key, "x")], Embed::Later).with_vectors(WIDTH, vector);
        let similar =
            process.read(|index, tx| index.similar(tx, &["main".to_owned()], filter, &like, 3));
        similar.into_iter().map(|it| it.key).collect::<Vec<_>>()
    };
    let stored = || {
        process.read(|_, tx| {
            tx.query("SELECT vectors FROM index_blocks WHERE org = :org", &[], |row| {
                row.get::<u64>(0)
            })
        })
    };
    // PostgreSQL keeps vectors in a column of its own, not in blocks.
    let blocks = |vectors: u64| Vec::from_iter((!runs_on_postgres()).then_some(vectors));
    assert_eq!(stored(), blocks(5000));
    assert_eq!(nearest("10", &Filter::default())[0], "11");
    assert_eq!(nearest("10", &Filter { since: Some(4997), ..Filter::default() }).len(), 3);

    let remove = |keys: std::ops::Range<u32>| {
        let keys: Vec<String> = keys.map(|n| n.to_string()).collect();
        process.write(|index, tx| index.remove(tx, "main", &keys))
    };
    remove(11..12);
    assert_ne!(nearest("10", &Filter::default())[0], "11");
    remove(2000..5000);
    assert_eq!(stored(), blocks(1999));
    assert_eq!(nearest("20", &Filter::default())[0], "21");
}
