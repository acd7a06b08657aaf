use moorline_embed::{DEFAULT_RERANKER, Reranker};
use moorline_index::{Document, Embed, Filter, Mode, Source, rerank, search};

use crate::fixture::{Process, document, empty_hub, hub, keys, model, no_model};

const NOTES: [(&str, &str); 4] = [
    ("db", "We chose PostgreSQL because it handles concurrent writers."),
    ("pet", "The office dog needs a walk at noon."),
    ("ci", "Builds run nightly on the Linux runners."),
    ("auth", "Login tokens expire after fifteen minutes."),
];

#[test]
fn a_paraphrase_is_found() {
    let process = Process::new(model());
    process.add(&NOTES);
    let ranking = process.find("which database was picked?", Mode::Hybrid);
    assert_eq!(keys(&ranking)[0], "db");
    assert!(ranking.degraded.is_empty());
    assert!(ranking.hits.iter().all(|hit| (0.0..=1.0).contains(&hit.score)));
    assert!(ranking.hits.is_sorted_by(|a, b| a.score >= b.score));
}

#[test]
fn an_exact_identifier_wins() {
    let process = Process::new(model());
    let near = (0..60).map(|n| {
        document(&format!("near{n}"), &format!("Ticket PROJ-48{n:02}: what happened with it"))
    });
    let filler = "The team met and talked about the garden, the weather and lunch. ".repeat(12);
    let wanted =
        document("wanted", &format!("{filler} See PROJ-4871, v2.14.3 and src/pay/cart.py."));
    process.put("main", near.chain([wanted]).collect(), Embed::Now);
    for query in ["PROJ-4871", "what happened with ticket proj-4871?", "2.14.3", "cart.py"] {
        assert_eq!(keys(&process.find(query, Mode::Hybrid))[0], "wanted", "{query}");
    }
}

#[test]
fn a_query_is_never_syntax_and_unspaced_text_is_found_without_a_model() {
    let process = Process::new(no_model());
    process.add(&[
        ("en", "phase: beta needs C++ (draft)"),
        ("zh", "缓存每天凌晨清理"),
        ("ja", "設定ファイルを更新する"),
    ]);
    for (query, key) in [
        ("phase: beta", "en"),
        ("\"beta", "en"),
        ("beta AND", "en"),
        ("C++ (draft", "en"),
        ("缓存", "zh"),
        ("設定", "ja"),
    ] {
        let ranking = process.find(query, Mode::Hybrid);
        assert_eq!(keys(&ranking), [key], "{query}");
        assert!(ranking.degraded[0].contains("keyword only"));
    }
    assert!(process.find("*", Mode::Hybrid).hits.is_empty());
}

#[test]
fn the_end_of_a_long_text_is_found_and_shown() {
    let process = Process::new(model());
    let filler = "Quarterly revenue figures were reviewed by the finance committee.\n\n".repeat(60);
    process.add(&NOTES);
    process.add(&[(
        "long",
        &format!(
            "{filler}{}",
            "Bees pollinate the orchard and make honey in their hives. ".repeat(12)
        ),
    )]);
    for (query, mode) in
        [("insects that visit flowers", Mode::Semantic), ("orchard", Mode::Keyword)]
    {
        let best = &process.find(query, mode).hits[0];
        assert!(
            best.key == "long" && best.passage.contains("Bees") && best.passage.len() < 2000,
            "{best:?}"
        );
    }
}

#[test]
fn filters_apply_before_the_cut_off() {
    let process = Process::new(model());
    let close =
        (0..120).map(|n| Document { time: n, ..document(&format!("close{n}"), "cache eviction") });
    let weak = (0..3).map(|n| Document {
        facets: vec!["weak".to_owned(), format!("n{n}")],
        time: 1000 + n,
        ..document(&format!("weak{n}"), "a long remark on gardening that mentions a cache once")
    });
    process.put("main", close.chain(weak).collect(), Embed::Now);
    let labels = |labels: &[&str]| labels.iter().map(ToString::to_string).collect::<Vec<_>>();
    for mode in [Mode::Keyword, Mode::Semantic, Mode::Hybrid] {
        let query = process.query("cache eviction", mode, 3);
        let found = |filter| keys(&process.search(&query, "main", filter)).join(" ");
        assert_eq!(
            found(Filter { all: vec![labels(&["weak"])], ..Filter::default() }),
            "weak2 weak1 weak0"
        );
        assert_eq!(
            found(Filter {
                all: vec![labels(&["weak"]), labels(&["n0", "n2"])],
                ..Filter::default()
            }),
            "weak2 weak0"
        );
        assert_eq!(
            found(Filter { since: Some(1000), until: Some(1001), ..Filter::default() }),
            "weak1 weak0"
        );
        assert_eq!(
            found(Filter { keys: Some(labels(&["weak1", "absent"])), ..Filter::default() }),
            "weak1"
        );
    }
}

#[test]
fn a_large_source_does_not_crowd_out_a_small_one() {
    let (notes, docs) = (Process::new(no_model()), Process::new(no_model()));
    notes.add(&[
        ("note", "We decided that the retry limit is three."),
        ("other", "Lunch is at noon."),
    ]);
    let pages = (0..200)
        .map(|n| document(&format!("page{n}"), &format!("retry limit {}", "word ".repeat(n))));
    docs.put("main", pages.collect(), Embed::Later);
    let query = notes.query("retry limit", Mode::Keyword, 5);
    let ranking = notes.read(|index, tx| {
        Ok(docs.read(|docs, docs_tx| {
            let source = |index, tx| Source {
                index,
                tx,
                collections: vec!["main".to_owned()],
                filter: Filter::default(),
            };
            search(&query, &[source(index, tx), source(docs, docs_tx)])
        }))
    });
    assert!(keys(&ranking).contains(&"note"), "{:?}", keys(&ranking));
}

#[test]
fn similar_documents_leave_out_the_one_asked_about() {
    let process = Process::new(model());
    process.add(&NOTES);
    let twin = document("twin", "Sign-in tokens are valid for a quarter of an hour.");
    let twin = process.prepare(vec![twin], Embed::Now);
    process.write(|index, tx| index.put(tx, "main", &twin));
    let similar = process
        .read(|index, tx| index.similar(tx, &["main".to_owned()], &Filter::default(), &twin, 2));
    assert_eq!((similar.len(), similar[0].key.as_str()), (2, "auth"));
}

#[test]
fn reranking_reorders_the_pool_or_says_why_not() {
    let process = Process::new(model());
    process.add(&NOTES);
    let question = "how long do tokens last?";
    let mut hits = process.find(question, Mode::Hybrid).hits;
    hits.reverse();
    for hit in &mut hits {
        hit.score = 0.5;
    }
    let missing = Reranker::new(DEFAULT_RERANKER, empty_hub());
    assert!(rerank(question, &mut hits, |hit| hit, &missing).unwrap_err().contains("not reranked"));
    assert_eq!(hits[3].key, "auth");

    let reranker = Reranker::new(DEFAULT_RERANKER, hub());
    reranker.fetch(|_| {}).unwrap();
    rerank(question, &mut hits, |hit| hit, &reranker).unwrap();
    assert_eq!(hits[0].key, "auth");
}
