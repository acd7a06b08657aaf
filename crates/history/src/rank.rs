//! Which changes tell the most.

use moorline_scoring::analysis::{self, Kind, QueryTerms};
use rustc_hash::FxHashSet;

use crate::{Change, Deed, Trace};

/// What a full match with the question adds. A revert with its reason has 4.
const QUESTION: f32 = 10.0;
/// A term in the changed code counts for this much of one in the message.
const IN_CODE: f32 = 0.6;
/// Each newer change takes this much from an older one.
const AGE: f32 = 0.06;

/// The words of a question.
pub struct Question(QueryTerms);

impl Question {
    /// An empty one matches nothing.
    pub fn new(text: &str) -> Self {
        Self(QueryTerms::new(text))
    }

    /// What a text gains by matching, on the scale of [`Trace::weights`].
    pub fn bonus(&self, text: &str) -> f32 {
        let held = self.held(&terms_of([text]), &[]);
        QUESTION * held.iter().sum::<f32>() / held.len().max(1) as f32
    }

    /// How well each of its words is matched, from 0 to 1.
    fn held(&self, said: &FxHashSet<u64>, code: &[u64]) -> Vec<f32> {
        let words = self.0.as_slice().iter().filter(|it| it.kind != Kind::Prefix);
        let worth = |forms: &[analysis::Term]| {
            if forms.iter().any(|it| said.contains(&it.0)) {
                1.0
            } else if forms.iter().any(|it| code.contains(&it.0)) {
                IN_CODE
            } else {
                0.0
            }
        };
        words.map(|it| it.weight * worth(&it.forms)).collect()
    }
}

impl Trace {
    /// How telling each change is: from about 0.3 for a chore to 4 for a revert with its reason,
    /// and more for one that matches the question.
    pub fn weights(&self, question: &Question) -> Vec<f32> {
        let held = |change: &Change| {
            let commits = change.undid.iter().map(|it| &it.commit).chain([&change.commit]);
            let texts = commits.flat_map(|it| [&*it.message.subject, &*it.message.body]);
            question.held(&terms_of(texts), &change.terms)
        };
        let is_asked = !question.0.as_slice().is_empty();
        let held: Vec<Vec<f32>> =
            self.changes.iter().map(|it| if is_asked { held(it) } else { Vec::new() }).collect();
        // A word that every change has, such as the symbol's name, tells none from another.
        let rarity = |word: usize| {
            let holders = held.iter().filter(|it| it[word] > 0.0).count();
            if holders == 0 { 0.3 } else { 1.0 / (holders as f32).sqrt() }
        };
        let rarities: Vec<f32> = (0..held.first().map_or(0, Vec::len)).map(rarity).collect();
        let whole = rarities.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let weigh = |(age, (change, held)): (usize, (&Change, &Vec<f32>))| {
            let matched: f32 = held.iter().zip(&rarities).map(|(held, rarity)| held * rarity).sum();
            worth(change) / (1.0 + AGE * age as f32) + QUESTION * matched / whole
        };
        self.changes.iter().zip(&held).enumerate().map(weigh).collect()
    }
}

fn worth(change: &Change) -> f32 {
    let message = &change.commit.message;
    let kind = match change.deed {
        Deed::Reverted => 2.6,
        Deed::Added => 1.6,
        _ if message.is_chore() => 0.3,
        _ if message.is_fix() => 1.6,
        Deed::Renamed => 0.6,
        _ => 1.0,
    };
    let reason = if message.has_reason() && !message.is_chore() { 1.4 } else { 0.0 };
    (kind + reason) * change.still_there.weight()
}

fn terms_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> FxHashSet<u64> {
    let mut terms = FxHashSet::default();
    for text in texts {
        analysis::terms(text, |term, _| _ = terms.insert(term.0));
    }
    terms
}
