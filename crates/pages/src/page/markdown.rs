//! The blocks and links of Markdown and MDX.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Form, MAIN_BRANCHES, Outline, code_blocks, is_in, lines, references};
use crate::path_index::ending;

const COMMENT_BYTES: usize = 400;

pub(super) fn read(text: &str, path: &str) -> Outline {
    let text = &*without_components(text, path);
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut events = Parser::new_ext(text, options).into_offset_iter();
    let mut outline = Outline::of(text);
    for (_, definition) in events.reference_definitions().iter() {
        outline.links.extend(find(text, definition.span.clone(), &definition.dest));
        outline.add(definition.span.clone(), Form::Markup);
    }
    // The inline text that has been read of the open block.
    let (mut run, mut form) = (None::<Range<usize>>, Form::Prose);
    while let Some((event, bytes)) = events.next() {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let is_inline = link_type == LinkType::Inline;
                link(&mut outline, text, bytes.clone(), &dest_url, is_inline);
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                outline.links.extend(find(text, bytes.clone(), &dest_url));
                outline.blank(bytes.clone());
            }
            Event::Start(Tag::Strikethrough) => outline.blank(bytes.clone()),
            Event::InlineHtml(_) => html(&mut outline, text, bytes.clone()),
            Event::Text(_) => {
                mdx_comment(&mut outline, text, bytes.clone());
                attribute_list(&mut outline, text, bytes.clone());
            }
            Event::Code(_)
            | Event::SoftBreak
            | Event::HardBreak
            | Event::FootnoteReference(_)
            | Event::Start(Tag::Emphasis | Tag::Strong | Tag::TableCell)
            | Event::End(
                TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image
                | TagEnd::TableCell,
            ) => {}
            block => {
                let closed = std::mem::replace(&mut form, Form::Prose);
                if let Some(run) = run.take() {
                    outline.add(before_fence(text, run), closed);
                }
                match block {
                    Event::Start(Tag::Heading { level, .. }) => form = Form::Heading(level as _),
                    Event::Start(Tag::TableHead | Tag::TableRow) => form = Form::Row,
                    Event::Start(Tag::HtmlBlock) => {
                        html(&mut outline, text, bytes.clone());
                        if !text[bytes.clone()].trim_start().starts_with("<!--") {
                            outline.add(bytes, Form::Markup);
                        }
                    }
                    Event::Start(Tag::CodeBlock(kind)) => {
                        let body = inside(&mut events);
                        let language = match &kind {
                            CodeBlockKind::Fenced(info) => info,
                            CodeBlockKind::Indented => "",
                        };
                        code_blocks::read(&mut outline, text, body, language);
                    }
                    Event::Start(Tag::MetadataBlock(_)) => drop(inside(&mut events)),
                    _ => {}
                }
                continue;
            }
        }
        run = Some(run.map_or(bytes.clone(), |it| it.start..it.end.max(bytes.end)));
    }
    outline
}

/// The fence in a `MkDocs` tab or admonition is indented, and so is read as more of the paragraph.
fn before_fence(text: &str, run: Range<usize>) -> Range<usize> {
    let fence = lines(text, run.clone()).skip(1).find(|it| it.1.trim_start().starts_with("```"));
    run.start..fence.map_or(run.end, |it| it.0)
}

/// In MDX, a component's tag on a line of its own begins no block of HTML.
fn without_components<'t>(text: &'t str, path: &str) -> Cow<'t, str> {
    let is_tag = |line: &str| {
        let name = line.trim().strip_prefix('<').map(|it| it.trim_start_matches('/'));
        name.is_some_and(|it| it.starts_with(char::is_uppercase) && it.ends_with('>'))
    };
    if !ending(path).eq_ignore_ascii_case("mdx") {
        return text.into();
    }
    let lines =
        text.split('\n').map(|it| if is_tag(it) { " ".repeat(it.len()) } else { it.to_owned() });
    lines.collect::<Vec<_>>().join("\n").into()
}

/// The text of a block that has just been opened.
fn inside<'e>(events: impl Iterator<Item = (Event<'e>, Range<usize>)>) -> Range<usize> {
    let pieces = events.take_while(|it| !matches!(it.0, Event::End(_))).map(|it| it.1);
    pieces.reduce(|first, last| first.start..last.end).unwrap_or_default()
}

fn find(text: &str, within: Range<usize>, target: &str) -> Option<Range<usize>> {
    let written = &text[within.clone()];
    let from = written.rfind("](").or_else(|| written.find("]:"))?;
    let start = within.start + from + written[from..].find(target)?;
    Some(start..start + target.len())
}

/// The words of a link to another site, or to a fixed revision, name the things that are there.
fn link(outline: &mut Outline, text: &str, bytes: Range<usize>, target: &str, is_inline: bool) {
    outline.links.extend(find(text, bytes.clone(), target).filter(|_| is_inline));
    let label_end = text[bytes.clone()].rfind(if is_inline { "](" } else { "][" });
    let is_permanent =
        target.starts_with("https://") && !target.split('/').any(|it| is_in(MAIN_BRANCHES, it));
    match label_end {
        _ if references::link(target).is_none() || is_permanent => outline.blank(bytes),
        Some(end) => {
            outline.blank(bytes.start..bytes.start + 1);
            outline.blank(bytes.start + end..bytes.end);
        }
        None => {}
    }
}

fn html(outline: &mut Outline, text: &str, bytes: Range<usize>) {
    outline.blank(bytes.clone());
    let html = &text[bytes.clone()];
    if html.trim_start().starts_with("<!--") {
        return outline.add(bytes, Form::Comment);
    }
    for (at, opening) in [" href=\"", " src=\""].iter().flat_map(|it| html.match_indices(it)) {
        let start = at + opening.len();
        let end = html[start..].find('"').map(|length| bytes.start + start + length);
        outline.links.extend(end.map(|end| bytes.start + start..end));
    }
}

/// `{/* … */}`, whose star may begin the next piece of text.
fn mdx_comment(outline: &mut Outline, text: &str, bytes: Range<usize>) {
    let Some(start) = text[bytes.clone()].rfind("{/").map(|at| bytes.start + at) else { return };
    let near = &text[start..text.floor_char_boundary(start + COMMENT_BYTES)];
    if let Some(end) = near.find("*/}").filter(|_| near.starts_with("{/*")) {
        outline.blank(start..start + end + 3);
        outline.add(start..start + end + 3, Form::Comment);
    }
}

/// `{#name}` names a place in the page, and nothing in the code.
fn attribute_list(outline: &mut Outline, text: &str, bytes: Range<usize>) {
    let Some(start) = text[bytes.clone()].find("{#").map(|at| bytes.start + at) else { return };
    let near = &text[start..text.floor_char_boundary(start + COMMENT_BYTES)];
    if let Some(end) = near.find('}') {
        outline.blank(start..start + end + 1);
    }
}
