//! When a symbol that has appeared is taken for one that has gone. Verdicts and diffs both ask here.

/// With fewer words than this, code is too slight to be known by its body alone.
pub(crate) const SUBSTANTIAL: usize = 3;

/// How a piece of today's code compares with an earlier one.
#[derive(Clone, Copy)]
pub(crate) struct Resemblance {
    /// Whether the bodies are equal but for their names.
    pub(crate) is_same: bool,
    /// 2 for the same qualified name, 1 for the same last part.
    pub(crate) naming: u8,
    /// Whether they are in the same file.
    pub(crate) is_home: bool,
    /// The share of words that they have in common.
    pub(crate) likeness: f32,
}

impl Resemblance {
    pub(crate) fn naming(old: &str, new: &str) -> u8 {
        u8::from(old == new) + u8::from(own_name(old) == own_name(new))
    }

    /// Whether that is enough, for a symbol of this name and of so many distinct words.
    pub(crate) fn suffices(self, qualname: &str, distinct_words: usize) -> bool {
        let Self { is_same, likeness, .. } = self;
        let is_substantial = distinct_words >= SUBSTANTIAL;
        // Another package at the same version is no renamed package.
        let is_package = qualname.rsplit('.').skip(1).any(|it| it.ends_with("ependencies"));
        match (self.naming, self.is_home) {
            (2, true) => true,
            (2, false) => is_same || likeness >= 0.4,
            (1, true) => is_same || likeness >= 0.5,
            (0, _) if is_package => false,
            (1, false) | (_, true) => is_same || (is_substantial && likeness >= 0.6),
            (_, false) => is_substantial && (is_same || likeness >= 0.75),
        }
    }

    /// The greatest is the likeliest.
    pub(crate) fn rank(self) -> impl Ord {
        let is_in_place = self.is_home && self.naming == 2;
        (self.is_same, is_in_place, self.naming, (self.likeness * 100.0) as u32, self.is_home)
    }
}

/// The last part of a dotted name.
pub(crate) fn own_name(qualname: &str) -> &str {
    qualname.rsplit('.').next().unwrap_or(qualname)
}
