use std::io::{Cursor, Write};

use moorline_formats::document::{Document, Format, Refusal, read_document};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Each passage as "outer > inner: text".
pub(crate) fn summary(document: &Document) -> Vec<String> {
    document
        .passages
        .iter()
        .map(|passage| format!("{}: {}", passage.heading_path.join(" > "), passage.text))
        .collect()
}

fn read(name: &str, text: &str) -> Document {
    read_document(name, text.as_bytes()).unwrap()
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

const RST: &str = "=====\nGuide\n=====\n\n.. _setup:\n\nSet-up\n======\n\nCafé.\n\n----\n\nAfter the rule::\n\n  Code\n  ----\n\nUse ``run``\n-----------\nGo.\n\nEnd\n===\n\nBye.\n";

const HTML: &str = r##"<!doctype html><title>The &amp; title</title><style>p{}</style>
<script>if (a<b) document.write("<h1>no</h1>")</script><script src="x"/>
<nav><nav>Home</nav>About</nav><div role="navigation"><div>Next</div>Up</div>
<h1>Guide<a class="headerlink" href="#g">¶</a></h1><h2>Set-<em>up</em></h2>
<p>Caf&eacute;   and
tea.<p>Second<br>line <img alt="a chart"><pre>  indented
    code</pre><table><tr><th>Port<td>7100<tr><td>Host<td>db</table>
<h2>End</h2><ul><li>one<li>twö</ul>"##;

#[test]
fn a_name_tells_the_format() {
    assert_eq!(Format::of_name("a.b/Manual.PDF"), Some(Format::Pdf));
    assert_eq!(Format::of_name("docs.d\\README"), Some(Format::Text));
    assert_eq!(Format::of_name("index.rst.txt"), Some(Format::RestructuredText));
    assert_eq!(read_document("photo.png", b""), Err(Refusal::UnknownFormat));
    assert_eq!(read_document("photo.txt", &[1, 2, 3, 4, 5]), Err(Refusal::NotText));
}

#[test]
fn restructured_text_is_cut_at_its_headings() {
    let document = read("a.rst", RST);
    let places: Vec<_> = document
        .passages
        .iter()
        .map(|passage| (passage.heading_path.join(" > "), passage.lines.unwrap()))
        .collect();
    let expected = [
        ("Guide", (1, 5)),
        ("Guide > Set-up", (7, 17)),
        ("Guide > Set-up > Use run", (19, 21)),
        ("Guide > End", (23, 26)),
    ];
    assert_eq!(places, expected.map(|(path, lines)| (path.to_owned(), lines)));
}

#[test]
fn html_gives_what_a_reader_sees() {
    let document = read("a.html", HTML);
    assert_eq!(document.title.as_deref(), Some("The & title"));
    assert_eq!(
        summary(&document),
        [
            "Guide > Set-up: Set-up\n\nCafé and tea.\n\nSecond\nline a chart\n\n  indented\n    code\n\nPort | 7100\nHost | db",
            "Guide > End: End\n\none\ntwö"
        ]
    );
}

#[test]
fn broken_html_hides_nothing() {
    assert_eq!(summary(&read("a.html", "<nav>Menu<h1>Top<p>Body")), [": Menu", "Top: Top\n\nBody"]);
    assert_eq!(summary(&read("a.html", &format!("{}deep", "<div><b>".repeat(20_000)))), [": deep"]);
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    for (name, text) in
        [("a.rst", RST), ("a.html", HTML), ("a.txt", RST), ("a.md", "# Café\n\ntext\n")]
    {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.into_bytes(), utf16] {
            assert_eq!(read_document(name, &bytes).unwrap(), read(name, text), "{name}");
        }
    }
}

#[test]
fn invalid_bytes_are_replaced_with_a_warning() {
    let document = read_document("a.txt", b"one\ncaf\xE9 two\n").unwrap();
    assert_eq!(document.passages[0].text, "one\ncaf\u{FFFD} two");
    assert!(document.warnings[0].starts_with("line 2 is not valid UTF-8"));
}

