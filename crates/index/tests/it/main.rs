//! Tests of the index, on a real database and the real model.

mod fixture;
mod queue;
mod ranking;
mod storage;
