//! Fuzzes [`moorline_fuzz::import`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| moorline_fuzz::import(input));
