use std::collections::BTreeMap;

use moorline_index::{Embed, Filter, Index, Mode, Ranking, Source, search};
use moorline_scoring::analysis::QueryTerms;
use moorline_sql::{Deadline, Error, Org, Value};

use crate::fixture::{Process, document, keys, model, no_model};

fn scores(ranking: &Ranking) -> Vec<(&str, f32)> {
    ranking.hits.iter().map(|hit| (hit.key.as_str(), hit.score)).collect()
}

#[test]
fn any_series_of_writes_equals_a_fresh_index() {
    let words = [
        "walnut", "pebble", "gravel", "cedar", "moss", "fern", "brook", "heron", "getUser", "v1.2",
    ];
    let mut rng = fastrand::Rng::with_seed(4);
    let writer = Process::new(no_model());
    let reader = writer.another(no_model());
    let mut truth = BTreeMap::new();
    for step in 1..=400 {
        let mut batch = Vec::new();
        for _ in 0..if step % 37 == 0 { 40 } else { 1 } {
            let text: Vec<&str> =
                (0..rng.usize(..12)).map(|_| words[rng.usize(..words.len())]).collect();
            batch.push(document(&format!("k{}", rng.usize(..120)), &text.join(" ")));
        }
        if rng.usize(..4) == 0 {
            let key = batch.remove(0).key;
            let removed =
                writer.write(|index, tx| index.remove(tx, "main", std::slice::from_ref(&key)));
            assert_eq!(removed == 1, truth.remove(&key).is_some());
        }
        truth.extend(batch.iter().map(|document| (document.key.clone(), document.clone())));
        writer.put("main", batch, Embed::Later);
        if step % 40 == 0 {
            let fresh = Process::new(no_model());
            fresh.put("main", truth.values().cloned().collect(), Embed::Later);
            let query = fresh.query(
                &format!("{} {}", words[step / 40 - 1], words[rng.usize(..10)]),
                Mode::Keyword,
                200,
            );
            let [expected, found] =
                [&fresh, &reader].map(|process| process.search(&query, "main", Filter::default()));
            assert!(!expected.hits.is_empty());
            assert_eq!(scores(&found), scores(&expected));
        }
    }
    assert!(
        writer.read(|_, tx| tx.count("SELECT count(*) FROM index_segments WHERE org = :org", &[]))
            < 25
    );
}

#[test]
fn a_rolled_back_write_leaves_nothing_in_the_caches() {
    let process = Process::new(model());
    process.add(&[("kept", "walnut")]);
    let (index, query) = (&process.index, process.query("pebble", Mode::Hybrid, 5));
    let prepared = process.prepare(vec![document("lost", "pebble")], Embed::Now);
    let outcome = index.database().write(&process.org, &Deadline::none(), |tx| {
        index.put(tx, "main", &prepared)?;
        let source =
            Source { index, tx, collections: vec!["main".to_owned()], filter: Filter::default() };
        assert_eq!(keys(&search(&query, &[source])?)[0], "lost");
        Err::<(), _>(Error::Cancelled)
    });
    assert!(outcome.is_err());
    process.another(model()).add(&[("later", "tax return")]);
    let ranking = process.find("pebble", Mode::Hybrid);
    assert_eq!(ranking.hits.len(), 2);
    assert!(
        ranking.hits.iter().all(|hit| hit.keyword_rank.is_none() && hit.similarity < Some(0.9))
    );
}

#[test]
fn another_organisation_changes_neither_results_nor_scores() {
    let ours = Process::new(no_model());
    ours.add(&[("a", "walnut pebble"), ("b", "walnut"), ("c", "pebble pebble moss")]);
    let before = ours.find("walnut pebble", Mode::Keyword);
    let mut theirs = ours.another(no_model());
    (theirs.index, theirs.org) = (ours.index.clone(), Org::new("other"));
    theirs.put(
        "main",
        (0..50).map(|n| document(&format!("x{n}"), "walnut")).collect(),
        Embed::Later,
    );
    assert!(
        keys(&theirs.find("walnut pebble", Mode::Keyword)).iter().all(|key| key.starts_with('x'))
    );
    assert_eq!(scores(&ours.find("walnut pebble", Mode::Keyword)), scores(&before));
}

#[test]
fn a_purge_leaves_no_term_or_vector() {
    let process = Process::new(model());
    process.add(&[("secret", "zanzibar"), ("a", "one"), ("b", "two"), ("c", "three")]);
    let blobs = |sql: &str| process.read(|_, tx| tx.query(sql, &[], |row| row.get::<Vec<u8>>(0)));
    let vector =
        blobs("SELECT vectors FROM index_vectors WHERE org = :org AND document = 0").remove(0);
    let term = QueryTerms::new("zanzibar").as_slice()[0].forms[0].0.to_le_bytes();
    let traces = || {
        [("postings", &term[..]), ("blocks", &vector[..])].map(|(table, trace)| {
            let rows = blobs(&format!("SELECT data FROM index_{table} WHERE org = :org"));
            rows.iter().any(|row| row.windows(trace.len()).any(|window| window == trace))
        })
    };
    process.write(|index, tx| index.remove(tx, "main", &["secret".to_owned()]));
    assert_eq!(
        traces(),
        [true, !moorline_test_support::runs_on_postgres()],
        "only SQLite has blocks"
    );
    assert!(!keys(&process.find("zanzibar", Mode::Hybrid)).contains(&"secret"));
    process.write(|index, tx| index.purge(tx, "main"));
    assert_eq!(traces(), [false, false]);
    assert_eq!(process.find("numbers", Mode::Semantic).hits.len(), 3);
}

#[test]
fn one_changed_bit_in_postings_or_blocks_is_an_error_and_never_a_miss() {
    for table in ["index_postings", "index_blocks"] {
        let writer = Process::new(model());
        writer.add(&[("a", "walnut pebble")]);
        let select = format!("SELECT data FROM {table} WHERE org = :org");
        for whole in writer.read(|_, tx| tx.query(&select, &[], |row| row.get::<Vec<u8>>(0))) {
            let mut changed = whole.clone();
            changed[whole.len() / 2] ^= 1;
            let swap = |old: &[u8], new: &[u8]| {
                let sql = format!("UPDATE {table} SET data = ?2 WHERE org = :org AND data = ?1");
                writer.write(|_, tx| tx.execute(&sql, &[Value::Blob(old), Value::Blob(new)]));
            };
            swap(&whole, &changed);
            let reader = writer.another(model());
            let query = reader.query("walnut", Mode::Hybrid, 5);
            let outcome = reader.read(|index, tx| {
                let collections = vec!["main".to_owned()];
                Ok(search(&query, &[Source { index, tx, collections, filter: Filter::default() }]))
            });
            assert!(matches!(outcome, Err(moorline_sql::Error::BadValue(_))));
            assert_eq!(reader.read(Index::check_integrity).len(), 1);
            swap(&changed, &whole);
            assert_eq!(reader.read(Index::check_integrity), [""; 0]);
        }
    }
}
