//! Tests of the index, on a real database and the real model.

mod confidence;
mod conversations;
mod fixture;
mod large;
mod queue;
mod ranking;
mod storage;
