//! A working tree: which checkout it is, which files it holds, and its Markdown index.

mod checkout;

pub use checkout::{Checkout, canonical, normalise_origin};
