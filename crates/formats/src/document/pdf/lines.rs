//! Glyphs at their places on a page, to words, lines and paragraphs.

use pdf_extract::Transform;
use unicode_normalization::UnicodeNormalization;

// Distances from the end of the last glyph, as shares of the font's size.
const WORD_GAP: f64 = 0.13;
const BACKWARD_GAP: f64 = 1.5;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.7;

#[derive(Default)]
pub(super) struct Lines {
    text: String,
    /// Where the last glyph ended, and its size.
    last: Option<(f64, f64, f64)>,
    glyphs: usize,
    unmapped: usize,
}

impl Lines {
    /// Adds the glyph for `text`, whose `width` is a share of the font's `size`.
    pub(super) fn add_glyph(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        text: &str,
    ) {
        let (x, y, height) = (at.m31, at.m32, (size * at.m21.hypot(at.m22)).abs());
        if let Some((last_x, last_y, last_height)) = self.last {
            // Measured along the baseline, so that turned text reads like any other.
            let unit = at.m11.hypot(at.m12) * height.max(last_height) * size.signum();
            let (dx, dy) = (x - last_x, y - last_y);
            self.separate(
                (dx * at.m11 + dy * at.m12) / unit,
                (dy * at.m11 - dx * at.m12) / unit,
                text,
            );
        }
        // Slight spacing is a style of lettering, but some writers make the gaps between words so.
        let advance = width * size + if spacing < 0.2 * size { spacing } else { 0.0 };
        self.last = Some((x + advance * at.m11, y + advance * at.m12, height));
        self.glyphs += 1;
        self.unmapped += usize::from(!text.chars().any(is_mapped));
        text.chars().for_each(|c| self.push(c));
    }

    /// Whether more glyphs stood for no known character than bullets and symbols would explain.
    pub(super) fn is_unmapped(&self) -> bool {
        self.unmapped * 10 > self.glyphs
    }

    pub(super) fn finish(self) -> String {
        // The dots that lead from an entry to its page number would fill whole passages.
        let mut text = String::with_capacity(self.text.len());
        let mut rest = self.text.trim();
        while let Some(dots) = rest.find(". . . .") {
            text.extend([&rest[..dots], "… "]);
            rest = rest[dots..].trim_start_matches(['.', ' ']);
        }
        text.chars().chain(rest.chars()).nfc().collect()
    }

    fn separate(&mut self, along: f64, across: f64, next: &str) {
        if across.abs() <= LINE_GAP {
            if !(-BACKWARD_GAP..=WORD_GAP).contains(&along) && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
            return;
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        let mut ending = self.text.chars().rev();
        let (last, before) = (ending.next(), ending.next());
        let is_hyphenated = matches!(last, Some('-' | '\u{2010}' | '\u{ad}'))
            && before.is_some_and(char::is_lowercase);
        if across.abs() > PARAGRAPH_GAP {
            self.text.push_str("\n\n");
        } else if is_hyphenated && next.starts_with(char::is_lowercase) {
            self.text.pop();
        } else {
            self.text.push('\n');
        }
    }

    fn push(&mut self, c: char) {
        match c {
            '\u{fb00}'..='\u{fb06}' => self.text.extend(std::iter::once(c).nfkc()),
            _ if c.is_whitespace() && self.text.ends_with([' ', '\n']) => {}
            _ if c.is_whitespace() => self.text.push(' '),
            _ if is_mapped(c) => self.text.push(c),
            _ => {}
        }
    }
}

fn is_mapped(c: char) -> bool {
    c.is_whitespace()
        || !(c.is_control() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'..='\u{ffff}'))
}
