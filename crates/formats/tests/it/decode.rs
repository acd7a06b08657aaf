use moorline_formats::{NotText, decode};

const WESTERN: &str = "# Café\n\nDie Größe der Warteschlange für die nächste Woche – “später”.\n";
const JAPANESE: &str = "設定ファイルを更新する。\nキャッシュは毎日の深夜に削除されます。\n";
const RUSSIAN: &str = "Кэш очищается каждую ночь после резервного копирования.\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_unicode_form_gives_the_same_text() {
    for text in [WESTERN, JAPANESE, RUSSIAN, "x = 1\n"] {
        for line_end in ["\n", "\r\n", "\r", "\r\r\n"] {
            for mark in ["", "\u{FEFF}"] {
                let saved = format!("{mark}{}", text.replace('\n', line_end));
                for bytes in [
                    saved.as_bytes(),
                    &utf16(&saved, u16::to_le_bytes),
                    &utf16(&saved, u16::to_be_bytes),
                ] {
                    assert_eq!(decode(bytes).as_deref(), Ok(text), "{bytes:?}");
                }
            }
        }
        let wide: Vec<u8> =
            format!("\u{FEFF}{text}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        assert_eq!(decode(&wide).as_deref(), Ok(text));
    }
}

#[test]
fn legacy_encodings_are_recognised() {
    for (text, encoding) in [
        (WESTERN, encoding_rs::WINDOWS_1252),
        (JAPANESE, encoding_rs::SHIFT_JIS),
        (RUSSIAN, encoding_rs::WINDOWS_1251),
        ("缓存每天凌晨清理，配置文件需要更新。\n", encoding_rs::GBK),
        ("# -*- coding: koi8_r -*-\nx = 'я'\n", encoding_rs::KOI8_R),
        ("café\n", encoding_rs::WINDOWS_1252),
    ] {
        assert_eq!(decode(&encoding.encode(text).0).as_deref(), Ok(text));
    }
}

#[test]
fn a_stray_byte_spoils_nothing_else() {
    let bytes = ["Größe über ".as_bytes(), b"caf\xE9"].concat();
    assert_eq!(decode(&bytes).as_deref(), Ok("Größe über café"));
    assert_eq!(decode(b"one\0two three\n").as_deref(), Ok("one\u{FFFD}two three\n"));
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
