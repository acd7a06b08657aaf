//! Runs simplified pages through the text extractor. It parses every font anew for each page, which
//! takes most of its time, so many pages are joined into one, with a mark after each.

use pdf_extract::content::{Content, Operation};
use pdf_extract::{
    ColorSpace, Dictionary, Document as Pdf, MediaBox, Object, ObjectId, OutputDev, OutputError,
    Path, Stream, Transform, dictionary, output_doc_page,
};

use super::lines::Lines;
use super::simplify::Page;
use super::survive;

/// Filling a path marks the end of a page: simplified pages have no paths of their own.
const END_OF_PAGE: &str = "f";

pub(super) struct Extractor {
    pub pdf: Pdf,
    page: ObjectId,
    contents: ObjectId,
}

impl Extractor {
    /// Gives `pdf` a new tree of one page. Its own pages can still be reached by their ids.
    pub(super) fn new(mut pdf: Pdf) -> Self {
        let (page, contents) = (pdf.new_object_id(), pdf.new_object_id());
        let tree = pdf.add_object(
            dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 },
        );
        let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
        pdf.trailer.set("Root", catalog);
        Self { pdf, page, contents }
    }

    /// Each page's text, as much as there is, and whether that is all of it.
    pub(super) fn read(&mut self, pages: &mut [Page]) -> Vec<(Lines, bool)> {
        let mut read = Vec::new();
        let mut mended = None;
        while read.len() < pages.len() {
            let output = self.run(&pages[read.len()..]);
            read.extend(output.finished.into_iter().map(|lines| (lines, true)));
            let Some(failed) = pages.get_mut(read.len()) else { break };
            if mended.replace(read.len()) == Some(read.len()) {
                read.push((output.current, false));
            } else {
                for (_, font) in &mut failed.fonts {
                    *font = self.usable(font);
                }
            }
        }
        read
    }

    /// `font` if the extractor can load it; or else without its table of characters, so that the
    /// glyphs' names are used; or else a font that shows nothing.
    fn usable(&mut self, font: &Object) -> Object {
        let mut plain = self
            .pdf
            .dereference(font)
            .and_then(|(_, font)| font.as_dict().cloned())
            .unwrap_or_default();
        plain.remove(b"ToUnicode");
        let loads = |font: &Object| {
            let operations = vec![Operation::new("Tf", vec!["F".into(), 1.into()])];
            let page =
                Page { operations, fonts: dictionary! { "F" => font.clone() }, ..Page::default() };
            !self.run(&[page]).finished.is_empty()
        };
        [font.clone(), plain.into()].into_iter().find(loads).unwrap_or_else(|| {
            let glyphs = dictionary! { "FontDescriptor" => Dictionary::new() };
            let blank = dictionary! { "Subtype" => "Type0", "BaseFont" => "Blank", "Encoding" => "Identity-H", "DescendantFonts" => vec![glyphs.into()] };
            blank.into()
        })
    }

    fn run(&mut self, pages: &[Page]) -> Output {
        let (mut fonts, mut contents, mut output) =
            (Dictionary::new(), Vec::new(), Output::default());
        // In reverse, so that the first page's fonts, which may have been mended, prevail.
        for (name, font) in pages.iter().rev().flat_map(|page| page.fonts.iter()) {
            fonts.set(name.clone(), font.clone());
        }
        for page in pages {
            let operations =
                Content { operations: &page.operations[..] }.encode().unwrap_or_default();
            contents.extend(
                [b"q\n", &operations[..], b"\nQ\n", END_OF_PAGE.as_bytes(), b"\n"].concat(),
            );
        }
        self.pdf.set_object(self.contents, Stream::new(Dictionary::new(), contents));
        let page = dictionary! {
            "Type" => "Page",
            "MediaBox" => vec![Object::Integer(0); 4],
            "Resources" => dictionary! { "Font" => fonts },
            "Contents" => self.contents,
        };
        self.pdf.set_object(self.page, page);
        survive(|| output_doc_page(&self.pdf, &mut output, 1).ok());
        output
    }
}

#[derive(Default)]
struct Output {
    finished: Vec<Lines>,
    current: Lines,
}

impl OutputDev for Output {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        self.current.add_glyph(at, width, spacing, size, text);
        Ok(())
    }

    fn fill(
        &mut self,
        _: &Transform,
        _: &ColorSpace,
        _: &[f64],
        _: &Path,
    ) -> Result<(), OutputError> {
        self.finished.push(std::mem::take(&mut self.current));
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
