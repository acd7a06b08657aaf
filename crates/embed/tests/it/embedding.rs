use moorline_embed::Role;

use crate::{REAL_MINILM, cosine};

#[test]
fn a_paraphrase_is_nearer_than_another_subject() {
    let model = &*REAL_MINILM;
    let query = model.embed("automobile repair", Role::Query).unwrap();
    let near = model.embed("The mechanic fixed my car", Role::Passage).unwrap();
    let far = model.embed("Bake the bread for an hour", Role::Passage).unwrap();
    assert_eq!((query.len(), model.dimensions()), (384, 384));
    assert!((cosine(&query, &query) - 1.0).abs() < 1e-5);
    assert!(cosine(&query, &near) > cosine(&query, &far) + 0.3);
}

#[test]
fn a_vector_does_not_depend_on_what_else_is_embedded() {
    let model = &*REAL_MINILM;
    let texts: Vec<String> = (0..12).map(|n| format!("note {n} ").repeat(n)).collect();
    let together = model.embed_many(&texts, Role::Passage).unwrap();
    std::thread::scope(|scope| {
        for (text, vector) in texts.iter().zip(&together) {
            scope.spawn(move || assert_eq!(&model.embed(text, Role::Passage).unwrap(), vector));
        }
    });
}

#[test]
fn the_end_of_every_piece_reaches_the_model() {
    let model = &*REAL_MINILM;
    let text = "The deploy script copies build_42/output to staging. ".repeat(50);
    let pieces = model.split(&text);
    assert!(pieces.len() > 2);
    for piece in pieces.into_iter().map(|range| &text[range]) {
        let changed = format!("{}?", piece.strip_suffix('.').unwrap());
        assert_ne!(
            model.embed(piece, Role::Passage).unwrap(),
            model.embed(&changed, Role::Passage).unwrap()
        );
    }
}

#[test]
fn pieces_cover_any_text_and_need_no_further_split() {
    let parts = [
        "word",
        " ",
        "\r\n",
        "\n\n",
        ". ",
        "缓存",
        "é\u{301}",
        "👩‍👩‍👧",
        "\0",
        "\u{feff}",
        "[SEP]",
        "x9_",
        "한글",
        "\u{3000}",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let visible = |text: &str| text.split_whitespace().collect::<String>();
    let mut most_pieces = 0;
    for _ in 0..40 {
        let text: String = (0..random.usize(..200))
            .map(|_| parts[random.usize(..parts.len())].repeat(random.usize(1..12)))
            .collect();
        let pieces: Vec<&str> =
            REAL_MINILM.split(&text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(visible(&pieces.concat()), visible(&text));
        most_pieces = most_pieces.max(pieces.len());
        for piece in pieces {
            assert_eq!(REAL_MINILM.split(piece).len(), 1, "{piece:?}");
        }
    }
    assert!(most_pieces > 2);
}

#[test]
fn empty_and_enormous_texts_have_vectors() {
    for text in [String::new(), "\0".to_owned(), "é ".repeat(5_000_000)] {
        assert_eq!(REAL_MINILM.embed(&text, Role::Query).unwrap().len(), 384);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has a priority for each thread")]
fn bulk_work_gives_way_to_its_caller() {
    let niceness = |thread: &std::path::Path| {
        let status = std::fs::read_to_string(thread.join("stat")).ok()?;
        status.rsplit_once(") ")?.1.split(' ').nth(16)?.parse::<i32>().ok()
    };
    let before = niceness("/proc/thread-self".as_ref()).unwrap();
    REAL_MINILM.embed_many(&["text"], Role::Passage).unwrap();
    assert_eq!(niceness("/proc/thread-self".as_ref()), Some(before));
    let mut threads = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    assert!(threads.any(|thread| niceness(&thread.path()) == Some((before + 5).min(19))));
}
