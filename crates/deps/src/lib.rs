//! Holds the features of shared dependencies steady, so that building one crate rebuilds none of them.
