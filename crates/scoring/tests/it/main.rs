//! Tests of the search crate.

mod analysis;
mod dates;
mod passages;
mod vectors;

/// Text made of the characters that break tokenisers.
fn odd_text(rng: &mut fastrand::Rng) -> String {
    let alphabet: Vec<char> =
        "aAbZ019  _-./:\\#+@\"*\n\r\u{301}\u{306}\u{ad}\u{feff}éßİıﬁ½ийЯόςالوةـ缓存カｶﾞ・한\u{1161}กั😀。कि".chars().collect();
    (0..rng.usize(..60)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
}
