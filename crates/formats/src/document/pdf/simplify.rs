//! Rewrites a page into the part of the format that the text extractor handles well. Left alone it
//! panics at many colours, reads pictures as instructions, recurses for ever into a form that holds
//! itself, and drops the text of the `'` and `"` operators.

use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document as Pdf, Object, ObjectId};

use super::survive;

const TEXT_OPERATORS: &[&str] =
    &["BT", "ET", "cm", "Tj", "TJ", "Tc", "Tw", "Tz", "TL", "Tf", "Ts", "Tm", "Td", "TD", "T*"];
const MAX_FORM_DEPTH: usize = 12;

/// One page's instructions that concern text, with those of the forms that it shows written out.
#[derive(Default)]
pub(super) struct Page {
    pub operations: Vec<Operation>,
    /// By names that are unique in the whole file.
    pub fonts: Dictionary,
    /// Whether it shows images, or shapes, which may be letters turned into outlines.
    pub has_pictures: bool,
    /// Whether some of its instructions could not be parsed.
    pub is_broken: bool,
}

impl Page {
    pub(super) fn read(pdf: &Pdf, id: ObjectId) -> Self {
        let mut page = Self::default();
        let added = survive(|| {
            page.add(
                pdf,
                &[id],
                &pdf.get_page_content(id).ok()?,
                resources(pdf, id).unwrap_or(&Dictionary::new()),
            )
        });
        page.is_broken |= added.is_none();
        page
    }

    /// `owners` are the page and the forms that lead to `contents`.
    fn add(
        &mut self,
        pdf: &Pdf,
        owners: &[ObjectId],
        contents: &[u8],
        resources: &Dictionary,
    ) -> Option<()> {
        let resource = |kind: &[u8], name: &[u8]| {
            resources.get_deref(kind, pdf).ok()?.as_dict().ok()?.get(name).ok()
        };
        let operations = Content::decode(contents).ok()?.operations;
        self.is_broken |= operations.is_empty() && !contents.trim_ascii().is_empty();
        // Saved states are kept in balance, so that nothing leaks into the next page or out of a form.
        let mut saved = 0;
        for operation in operations {
            match (operation.operator.as_str(), &operation.operands[..]) {
                ("q", _) => {
                    saved += 1;
                    self.push("q", []);
                }
                ("Q", _) if saved > 0 => {
                    saved -= 1;
                    self.push("Q", []);
                }
                ("'", [text]) => self.show_on_next_line(text),
                ("\"", [word_spacing, spacing, text]) => {
                    self.push("Tw", [word_spacing.clone()]);
                    self.push("Tc", [spacing.clone()]);
                    self.show_on_next_line(text);
                }
                ("Tf", [Object::Name(name), size]) => {
                    let Some(font) = resource(b"Font", name) else { continue };
                    let name = match font {
                        Object::Reference(id) => format!("F{}", id.0).into_bytes(),
                        _ => [format!("F{}-", owners.last()?.0).as_bytes(), name].concat(),
                    };
                    self.fonts.set(name.clone(), font.clone());
                    self.push("Tf", [Object::Name(name), size.clone()]);
                }
                ("Do", [Object::Name(name)]) => {
                    if let Some(Object::Reference(id)) = resource(b"XObject", name) {
                        self.add_object(pdf, owners, *id, resources);
                    }
                }
                ("BI" | "f" | "f*", _) => self.has_pictures = true,
                (operator, _) if TEXT_OPERATORS.contains(&operator) => {
                    self.operations.push(operation);
                }
                _ => {}
            }
        }
        for _ in 0..saved {
            self.push("Q", []);
        }
        Some(())
    }

    fn add_object(&mut self, pdf: &Pdf, owners: &[ObjectId], id: ObjectId, inherited: &Dictionary) {
        let Ok(stream) = pdf.get_object(id).and_then(Object::as_stream) else { return };
        let entry = |key: &[u8]| stream.dict.get_deref(key, pdf);
        if entry(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind != b"Form") {
            self.has_pictures = true;
        } else if owners.len() <= MAX_FORM_DEPTH && !owners.contains(&id) {
            self.push("q", []);
            if let Ok(matrix) = entry(b"Matrix").and_then(Object::as_array) {
                self.push("cm", matrix.clone());
            }
            let contents = stream.get_plain_content().unwrap_or_default();
            let resources = entry(b"Resources").and_then(Object::as_dict).unwrap_or(inherited);
            let added = self.add(pdf, &[owners, &[id]].concat(), &contents, resources);
            self.is_broken |= added.is_none();
            self.push("Q", []);
        }
    }

    fn show_on_next_line(&mut self, text: &Object) {
        self.push("T*", []);
        self.push("Tj", [text.clone()]);
    }

    fn push(&mut self, operator: &str, operands: impl Into<Vec<Object>>) {
        self.operations.push(Operation::new(operator, operands.into()));
    }
}

/// A page's resources, which it may inherit.
fn resources(pdf: &Pdf, page: ObjectId) -> Option<&Dictionary> {
    let parent = |node: &&Dictionary| {
        pdf.get_dictionary(node.get(b"Parent").ok()?.as_reference().ok()?).ok()
    };
    let mut ancestors = std::iter::successors(pdf.get_dictionary(page).ok(), parent).take(64);
    ancestors.find_map(|node| node.get_deref(b"Resources", pdf).ok()?.as_dict().ok())
}
