//! A page as a row of sentences, each with the things that it refers to.

mod code_blocks;
mod headings;
mod markdown;
mod references;
mod role;
mod rst;
mod tense;

use std::ops::Range;

use moorline_secrets::Syntax;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub(crate) use self::headings::has_heading;
pub use self::role::Source;
pub(crate) use self::role::{
    is_among_records, is_for_contributors, is_in_manual, is_left_alone, is_loaded_at_start,
    is_page, own_folder,
};
pub(crate) use self::tense::forbids;

/// In a comment, it accepts what is found on its line or in the block below it.
const ACCEPT: &str = "moorline-ignore";
const ACCEPT_ALL: &str = "moorline-ignore-file";
/// A link to any other revision is meant to stay as it is.
pub(crate) const MAIN_BRANCHES: &str = "main master HEAD develop dev trunk";
/// A longer sentence is data.
const SENTENCE_BYTES: usize = 2000;

/// What a page says that can be checked.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Page {
    pub(crate) sentences: Vec<Sentence>,
    /// Whether it says of itself that it is superseded, or not to be checked.
    pub(crate) is_left_alone: bool,
}

/// A sentence, a table's row or a command.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sentence {
    /// As the page has it, on one line.
    pub(crate) text: String,
    /// As a note would say it: without markup other than backticks.
    pub(crate) note: String,
    pub(crate) references: Vec<Reference>,
    /// Whether a comment accepts what is found in it.
    pub(crate) is_accepted: bool,
    /// Whether it gives an example, or speaks of the reader's own files.
    pub(crate) is_example: bool,
    /// Whether it names something that a block of code on its page declares.
    pub(crate) names_own_example: bool,
    pub(crate) layout: Layout,
}

/// How a sentence stands on its page.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Layout {
    Prose,
    Command,
    /// An entry in the drawing of a folder, whose path is not written out.
    Drawing,
}

/// Something that a sentence may name.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reference {
    /// As it is spelt.
    pub(crate) text: String,
    pub(crate) kind: Kind,
    pub(crate) line: u32,
    /// The bytes before it on its line.
    pub(crate) offset: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// A link's target, with any `#heading`.
    Link,
    /// A link to a file on a code host, which may be this repository's.
    Hosted,
    /// A file or folder.
    Path,
    /// A symbol, key or environment variable.
    Name,
    Flag,
    /// A task of this program.
    Task(String),
    /// A word that may be a dependency.
    Package {
        has_version: bool,
    },
    /// What a value is stated of, taken from the heading above. It is not itself checked.
    Subject,
}

/// A paragraph, heading, row or line of code, as a reader of some format finds it.
struct Block {
    bytes: Range<usize>,
    form: Form,
}

enum Form {
    Heading(usize),
    Prose,
    Row,
    Command,
    /// An entry in the drawing of a folder, with the path that the lines above give it.
    Drawn(String),
    /// Markup that holds nothing but links.
    Markup,
    Comment,
}

/// What the reader of a format gives.
struct Outline {
    /// The page with spaces in place of what is no part of a sentence.
    plain: Vec<u8>,
    blocks: Vec<Block>,
    links: Vec<Range<usize>>,
    /// The names that its examples declare.
    declared: FxHashSet<String>,
}

impl Outline {
    fn of(text: &str) -> Self {
        let (blocks, links, declared) = Default::default();
        Self { plain: text.as_bytes().to_vec(), blocks, links, declared }
    }

    fn add(&mut self, bytes: Range<usize>, form: Form) {
        self.blocks.push(Block { bytes, form });
    }

    fn blank(&mut self, bytes: Range<usize>) {
        self.plain.get_mut(bytes).unwrap_or_default().fill(b' ');
    }
}

impl Page {
    pub(crate) fn parse(path: &str, text: &str) -> Self {
        // An exported note is judged as the note that it is.
        let is_note =
            text.starts_with("---") && moorline_formats::markdown::parse(text).is_note_page();
        if is_note || tense::is_superseded(text) {
            return Self { sentences: Vec::new(), is_left_alone: true };
        }
        let mut outline =
            if role::is_rst(path) { rst::read(text) } else { markdown::read(text, path) };
        outline.blocks.sort_by_key(|it| it.bytes.start);
        outline.links.sort_by_key(|it| it.start);
        let plain = String::from_utf8(std::mem::take(&mut outline.plain));
        let reader = Reader {
            text,
            plain: plain.as_deref().unwrap_or(text),
            links: &outline.links,
            declared: &outline.declared,
            line_starts: lines(text, 0..text.len()).map(|it| it.0).collect(),
            is_decision: role::is_decision(path),
        };
        let mut page = reader.read(&outline.blocks);
        page.sentences.iter_mut().for_each(Sentence::forget_credentials);
        page
    }
}

