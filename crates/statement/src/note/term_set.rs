//! A set of a note's terms.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// Some of a note's terms, by their places.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TermSet(u128);

impl TermSet {
    /// The set of one term.
    pub fn of(at: usize) -> Self {
        Self(1 << at)
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many it has.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it has this one.
    pub fn has(self, at: usize) -> bool {
        self.0 >> at & 1 == 1
    }

    /// Their places.
    pub fn places(self) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.0), |it| Some(it & it.wrapping_sub(1)));
        rests.take_while(|it| *it != 0).map(|it| it.trailing_zeros() as usize)
    }
}

impl BitOr for TermSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for TermSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for TermSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for TermSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Self> for TermSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), BitOr::bitor)
    }
}
