//! Bytes to text, and documents to passages. PDF is left out: a library reads it, in a process
//! that is allowed to crash.

use std::io::{Cursor, Write};

use moorline_formats::document::read_document;
use moorline_formats::{SECTION_CHARS, decode};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::files;

/// Reads each file by its name, and all of them as the parts of a DOCX if one is `word/document.xml`.
pub fn documents(input: &[u8]) {
    let files = files::split(input);
    for (name, bytes) in files.iter().filter(|(name, _)| !name.to_lowercase().contains(".pdf")) {
        check(name, bytes);
    }
    if files.contains_key("word/document.xml") {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (name, bytes) in files {
            archive.start_file(name, stored).unwrap();
            archive.write_all(&bytes).unwrap();
        }
        check("a.docx", archive.finish().unwrap().get_ref());
    }
}

/// Passages are short, can be stored, and stand on the lines that they name.
fn check(name: &str, bytes: &[u8]) {
    let Ok(document) = read_document(name, bytes) else { return };
    assert!(document.title.is_none_or(|title| !title.contains('\0')), "U+0000 in the title");
    let text = decode(bytes).unwrap_or_default();
    let lines: Vec<_> = text.split('\n').collect();
    for passage in document.passages {
        assert!((1..=SECTION_CHARS).contains(&passage.text.chars().count()), "{passage:?}");
        let mut texts = passage.heading_path.iter().chain([&passage.text]);
        assert!(!texts.any(|text| text.contains('\0')), "U+0000 in {passage:?}");
        if let Some((first, last)) = passage.lines {
            let source = lines[first as usize - 1..last as usize].join("\n");
            assert!(source.contains(&passage.text), "elsewhere: {passage:?}");
        }
    }
}
