use std::sync::Arc;

use moorline_embed::{GRANITE, MINILM};
use moorline_index::{Drained, Embed, Index, Mode, VectorCache};
use moorline_sql::Deadline;

use crate::fixture::{Process, document, keys, loaded, model, no_model};

#[test]
fn vectors_catch_up_in_another_process() {
    let offline = Process::new(no_model());
    offline.add(&[("pet", "The dog needs a walk."), ("ci", "Builds run nightly."), ("blank", " ")]);
    assert!(matches!(offline.drain(), Drained::Stalled(_)));
    assert_eq!(offline.read(Index::pending), 3);

    let online = offline.another(model());
    let waiting = online.find("dog", Mode::Semantic);
    assert_eq!(keys(&waiting), ["pet"]);
    assert!(waiting.degraded[0].contains("pending"));
    assert_eq!(online.drain(), Drained::Empty);
    let ranking = online.find("puppy", Mode::Semantic);
    assert!(keys(&ranking)[0] == "pet" && ranking.degraded.is_empty());
    assert_eq!(online.read(Index::dimensions), Some(384));
}

#[test]
fn an_unchanged_text_keeps_its_vectors() {
    let process = Process::new(model());
    process.add(&[("a", "first text"), ("b", "second text")]);
    process.put(
        "main",
        vec![document("a", "first text"), document("b", "edited text")],
        Embed::Later,
    );
    assert_eq!(process.read(Index::pending), 1);
}

#[test]
fn racing_drains_and_writes_embed_everything_once() {
    let first = Process::new(model());
    let batch = |round: usize| {
        (0..70).map(|n| document(&format!("k{n}"), &format!("entry {n} {round}"))).collect()
    };
    first.put("main", batch(0), Embed::Later);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(first.another(model()).drain(), Drained::Empty));
        }
        first.put("main", batch(1), Embed::Later);
    });
    assert_eq!(first.drain(), Drained::Empty);
    let all = first.search(
        &first.query("entry", Mode::Semantic, 100),
        "main",
        moorline_index::Filter::default(),
    );
    assert_eq!(all.hits.iter().filter(|hit| hit.similarity.is_some()).count(), 70);
}

#[test]
fn vectors_of_two_models_never_meet() {
    let old = Process::new(model());
    old.add(&[("pet", "The dog needs a walk."), ("ci", "Builds run nightly.")]);
    let new = old.another(loaded(GRANITE));
    new.add(&[("db", "We chose PostgreSQL.")]);
    let ranking = new.find("dog", Mode::Hybrid);
    assert_eq!(keys(&ranking), ["pet"]);
    assert!(ranking.degraded[0].contains(MINILM) && ranking.degraded[0].contains(GRANITE));
    assert!(matches!(new.drain(), Drained::Stalled(_)));
    assert_eq!(new.read(Index::pending), 1);

    assert!(new.write(Index::adopt_model) && !new.write(Index::adopt_model));
    assert_eq!(new.read(Index::pending), 3);
    assert_eq!(keys(&new.find("dog", Mode::Hybrid)), ["pet"]);
    assert!(matches!(old.drain(), Drained::Stalled(_)));
    assert_eq!(new.drain(), Drained::Empty);
    assert_eq!(keys(&new.find("puppy", Mode::Semantic))[0], "pet");
    assert!(old.find("puppy", Mode::Semantic).hits.is_empty());
}

#[test]
fn a_model_that_changed_its_width_is_another_model() {
    let process = Process::new(model());
    let narrow = process.prepare(vec![document("pet", "The dog needs a walk.")], Embed::Later);
    let narrow = narrow.with_vectors(2, |_| vec![0.6, 0.8]);
    process.write(|index, tx| index.put(tx, "main", &narrow));
    let ranking = process.find("dog", Mode::Hybrid);
    assert!(keys(&ranking) == ["pet"] && ranking.degraded[0].contains("2 dimensions"));
    assert!(process.write(Index::adopt_model));
    assert_eq!(process.drain(), Drained::Empty);
    assert_eq!(keys(&process.find("puppy", Mode::Semantic)), ["pet"]);
}

#[test]
fn a_text_that_outlasts_every_turn_is_embedded_in_the_end() {
    let process = Process::new(model());
    let cores = std::thread::available_parallelism().unwrap().get();
    let paragraphs = (0..20 * cores).map(|n| format!("{}{n}.", "a ".repeat(200)));
    process.put(
        "main",
        vec![document("long", &paragraphs.collect::<Vec<_>>().join("\n\n"))],
        Embed::Later,
    );

    let turn = Arc::new(Turn::default());
    let index = process.index.clone().with_vector_cache(turn.clone());
    let turns = (1..=5).find(|_| {
        let deadline = Deadline::none();
        *turn.0.lock() = deadline.clone();
        let _ = index.drain(&process.org, &deadline, &|_, _| {});
        process.read(Index::pending) == 0
    });
    assert_eq!(turns, Some(3));
}

/// Ends the current turn at each stretch of work.
#[derive(Default)]
struct Turn(parking_lot::Mutex<Deadline>);

impl VectorCache for Turn {
    fn get(&self, _: &[u128]) -> Vec<Option<Vec<u8>>> {
        self.0.lock().cancel();
        Vec::new()
    }

    fn put(&self, _: &[(u128, Vec<u8>)]) {}
}
