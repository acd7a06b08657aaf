//! Fuzzes [`moorline_fuzz::search`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| moorline_fuzz::search(input));
