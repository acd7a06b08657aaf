//! Fuzzes [`moorline_fuzz::anchors`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| moorline_fuzz::anchors(input));
