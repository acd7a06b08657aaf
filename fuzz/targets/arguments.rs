//! Fuzzes [`moorline_fuzz::arguments`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| moorline_fuzz::arguments(input));
