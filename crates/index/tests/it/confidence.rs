use moorline_embed::DEFAULT_MODEL;
use moorline_index::{Confidence, Mode};

use crate::fixture::{Process, keys, loaded, model, no_model};

/// Model-labelled: a note, a question that it answers in other words, and one that nothing answers.
fn notes() -> Vec<Vec<&'static str>> {
    include_str!("notes.tsv").lines().map(|line| line.split('\t').collect()).collect()
}

#[test]
fn unanswered_questions_are_doubted_whatever_the_models_range_of_cosines() {
    for embedder in [model(), loaded(DEFAULT_MODEL)] {
        let (process, notes) = (Process::new(embedder), notes());
        process.add(&notes.iter().map(|row| (row[0], row[0])).collect::<Vec<_>>());
        let (mut found, mut believed, mut doubted) = (0, 0, 0);
        for row in &notes {
            let answer = process.find(row[1], Mode::Hybrid);
            found += usize::from(keys(&answer)[0] == row[0]);
            believed += usize::from(answer.confidence > Confidence::Low);
            doubted +=
                usize::from(process.find(row[2], Mode::Hybrid).confidence == Confidence::Low);
            assert_eq!(process.find(row[0], Mode::Hybrid).confidence, Confidence::High);
        }
        assert!(found >= 13 && believed >= 10 && doubted >= 14, "{found} {believed} {doubted}");
    }
}

#[test]
fn without_a_model_confidence_follows_the_words() {
    let process = Process::new(no_model());
    assert_eq!(process.find("anything", Mode::Hybrid).confidence, Confidence::Low);
    process.add(&notes().iter().map(|row| (row[0], row[0])).collect::<Vec<_>>());
    assert_eq!(
        process.find("when do login tokens expire?", Mode::Hybrid).confidence,
        Confidence::High
    );
    assert_eq!(
        process.find("who designed the login logo?", Mode::Hybrid).confidence,
        Confidence::Low
    );
}