fn word_document() -> Vec<u8> {
    let paragraph = |style: &str, text: &str| {
        format!(
            r#"<w:p><w:pPr><w:pStyle w:val="{style}"/><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"#
        )
    };
    let cell = |text: &str| format!("<w:tc>{}</w:tc>", paragraph("Loop", text));
    let body = [
        &paragraph("berschrift1", "Guide"),
        &paragraph("Mine", "Set-up"),
        "<w:p><w:r><w:t>R&amp;D</w:t><w:tab/><w:t>caf&#233;</w:t></w:r><w:del><w:r><w:t>old</w:t></w:r></w:del>",
        "<w:r><w:instrText>PAGE</w:instrText></w:r><mc:Fallback><w:t>copy</w:t></mc:Fallback></w:p>",
        &format!("<w:tbl><w:tr>{}{}</w:tr></w:tbl>", cell("Port"), cell("7100")),
    ];
    let styles = r#"<w:styles><w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
        <w:style w:styleId="Base"><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>
        <w:style w:styleId="Mine"><w:basedOn w:val="Base"/></w:style>
        <w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style></w:styles>"#;
    archive(&[
        (
            "_rels/.rels",
            r#"<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/></Relationships>"#,
        ),
        (
            "word/document2.xml",
            &format!("<w:document><w:body>{}</w:body></w:document>", body.concat()),
        ),
        ("word/styles.xml", styles),
        ("word/footnotes.xml", &format!("<w:footnotes>{}</w:footnotes>", paragraph("", "A note."))),
        (
            "docProps/core.xml",
            "<cp:coreProperties><dc:title>Handbook</dc:title></cp:coreProperties>",
        ),
    ])
}

#[test]
fn a_word_document_has_headings_tables_and_notes() {
    let document = read_document("a.docx", &word_document()).unwrap();
    assert_eq!(document.title.as_deref(), Some("Handbook"));
    assert_eq!(
        summary(&document),
        ["Guide > Set-up: Set-up\n\nR&D\tcafé\n\nPort | 7100", "Footnotes: A note."]
    );
}

#[test]
fn a_word_document_without_properties_takes_its_title_from_its_text() {
    let body =
        r#"<p><pStyle val="Title"/><t>Plan</t></p><p><pStyle val="Heading1"/><t>Aims</t></p>"#;
    let document = read_document("a.docx", &archive(&[("word/document.xml", body)])).unwrap();
    assert_eq!(document.title.as_deref(), Some("Plan"));
    assert_eq!(summary(&document), [": Plan", "Aims: Aims"]);
}

#[test]
fn a_bad_word_document_is_refused_with_its_reason() {
    let reason = |bytes: &[u8]| read_document("a.docx", bytes).unwrap_err().to_string();
    assert!(reason(&word_document()[..300]).starts_with("damaged"));
    assert_eq!(reason(&archive(&[("other", "")])), "damaged: it has no word/document.xml");
    assert_eq!(
        reason(&archive(&[("word/document.xml", "<w:p><w:t>cut")])),
        "damaged: its XML breaks off"
    );

    let mut container = vec![0xD0, 0xCF, 0x11, 0xE0];
    assert!(reason(&container).contains("older .doc format"));
    container.extend("EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes));
    assert!(reason(&container).starts_with("encrypted"));

    let mut huge = archive(&[("word/document.xml", "<w:p/>")]);
    let directory = huge.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    huge[directory + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_eq!(reason(&huge), "it unpacks to more than the limit of 128 MB");
}

#[test]
fn mangled_files_cause_no_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    let samples = [
        ("a.rst", RST.into()),
        ("a.html", HTML.into()),
        ("a.docx", word_document()),
        ("a.pdf", crate::pdf::manual()),
    ];
    for (name, sample) in samples {
        for _ in 0..150 {
            let mut bytes: Vec<u8> = sample.clone();
            for _ in 0..random.usize(1..6) {
                let (from, to) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
                bytes[to] = bytes[from];
            }
            for passage in read_document(name, &bytes).unwrap_or_default().passages {
                assert!(!passage.text.trim().is_empty());
            }
        }
    }
}
