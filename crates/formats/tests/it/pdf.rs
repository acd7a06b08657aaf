use moorline_formats::document::{Document, Refusal, read_document};
use pdf_extract::encryption::{EncryptionState, EncryptionVersion, Permissions};
use pdf_extract::{Dictionary, Document as Pdf, Object, ObjectId, Stream, dictionary};

use crate::documents::summary;

/// A PDF being made. Its pages can use the fonts `F`, `Odd`, `Song` and `Cid`, the picture `Photo`, and the
/// form `Loop`, which shows a word and then itself.
pub(crate) struct Builder {
    pdf: Pdf,
    pages: Vec<ObjectId>,
    catalog: Dictionary,
}

impl Builder {
    pub(crate) fn new(pages: &[&str]) -> Self {
        Self::of_streams(
            pages.iter().map(|text| Stream::new(Dictionary::new(), text.as_bytes().to_vec())),
        )
    }

    /// One page that shows `stream` so many times.
    pub(crate) fn repeating(stream: Stream, times: usize) -> Self {
        let mut builder = Self::of_streams([stream]);
        let page = builder.pdf.get_dictionary_mut(builder.pages[0]).unwrap();
        page.set("Contents", vec![page.get(b"Contents").unwrap().clone(); times]);
        builder
    }

    fn of_streams(streams: impl IntoIterator<Item = Stream>) -> Self {
        let mut pdf = Pdf::with_version("1.5");
        let font =
            dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
        let mut odd = font.clone();
        let table = b"1 beginbfrange <01> <02> <D835DC00> endbfrange".to_vec();
        odd.set("ToUnicode", pdf.add_object(Stream::new(Dictionary::new(), table)));
        let photo =
            pdf.add_object(Stream::new(dictionary! { "Subtype" => "Image" }, b"(no) Tj".to_vec()));
        let form = b"BT /F 10 Tf 0 -90 Td (stamp) Tj ET /Loop Do".to_vec();
        let form = pdf.add_object(Stream::new(dictionary! { "Subtype" => "Form" }, form));
        let glyphs = dictionary! { "FontDescriptor" => Dictionary::new(), "CIDSystemInfo" => Dictionary::new(), "W" => vec![97.into(), 99.into(), 500.into()] };
        let glyphs = vec![pdf.add_object(glyphs).into()];
        let song = pdf.add_object(dictionary! { "Subtype" => "Type0", "BaseFont" => "Song", "Encoding" => "UniGB-UCS2-H", "DescendantFonts" => glyphs });
        let resources = dictionary! {
            "Font" => dictionary! { "F" => font, "Song" => song, "Odd" => odd, "Cid" => dictionary! { "Subtype" => "Type0" } },
            "XObject" => dictionary! { "Photo" => photo, "Loop" => form },
        };
        let tree = pdf.new_object_id();
        let add_page = |stream| {
            let contents = pdf.add_object(stream);
            pdf.add_object(
                dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => contents },
            )
        };
        let pages: Vec<ObjectId> = streams.into_iter().map(add_page).collect();
        let kids: Vec<Object> = pages.iter().map(|&page| page.into()).collect();
        pdf.set_object(tree, dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids, "Resources" => resources });
        Self { pdf, pages, catalog: dictionary! { "Type" => "Catalog", "Pages" => tree } }
    }

    fn finish(mut self) -> Pdf {
        let catalog = self.pdf.add_object(self.catalog);
        self.pdf.trailer.set("Root", catalog);
        self.pdf
    }

    pub(crate) fn bytes(self) -> Vec<u8> {
        save(self.finish())
    }

    fn read(self) -> Result<Document, Refusal> {
        read_document("a.pdf", &self.bytes())
    }
}

