//! Fuzzes [`moorline_fuzz::nesting`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| moorline_fuzz::nesting(input));
