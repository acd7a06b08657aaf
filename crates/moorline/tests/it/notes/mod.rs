//! Saving, finding, changing and erasing notes.

mod credentials;
mod erasure;
mod life_cycle;
mod life_cycle_model;
mod lint;
mod projects;
mod ranking;
mod saving;
mod search_misses;