fn save(mut pdf: Pdf) -> Vec<u8> {
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

/// Two pages with two bookmarks, of which the inner one leads back to the outer.
pub(crate) fn manual() -> Vec<u8> {
    let mut builder = Builder::new(&[
        "BT /F 10 Tf 12 TL (Guide) Tj (A hyphen-) ' (ated word) ' ET",
        "BT /F 10 Tf 12 TL (More.) Tj (1.1 Set-up) ' T* [(Ker) 20 (ned) -300 (words)] TJ ET",
    ]);
    let (outer, place) =
        (builder.pdf.new_object_id(), |page: usize| vec![Object::from(builder.pages[page])]);
    let text = Object::string_literal;
    let inner = dictionary! { "Title" => text("Set-up"), "A" => dictionary! { "D" => text("two") }, "Next" => outer };
    let inner = builder.pdf.add_object(inner);
    builder.pdf.set_object(
        outer,
        dictionary! { "Title" => text("Guide"), "Dest" => place(0), "First" => inner },
    );
    builder.catalog.set("Outlines", dictionary! { "First" => outer });
    builder.catalog.set(
        "Names",
        dictionary! { "Dests" => dictionary! { "Names" => vec![text("two"), place(1).into()] } },
    );
    builder.bytes()
}

const HELLO: &str = "BT /F 10 Tf (hello) Tj ET";

#[test]
fn passages_have_their_page_and_their_bookmarks() {
    let document = read_document("a.pdf", &manual()).unwrap();
    assert_eq!(
        summary(&document),
        [
            "Guide: Guide\nA hyphenated word",
            "Guide: More.",
            "Guide > Set-up: 1.1 Set-up\nKerned words"
        ]
    );
    assert_eq!(
        document.passages.iter().map(|passage| passage.page.unwrap()).collect::<Vec<_>>(),
        [1, 2, 2]
    );
    assert!(document.warnings.is_empty());
}

#[test]
fn pages_keep_their_numbers_in_a_long_file() {
    let pages: Vec<String> = (1..=70)
        .map(|number| format!("Q q q 0 1 -1 0 0 0 cm BT /F 10 Tf (page {number}) Tj ET"))
        .collect();
    let document =
        Builder::new(&pages.iter().map(String::as_str).collect::<Vec<_>>()).read().unwrap();
    assert_eq!(document.passages.len(), 70);
    assert!(
        document
            .passages
            .iter()
            .all(|passage| passage.text == format!("page {}", passage.page.unwrap()))
    );
}

#[test]
fn odd_colours_fonts_and_forms_cost_no_text() {
    let document =
        Builder::new(&["/Nowhere cs /Photo Do BT /Odd 10 Tf (odd) Tj ET /Loop Do"]).read().unwrap();
    assert_eq!(
        (summary(&document), document.warnings),
        (vec![": odd\n\nstamp".to_owned()], vec![])
    );
}

#[test]
fn a_composite_font_gives_its_characters_and_widths() {
    let mut bytes =
        Builder::new(&["BT /Song 10 Tf <0061> Tj 5 0 Td <0063> Tj 8 0 Td <7F135B58> Tj ET"])
            .bytes();
    bytes.extend([0; 2000]);
    assert_eq!(summary(&read_document("a.pdf", &bytes).unwrap()), [": ac 缓存"]);
}

#[test]
fn a_page_that_cannot_be_read_costs_only_itself() {
    let pages = [
        HELLO,
        "BT /F 10 Tf (half) Tj 7 Tj ET",
        "/Photo Do",
        "",
        "BT /Cid 10 Tf <00010002> Tj ET",
        HELLO,
    ];
    let document = Builder::new(&pages).read().unwrap();
    assert_eq!(summary(&document), [": hello", ": half", ": hello"]);
    assert_eq!(document.passages[2].page, Some(6));
    assert_eq!(
        document.warnings,
        [
            "page 2: could not be read",
            "page 5: a font does not say which characters it shows",
            "page 3: pictures with no text"
        ]
    );
}

#[test]
fn scanned_and_damaged_files_are_refused() {
    assert_eq!(Builder::new(&["/Photo Do", "/Photo Do"]).read(), Err(Refusal::Scanned));
    for bytes in
        [&b""[..], b"<html>", b"%PDF-1.7\nrubbish", &manual()[..400], &Builder::new(&[]).bytes()]
    {
        assert!(matches!(read_document("a.pdf", bytes), Err(Refusal::Damaged(_))));
    }
}

#[test]
fn an_encrypted_file_is_read_only_if_it_opens_without_a_password() {
    let read = |user_password| {
        let mut pdf = Builder::new(&[HELLO]).finish();
        pdf.trailer.set("ID", vec![Object::string_literal("id"); 2]);
        let version = EncryptionVersion::V2 {
            document: &pdf,
            owner_password: "owner",
            user_password,
            key_length: 128,
            permissions: Permissions::all(),
        };
        let state = EncryptionState::try_from(version).unwrap();
        pdf.encrypt(&state).unwrap();
        read_document("a.pdf", &save(pdf))
    };
    assert_eq!(read("secret"), Err(Refusal::Encrypted));
    assert_eq!(summary(&read("").unwrap()), [": hello"]);
}
