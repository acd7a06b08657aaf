use moorline_index::{Document, Embed, Filter, Mode, Turn};

use crate::fixture::{Process, document, keys, model};

const DAY: i64 = 86_400_000_000;
/// 1 March 2024.
const MARCH: i64 = 19_783 * DAY;

/// Who said what.
type Lines = &'static [(&'static str, &'static str)];

/// Each turn is keyed by its thread and position, and written last to first.
fn chat() -> Process {
    let threads: [(&str, i64, Lines); 4] = [
        (
            "pets",
            0,
            &[
                ("Ada", "Good morning, how is everything?"),
                ("Ben", "Fine. What did you name your new kitten?"),
                ("Ada", "Biscuit, after the colour of her paws."),
                ("Ben", "Lovely."),
            ],
        ),
        (
            "spring",
            10,
            &[
                ("Ada", "I went hiking in the hills with my sister."),
                ("Ben", "I went hiking in the hills with my sister."),
            ],
        ),
        (
            "summer",
            130,
            &[
                ("Ada", "I went hiking along the coast with a friend."),
                ("Ben", "That sounds tiring."),
            ],
        ),
        (
            "work",
            200,
            &[
                ("Ben", "The quarterly report is due and the printer is broken again."),
                ("Ada", "Zugzwang."),
                ("Ben", "I will ask the office manager to order a new one for the second floor."),
            ],
        ),
    ];
    let mut turns = Vec::new();
    for (thread, day, lines) in threads {
        turns.extend((0..).zip(lines).map(|(order, (speaker, text))| Document {
            time: MARCH + day * DAY,
            facets: vec![(*speaker).to_owned()],
            turn: Some(Turn { thread: thread.to_owned(), order, speaker: (*speaker).to_owned() }),
            ..document(&format!("{thread}{order}"), text)
        }));
    }
    turns.reverse();
    let process = Process::new(model());
    process.put("main", turns, Embed::Now);
    process
}

#[test]
fn an_answer_is_found_through_the_question_before_it() {
    let ranking = chat().find("What is Ada's kitten called?", Mode::Hybrid);
    assert!(keys(&ranking)[..2].contains(&"pets2"), "{:?}", keys(&ranking));
    assert!(ranking.hits.iter().any(|hit| hit.passage.starts_with("Biscuit")));
}

#[test]
fn a_named_speaker_or_date_picks_among_like_turns() {
    let process = chat();
    for (question, key) in [
        ("Who did Ben go hiking with?", "spring1"),
        ("Where did Ada go hiking in March?", "spring0"),
        ("Where did Ada go hiking on 9 July 2024?", "summer0"),
    ] {
        assert_eq!(keys(&process.find(question, Mode::Hybrid))[0], key, "{question}");
    }
}

#[test]
fn neighbours_neither_displace_a_quoted_turn_nor_pass_a_filter() {
    let process = chat();
    assert_eq!(keys(&process.find("zugzwang", Mode::Hybrid))[0], "work1");
    assert_eq!(keys(&process.find("zugzwang", Mode::Keyword)), ["work1"]);
    let only_ada = Filter { all: vec![vec!["Ada".to_owned()]], ..Filter::default() };
    let ranking = process.search(&process.query("kitten", Mode::Hybrid, 20), "main", only_ada);
    assert_eq!(ranking.hits.len(), 5);
}
