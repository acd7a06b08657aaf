//! The dense lane: each chunk's vector, and the search for the nearest.
//!
//! The rest of the index needs only [`insert`], [`delete`], [`compare`] and [`Blocks::nearest`].

mod blocks;
mod nearest;
mod vectors;

pub(crate) use blocks::{Blocks, Sweep};
pub(crate) use nearest::Spread;
pub(crate) use vectors::{Closest, Vectors, compare, delete, insert, read};
