//! Fuzzes [`moorline_fuzz::partners`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| moorline_fuzz::partners(input));
