use moorline_formats::{Encoding, NotText, StreamDecoder, Undecodable, decode, decode_exactly};

const TEXT: &str = "# Café\n\nКэш очищается.\n設定🙂\n";

fn savings() -> Vec<Vec<u8>> {
    let saved = ["\n", "\r\n", "\r", "\r\r\n"].map(|line_end| TEXT.replace('\n', line_end));
    let forms = |saved: String| {
        let marked = format!("\u{FEFF}{saved}");
        let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        [saved.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes), marked.clone().into()]
    };
    saved.into_iter().flat_map(forms).collect()
}

#[test]
fn marks_and_line_ends_change_nothing() {
    for bytes in savings() {
        assert_eq!(decode(&bytes).as_deref(), Ok(TEXT), "{bytes:?}");
        assert_eq!(decode_exactly(&bytes, Encoding::default()).as_deref(), Ok(TEXT));
    }
}

#[test]
fn a_stream_may_be_cut_anywhere() {
    for bytes in savings() {
        let (mut decoder, mut out) = (StreamDecoder::new(Encoding::default()), Vec::new());
        for byte in bytes.chunks(1) {
            decoder.decode(byte, false, &mut out);
        }
        decoder.decode(&[], true, &mut out);
        assert_eq!((str::from_utf8(&out), decoder.first_invalid()), (Ok(TEXT), None));
    }
}

#[test]
fn invalid_bytes_are_replaced_and_spoil_nothing_else() {
    let bytes = ["Größe über ".as_bytes(), b"caf\xE9!"].concat();
    assert_eq!(decode(&bytes).as_deref(), Ok("Größe über caf\u{FFFD}!"));
    assert_eq!(decode(b"one\0two three\n").as_deref(), Ok("one\u{FFFD}two three\n"));
}

#[test]
fn an_exact_reading_names_the_first_invalid_line() {
    let invalid = Undecodable::Invalid { line: 3, encoding: "UTF-8" };
    assert_eq!(decode_exactly(b"a\r\nb\r\n\xCA\xFD\xF8\n\xFF", Encoding::default()), Err(invalid));
}

#[test]
fn a_named_encoding_is_used_unless_a_mark_says_otherwise() {
    let cyrillic: Encoding = "windows-1251".parse().unwrap();
    assert_eq!(decode_exactly(b"\xCA\xFD\xF8", cyrillic).as_deref(), Ok("Кэш"));
    assert_eq!(decode_exactly("\u{FEFF}Кэш".as_bytes(), cyrillic).as_deref(), Ok("Кэш"));
    assert!("klingon".parse::<Encoding>().is_err());
}

#[test]
fn binary_data_is_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = (0..4000).map(|_| random.u8(..)).collect();
    for bytes in
        [&noise[..], &[0; 64], b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", b"\0\x01\x02abc"]
    {
        assert_eq!(decode(bytes), Err(NotText));
    }
    assert_eq!(decode(b"").as_deref(), Ok(""));
}
