//! Restates two things about composite fonts that the text extractor would misread.

use pdf_extract::{Dictionary, Document as Pdf, Object, ObjectId, Stream};

/// A table of characters by which every code stands for itself.
const CODES_ARE_UNICODE: &[u8] = b"1 beginbfrange <0000> <FFFF> <0000> endbfrange";

pub(super) fn mend(pdf: &mut Pdf) {
    let widths: Vec<_> = pdf
        .objects
        .iter()
        .filter_map(|(id, object)| Some((*id, listed_widths(pdf, object)?)))
        .collect();
    for (id, widths) in widths {
        if let Ok(font) = pdf.get_dictionary_mut(id) {
            font.set("W", widths);
        }
    }
    let table: ObjectId =
        pdf.add_object(Stream::new(Dictionary::new(), CODES_ARE_UNICODE.to_vec()));
    for font in pdf.objects.values_mut().filter_map(|object| object.as_dict_mut().ok()) {
        // Such as `UniGB-UCS2-H` and `UniJIS-UTF16-V`, which CJK files use with fonts that they do not embed.
        if font.get(b"Encoding").and_then(Object::as_name).is_ok_and(is_two_byte_unicode) {
            font.set("Encoding", "Identity-H");
            font.set("ToUnicode", table);
        }
    }
}

fn is_two_byte_unicode(encoding: &[u8]) -> bool {
    encoding.starts_with(b"Uni")
        && encoding.split(|byte| *byte == b'-').any(|part| part == b"UCS2" || part == b"UTF16")
}

/// A composite font's widths, with each `first last width` spelt out as `first [width ...]`.
fn listed_widths(pdf: &Pdf, font: &Object) -> Option<Vec<Object>> {
    let font = font.as_dict().ok().filter(|font| font.has(b"CIDSystemInfo"))?;
    let entries = font.get_deref(b"W", pdf).ok()?.as_array().ok()?.iter();
    let mut entries = entries.filter_map(|entry| Some(pdf.dereference(entry).ok()?.1));
    let (mut listed, mut room) = (Vec::new(), usize::from(u16::MAX) + 1);
    while let (Some(first), Some(second)) = (entries.next(), entries.next()) {
        let widths = if let Object::Integer(last) = second {
            let count = usize::try_from(last.checked_sub(first.as_i64().ok()?)?)
                .map_or(0, |span| span + 1)
                .min(room);
            room -= count;
            Object::Array(vec![entries.next()?.clone(); count])
        } else {
            second.clone()
        };
        listed.extend([first.clone(), widths]);
    }
    Some(listed)
}
