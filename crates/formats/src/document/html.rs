//! The text that a browser would show, less the navigation that every page of a site repeats.
//!
//! It reads tokens and builds no tree, so neither deep nor broken nesting costs anything.

use html5gum::{StartTag, Token, Tokenizer};

use super::Document;
use super::outline::Outline;

const PARAGRAPHS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "details",
    "div",
    "dl",
    "fieldset",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "main",
    "ol",
    "p",
    "pre",
    "section",
    "table",
    "ul",
];
const LINES: &[&str] =
    &["br", "caption", "dd", "dt", "figcaption", "legend", "li", "option", "summary", "tr"];
/// Elements whose contents are not markup and are not shown.
const CODE: &[&str] = &["iframe", "noembed", "noscript", "script", "style", "title"];
/// What Sphinx, Texinfo, `DocBook` and others call their navigation and their links to a heading.
const NAVIGATION_CLASSES: &[&str] =
    &["copiable-anchor", "copiable-link", "headerlink", "nav-panel", "navfooter", "navheader"];

pub(super) fn read(text: &str) -> Document {
    let page = Page::read(text, true);
    // An element that is never closed must not hide the rest of the page.
    let page = if page.skipping.is_some() { Page::read(text, false) } else { page };
    page.outline.finish(page.title.as_deref())
}

#[derive(Default)]
struct Page {
    outline: Outline,
    title: Option<String>,
    /// The text since the last heading began or ended.
    text: String,
    /// The level of the heading that `text` is.
    heading: Option<usize>,
    /// What must come before the next word: a space, a cell's border or line breaks.
    gap: &'static str,
    preformatted: bool,
    /// The name of the element being left out, and how many of that name are open.
    skipping: Option<(String, usize)>,
}

impl Page {
    fn read(text: &str, skips_navigation: bool) -> Self {
        let mut page = Self::default();
        let mut tokens = Tokenizer::new(text);
        let mut code: Option<String> = None;
        while let Some(Ok(token)) = tokens.next() {
            match token {
                Token::StartTag(tag) => {
                    let name = String::from_utf8_lossy(&tag.name);
                    // XHTML closes `<script/>` on the spot.
                    if CODE.contains(&&*name) && !tag.self_closing {
                        if let Some(state) = html5gum::naive_next_state(&tag.name) {
                            tokens.set_state(state);
                        }
                        code = Some(name.into_owned());
                    } else if let Some((skipped, depth)) = &mut page.skipping {
                        *depth += usize::from(*skipped == name && !tag.self_closing);
                    } else if skips_navigation && is_navigation(&name, &tag) && !tag.self_closing {
                        page.skipping = Some((name.into_owned(), 1));
                    } else {
                        page.open(&name, &tag);
                    }
                }
                Token::EndTag(_) if code.is_some() => code = None,
                Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name)),
                Token::String(words) if page.skipping.is_none() => match code.as_deref() {
                    None => page.write(&String::from_utf8_lossy(&words)),
                    Some("title") if page.title.is_none() => {
                        page.title = Some(String::from_utf8_lossy(&words).into_owned());
                    }
                    Some(_) => {}
                },
                _ => {}
            }
        }
        page.flush();
        page
    }

    fn open(&mut self, name: &str, tag: &StartTag<()>) {
        if let Some(level) = heading_level(name) {
            self.flush();
            self.heading = Some(level);
        } else if name == "img" {
            self.write(&format!(" {} ", attribute(tag, "alt")));
        } else {
            // A heading that is never closed ends at the next paragraph.
            if self.heading.is_some() && name == "p" && !self.text.is_empty() {
                self.flush();
            }
            self.preformatted |= name == "pre";
            if name == "br" && self.preformatted {
                self.text.push('\n');
            } else {
                self.separate(name);
            }
        }
    }

    fn close(&mut self, name: &str) {
        if let Some((skipped, depth)) = &mut self.skipping {
            *depth -= usize::from(skipped == name);
            self.skipping.take_if(|(_, depth)| *depth == 0);
        } else if heading_level(name).is_some() {
            self.flush();
        } else {
            self.preformatted &= name != "pre";
            self.separate(name);
        }
    }

    fn separate(&mut self, element: &str) {
        self.gap = match (element, self.gap) {
            (_, "\n\n") => "\n\n",
            _ if PARAGRAPHS.contains(&element) => "\n\n",
            _ if LINES.contains(&element) => "\n",
            ("td" | "th", "" | " ") => " | ",
            (_, gap) => gap,
        };
    }

    fn write(&mut self, text: &str) {
        for c in text.chars() {
            if c.is_whitespace() && !self.preformatted {
                self.gap = if self.gap.is_empty() { " " } else { self.gap };
            } else if c.is_whitespace() || !(c.is_control() || matches!(c, '\u{ad}' | '\u{200b}')) {
                let gap = std::mem::take(&mut self.gap);
                if !self.text.is_empty() {
                    self.text.push_str(gap);
                }
                self.text.push(c);
            }
        }
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        match self.heading.take() {
            Some(level) => self.outline.heading(level, &text, &text),
            None => self.outline.write(&text),
        }
        if !text.is_empty() {
            self.outline.write("\n\n");
        }
    }
}

fn heading_level(name: &str) -> Option<usize> {
    match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
        _ => None,
    }
}

fn is_navigation(name: &str, tag: &StartTag<()>) -> bool {
    match name {
        "nav" | "svg" | "template" => true,
        "a" | "aside" | "div" | "form" | "ul" => {
            matches!(attribute(tag, "role"), "navigation" | "search")
                || attribute(tag, "class")
                    .split_whitespace()
                    .any(|class| NAVIGATION_CLASSES.contains(&class))
        }
        _ => false,
    }
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> &'a str {
    tag.attributes
        .get(name.as_bytes())
        .and_then(|value| str::from_utf8(value).ok())
        .unwrap_or_default()
}