impl Sentence {
    /// A finding names its reference alone, and there no mask would know it for a credential.
    fn forget_credentials(&mut self) {
        for secret in moorline_secrets::find(&self.text, Syntax::Prose) {
            let value = &self.text[secret.range];
            self.references.retain(|it| !it.text.contains(value) && !value.contains(&it.text));
            self.note = self.note.replace(value, "");
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    plain: &'a str,
    links: &'a [Range<usize>],
    declared: &'a FxHashSet<String>,
    line_starts: Vec<usize>,
    is_decision: bool,
}

impl Reader<'_> {
    fn read(&self, blocks: &[Block]) -> Page {
        let comments = blocks.iter().filter(|it| matches!(it.form, Form::Comment));
        if comments.clone().any(|it| self.text[it.bytes.clone()].contains(ACCEPT_ALL)) {
            return Page { sentences: Vec::new(), is_left_alone: true };
        }
        let accepting = comments.filter(|it| self.text[it.bytes.clone()].contains(ACCEPT));
        let accepted: Vec<_> = accepting.map(|it| self.accepted_by(&it.bytes)).collect();
        let (mut page, mut past_below, mut heading) = (Page::default(), None, "");
        for (at, block) in blocks.iter().enumerate() {
            if let Form::Heading(level) = block.form {
                heading = self.plain[block.bytes.clone()].trim();
                past_below = past_below.filter(|it| *it < level).or_else(|| {
                    tense::opens_the_past(heading, self.is_decision, at == 0).then_some(level)
                });
            }
            if past_below.is_some() {
                continue;
            }
            let parts = match block.form {
                Form::Prose => sentences(self.plain, block.bytes.clone()),
                Form::Comment => Vec::new(),
                _ => vec![block.bytes.clone()],
            };
            for bytes in parts {
                let next = accepted.partition_point(|it| it.end <= bytes.start);
                let is_accepted = accepted.get(next).is_some_and(|it| it.start < bytes.end);
                let sentence = self.sentence(bytes, &block.form, heading);
                page.sentences.extend(sentence.map(|it| Sentence { is_accepted, ..it }));
            }
        }
        page
    }

    /// A comment's own line. If it stands alone there, all up to the next empty line outside a fence.
    fn accepted_by(&self, comment: &Range<usize>) -> Range<usize> {
        let start = self.line_starts[self.place(comment.start).0 as usize - 1];
        let end = self.text[..comment.end].trim_end().len();
        let mut below = lines(self.text, end..self.text.len());
        let (_, rest) = below.next().unwrap_or_default();
        let mut end = end + rest.len();
        if !rest.contains(char::is_alphanumeric)
            && !self.text[start..comment.start].contains(char::is_alphanumeric)
        {
            let mut is_fenced = false;
            for (at, line) in below.skip_while(|it| it.1.trim().is_empty()) {
                is_fenced ^= line.trim_start().starts_with("```");
                if line.trim().is_empty() && !is_fenced {
                    break;
                }
                end = at + line.len();
            }
        }
        start..end
    }

    fn sentence(&self, bytes: Range<usize>, form: &Form, heading: &str) -> Option<Sentence> {
        let plain = self.plain[bytes.clone()].replace('\n', " ");
        let is_command = matches!(form, Form::Command);
        let mut found = match form {
            Form::Drawn(path) => vec![(0, path.clone(), Kind::Path)],
            Form::Markup => Vec::new(),
            _ if plain.len() > SENTENCE_BYTES => Vec::new(),
            _ if !is_command && tense::tells_history(&plain) => Vec::new(),
            _ => references::find(&plain, is_command),
        };
        let mut note = one_line(&plain);
        if let Some(subject) = references::subject(&plain, heading) {
            note = format!("`{subject}`: {note}");
            found.push((0, subject.to_owned(), Kind::Subject));
        }
        let links = &self.links[self.links.partition_point(|it| it.start < bytes.start)..];
        found.extend(links.iter().take_while(|it| it.start < bytes.end).filter_map(|link| {
            let target = &self.text[link.clone()];
            Some((link.start - bytes.start, target.to_owned(), references::link(target)?))
        }));
        found.first()?;
        let reference = |(at, text, kind)| {
            let (line, offset) = self.place(bytes.start + at);
            Reference { text, kind, line, offset }
        };
        let text = &self.text[bytes.clone()];
        Some(Sentence {
            names_own_example: found.iter().any(|it| self.declared.contains(&it.1)),
            text: one_line(&text[..text.floor_char_boundary(SENTENCE_BYTES)]),
            note: if plain.len() > SENTENCE_BYTES { String::new() } else { note },
            references: found.into_iter().map(reference).collect(),
            is_accepted: false,
            is_example: tense::gives_example(&plain),
            layout: match form {
                Form::Command => Layout::Command,
                Form::Drawn(_) => Layout::Drawing,
                _ => Layout::Prose,
            },
        })
    }

    fn place(&self, at: usize) -> (u32, u32) {
        let line = self.line_starts.partition_point(|it| *it <= at);
        (line as u32, (at - self.line_starts[line - 1]) as u32)
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The lines of a part of a text, each with its offset in the whole.
fn lines(text: &str, bytes: Range<usize>) -> impl Iterator<Item = (usize, &str)> + Clone {
    text[bytes.clone()].split_inclusive('\n').scan(bytes.start, |next, line| {
        Some((std::mem::replace(next, *next + line.len()), line.trim_end_matches('\n')))
    })
}

/// A sentence that goes on about the subject of the one before it stays with that.
fn sentences(plain: &str, bytes: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut start, mut is_code) = (Vec::new(), bytes.start, false);
    for (at, letter) in plain[bytes.clone()].char_indices().map(|it| (bytes.start + it.0, it.1)) {
        is_code ^= letter == '`' && !plain[..at].ends_with('`');
        if is_code || !matches!(letter, '.' | '!' | '?' | '。') {
            continue;
        }
        let end = at + letter.len_utf8();
        let next = plain[end..bytes.end].trim_start();
        let is_stop = (letter == '。' || plain[end..].starts_with(char::is_whitespace))
            && !["e.g", "i.e", " vs", " cf"].iter().any(|it| plain[..at].ends_with(it));
        let goes_on = ["It ", "Its ", "Default", "The default", "By default it"];
        if is_stop && !next.is_empty() && !goes_on.iter().any(|it| next.starts_with(it)) {
            found.push(start..end);
            start = end;
        }
    }
    found.push(start..bytes.end);
    found
}

/// Whether a word is in a list that is written with spaces.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}
