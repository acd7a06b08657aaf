//! Fuzzes [`moorline_fuzz::code`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| moorline_fuzz::code(input));
