//! Markdown to sections and links.

mod front_matter;
mod plain;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use crate::section::{Lines, Section};
pub use front_matter::{FrontMatter, Warning};
pub use plain::{PlainLine, plain_lines};

/// File name endings that mean Markdown.
const EXTENSIONS: [&str; 6] = ["md", "markdown", "mdx", "mdown", "mkd", "mdc"];

/// Headings are repeated in every section below them, so a runaway one is cut.
const HEADING_CHARS: usize = 200;

/// Whether a file's name or path ends as Markdown files do, in any case.
pub fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| {
        EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(ending))
    })
}

/// What a Markdown file holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    /// The front matter's `title`, or else the first heading.
    pub title: Option<String>,
    /// The YAML or TOML block at the top. Its text is also the first section.
    pub front_matter: Option<FrontMatter>,
    /// The offset at which the text below the front matter starts.
    pub body_start: usize,
    /// All of the text in order, less the headings that only introduce a deeper one.
    pub sections: Vec<Section>,
    /// Links and images, outside code.
    pub links: Vec<Link>,
    /// What was odd. The text is in `sections` all the same.
    pub warnings: Vec<Warning>,
}

impl Document {
    /// Whether it is a note that Moorline exported, which says nothing of the project it lies in.
    pub fn is_note_page(&self) -> bool {
        let keys = ["id", "kind", "tier", "status", "scope", "provenance"];
        self.front_matter.as_ref().is_some_and(|it| keys.iter().all(|key| it.get(key).is_some()))
    }
}

/// A reference from a document to something else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// The destination as written, with any `#fragment`.
    pub target: String,
    /// How it was written.
    pub kind: LinkKind,
    /// The line on which it starts.
    pub line: u32,
}

/// How a link was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkKind {
    /// `[text](target)`, a reference or `<url>`.
    Plain,
    /// `[[page]]`, which names a page and not a path.
    Wiki,
    /// `![text](target)`.
    Image,
}

struct Heading {
    start: usize,
    end: usize,
    level: HeadingLevel,
    text: String,
}

#[derive(Default)]
struct Outline {
    headings: Vec<Heading>,
    block_starts: Vec<usize>,
    links: Vec<Link>,
}

/// Splits text from [`decode`](crate::decode) by heading, and long sections at paragraphs.
pub fn parse(text: &str) -> Document {
    let lines = Lines::new(text);
    let top = front_matter::read(text);
    let Outline { headings, block_starts, links } = outline(text, top.body_start, &lines);

    let first_heading = headings.first().map_or(text.len(), |heading| heading.start);
    let mut sections = lines.sections(0..top.body_start, &[], &[]);
    sections.extend(lines.sections(top.body_start..first_heading, &block_starts, &[]));
    let mut above: Vec<&Heading> = Vec::new();
    for (position, heading) in headings.iter().enumerate() {
        above.retain(|outer| outer.level < heading.level);
        above.push(heading);
        let next = headings.get(position + 1);
        let end = next.map_or(text.len(), |next| next.start);
        let is_bare = text[heading.end.min(end)..end].trim().is_empty();
        let is_repeated_below = next.is_some_and(|next| next.level > heading.level)
            && heading.end - heading.start < HEADING_CHARS;
        if !(is_bare && is_repeated_below) {
            let path: Vec<String> = above
                .iter()
                .map(|outer| outer.text.clone())
                .filter(|text| !text.is_empty())
                .collect();
            sections.extend(lines.sections(heading.start..end, &block_starts, &path));
        }
    }

    let declared = top.front_matter.as_ref().and_then(|front| front.get("title"));
    // An escape can spell U+0000, which PostgreSQL refuses to store.
    let declared = declared.map(|title| tidy_heading(&title.replace('\0', "\u{FFFD}")));
    let mut titles = declared.into_iter().chain(headings.into_iter().map(|heading| heading.text));
    Document {
        title: titles.find(|title| !title.is_empty()),
        body_start: if top.front_matter.is_some() { top.body_start } else { 0 },
        front_matter: top.front_matter,
        sections,
        links,
        warnings: top.warning.into_iter().collect(),
    }
}

fn outline(text: &str, body_start: usize, lines: &Lines) -> Outline {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_WIKILINKS;
    let mut outline = Outline::default();
    let mut depth = 0_usize;
    let mut open: Option<Heading> = None;
    for (event, range) in Parser::new_ext(&text[body_start..], options).into_offset_iter() {
        let (start, end) = (body_start + range.start, body_start + range.end);
        match event {
            Event::Start(tag) => {
                if depth == 0 {
                    let start = lines.start(start).max(body_start);
                    outline.block_starts.push(start);
                    if let Tag::Heading { level, .. } = tag {
                        open = Some(Heading { start, end, level, text: String::new() });
                    }
                }
                outline.links.extend(link(&tag, lines.number(start)));
                depth += 1;
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                if let TagEnd::Heading(_) = tag
                    && let Some(heading) = open.take()
                {
                    outline.headings.push(Heading { text: tidy_heading(&heading.text), ..heading });
                }
            }
            Event::Text(words) | Event::Code(words) => {
                if let Some(heading) = &mut open {
                    heading.text.push_str(&words);
                }
            }
            Event::SoftBreak | Event::HardBreak => {
                if let Some(heading) = &mut open {
                    heading.text.push(' ');
                }
            }
            _ => {}
        }
    }
    outline
}

fn link(tag: &Tag, line: u32) -> Option<Link> {
    let (kind, target) = match tag {
        Tag::Link { link_type: LinkType::Email, .. } => return None,
        Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }
        | Tag::Image { link_type: LinkType::WikiLink { .. }, dest_url, .. } => {
            (LinkKind::Wiki, dest_url)
        }
        Tag::Link { dest_url, .. } => (LinkKind::Plain, dest_url),
        Tag::Image { dest_url, .. } => (LinkKind::Image, dest_url),
        _ => return None,
    };
    Some(Link { target: target.to_string(), kind, line })
}

/// One line of words, without a trailing `{#anchor}`. Braces as in `GET /users/{id}` stay.
fn tidy_heading(text: &str) -> String {
    let text = match text.trim_end().rsplit_once("{#") {
        Some((words, anchor)) if anchor.ends_with('}') => words,
        _ => text,
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").chars().take(HEADING_CHARS).collect()
}
