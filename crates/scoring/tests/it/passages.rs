use moorline_scoring::snippet;

#[test]
fn a_snippet_shows_the_match() {
    let filler = "The cache is discussed here at length. ".repeat(50);
    let text = format!("{filler}Eviction of the cache runs nightly.\r\n{filler}");
    let found = snippet(&text, "cache eviction", 80);
    assert!(found.contains("Eviction of the cache runs nightly."), "{found}");
    assert!(found.starts_with('…') && found.ends_with('…'));
    assert!(snippet(&text, "walnut", 80).starts_with("The cache is"));
    assert_eq!(snippet("short\n text", "walnut", 80), "short text");
}

#[test]
fn a_snippet_keeps_to_its_size() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let (text, query) = (crate::odd_text(&mut rng), crate::odd_text(&mut rng));
        let size = rng.usize(..30);
        assert!(snippet(&text, &query, size).chars().count() <= size, "{text:?} {query:?}");
    }
}
