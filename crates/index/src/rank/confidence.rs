//! Whether the best hits are likely to answer the query at all.

use super::candidates::Field;

/// How far to trust a ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// Probably nothing stored answers the query.
    Low,
    /// The hits are on the subject.
    Medium,
    /// A hit matches closely.
    High,
}

impl Confidence {
    /// `low`, `medium` or `high`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

pub(super) fn judge(field: &Field<'_>) -> Confidence {
    let usual = field.spread.mean().min(0.1);
    let evidence = field.candidates.iter().take(3).map(|it| {
        let meaning =
            it.closest.as_ref().map_or(0.0, |closest| (closest.cosine - usual) / (1.0 - usual));
        meaning.max(it.coverage * 0.7)
    });
    match evidence.fold(0.0, f32::max) {
        0.55.. => Confidence::High,
        0.3.. => Confidence::Medium,
        _ => Confidence::Low,
    }
}
