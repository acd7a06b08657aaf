use crate::assess;

#[test]
fn the_excerpt_is_the_change_nearest_to_the_words_without_comments() {
    let steps = |word: &str| {
        (0..9).map(|it| format!("    step_{it}({word})\n")).collect::<Vec<_>>().concat()
    };
    let (old, new) = (
        steps("old") + "    limit = 3  # tries\n",
        steps("new") + "    # more\n    limit = 5  # tries\n",
    );
    let code = format!("def run():\n{old}");
    let found = assess("The limit of run() is 3.", ("job.py", "run", &code), &old, &new);
    let lines: Vec<&str> = found.excerpt.lines().collect();
    assert!(lines.contains(&"-    limit = 3") && lines.contains(&"+    limit = 5"), "{lines:?}");
    assert_eq!((lines.len(), lines[6]), (7, "… and 14 more"));
    assert_eq!(found.witness.as_deref(), Some("limit = 5"));
}
