//! What a page says, without its markup.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// One line of a paragraph, a heading, an item of a list, or a row of a table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PlainLine {
    /// Its words. A row's cells are joined by `: `.
    pub text: String,
    /// Whether it is a heading.
    pub is_heading: bool,
    /// Whether it starts with a link.
    pub starts_with_link: bool,
}

/// The lines of a page's body, without blocks of code, HTML and what is struck out.
pub fn plain_lines(body: &str) -> Vec<PlainLine> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_WIKILINKS;
    let (mut lines, mut line, mut hidden) = (Vec::new(), PlainLine::default(), 0);
    for event in Parser::new_ext(body, options) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Strikethrough) => hidden += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Strikethrough) => hidden -= 1,
            Event::Start(Tag::Link { .. }) => line.starts_with_link |= line.text.is_empty(),
            Event::Start(Tag::TableCell) if !line.text.is_empty() => line.text.push_str(": "),
            Event::Text(words) | Event::Code(words) if hidden == 0 => line.text.push_str(&words),
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::List(_))
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::TableHead
                | TagEnd::TableRow,
            ) => {
                line.is_heading = matches!(event, Event::End(TagEnd::Heading(_)));
                lines.push(std::mem::take(&mut line));
            }
            _ => {}
        }
    }
    lines.retain(|line| !line.text.trim().is_empty());
    lines
}
