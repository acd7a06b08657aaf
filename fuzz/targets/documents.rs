//! Fuzzes [`moorline_fuzz::documents`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| moorline_fuzz::documents(input));
