//! What counts in the fingerprints of an outlined language.

use std::borrow::Cow;

use super::Kinds;
use crate::parse::Node;
use crate::tokens::{TokenRule, canonical_number, unescape_quotes};

/// What formatters of a language change. Layout, comments and trailing commas never count.
pub(super) struct Formatting {
    /// Punctuation that may be left out, each with the parents under which it may. No parent means any.
    pub(super) optional: &'static [(Kinds, Kinds)],
    /// The same, where the parent's kind does not tell.
    pub(super) is_optional: fn(Node<'_>) -> bool,
    /// Nodes that count as if between these two tokens, however they are written.
    pub(super) brackets: &'static [(Kinds, &'static str, &'static str)],
    /// Nodes that the grammar groups in more than one way.
    pub(super) flattened: Kinds,
    /// Code that the grammar leaves as one token.
    pub(super) unparsed: Kinds,
    /// Literals in which every character counts.
    pub(super) strings: Kinds,
    /// Those that can be indented as a whole.
    pub(super) indented: Kinds,
    /// The code inside them.
    pub(super) interpolations: Kinds,
    pub(super) quotes: Quotes,
    pub(super) numbers: Kinds,
    /// Neighbours of these kinds may come in any order.
    pub(super) imports: Kinds,
}

/// Whether `'a'` is `"a"`.
#[derive(Clone, Copy)]
pub(super) enum Quotes {
    Differ,
    /// Unless the text holds an escape or an interpolation, which one of the two takes literally.
    AlikeIfPlain,
    Alike,
}

impl Formatting {
    pub(super) const DEFAULT: Self = Self {
        optional: &[],
        is_optional: |_| false,
        brackets: &[],
        flattened: &[],
        unparsed: &[],
        strings: &[],
        indented: &[],
        interpolations: &[],
        quotes: Quotes::Differ,
        numbers: &[],
        imports: &[],
    };

    pub(super) fn treat<'a>(&self, node: Node<'a>) -> TokenRule<'a> {
        let kind = node.kind();
        if self.is_dropped(node) {
            TokenRule::Drop
        } else if !node.is_named() {
            TokenRule::Plain
        } else if self.strings.contains(&kind) || self.indented.contains(&kind) {
            TokenRule::Text(self.string(node))
        } else if self.numbers.contains(&kind) {
            TokenRule::Text(canonical_number(node.text()))
        } else if self.flattened.contains(&kind) {
            TokenRule::Flatten
        } else if self.unparsed.contains(&kind) {
            TokenRule::Text(without_layout(node.text()).into())
        } else if self.imports.contains(&kind) {
            self.imports(node)
        } else if let Some((_, open, close)) = self.brackets.iter().find(|it| it.0.contains(&kind))
        {
            TokenRule::Wrap(open, close)
        } else {
            TokenRule::Plain
        }
    }

    fn is_dropped(&self, node: Node<'_>) -> bool {
        let is_listed = |(kinds, parents): &(Kinds, Kinds)| {
            kinds.contains(&node.kind())
                && (parents.is_empty() || parents.contains(&node.parent_kind()))
        };
        match node.kind() {
            "," if node
                .next()
                .is_none_or(|it| matches!(it.text(), ")" | "]" | "}" | ">" | ";")) =>
            {
                true
            }
            "\n" | "\r\n" => true,
            _ => self.optional.iter().any(is_listed) || (self.is_optional)(node),
        }
    }

    fn string<'a>(&self, literal: Node<'a>) -> Cow<'a, str> {
        let mut text = Cow::from(literal.text());
        let mut code =
            literal.descendants().filter(|it| self.interpolations.contains(&it.kind())).peekable();
        if code.peek().is_some() {
            let (mut spelt, mut covered) = (String::new(), literal.bytes().start);
            for code in code {
                if code.bytes().start >= covered {
                    spelt.push_str(literal.source(covered..code.bytes().start));
                    self.spell(code, &mut spelt);
                    covered = code.bytes().end;
                }
            }
            text = (spelt + literal.source(covered..literal.bytes().end)).into();
        }
        if self.indented.contains(&literal.kind()) && text.contains('\n') {
            return without_margin(&text).into();
        }
        let quoted = |quote| text.strip_prefix(quote).and_then(|it| it.strip_suffix(quote));
        match (self.quotes, quoted('\'').or_else(|| quoted('"'))) {
            (Quotes::Alike, Some(inside)) => {
                let mut spelt = String::from('"');
                unescape_quotes(inside, &mut spelt);
                spelt.into()
            }
            (Quotes::AlikeIfPlain, Some(inside))
                if !inside.contains(['\\', '$', '#', '`', '"', '\'']) =>
            {
                format!("\"{inside}\"").into()
            }
            _ => text,
        }
    }

    /// Appends the tokens of `node`, each followed by a character that no token holds.
    fn spell(&self, node: Node<'_>, into: &mut String) {
        let (open, close) = match self.treat(node) {
            _ if node.is_comment() => return,
            TokenRule::Drop => return,
            TokenRule::Text(text) => return into.extend([&*text, "\u{1}"]),
            TokenRule::Wrap(open, close) => (open, close),
            _ if node.is_leaf() => return into.extend([node.text().trim(), "\u{1}"]),
            _ => ("", ""),
        };
        into.push_str(open);
        let mut covered = node.bytes().start;
        for child in node.children_with_comments() {
            into.push_str(node.source(covered..child.bytes().start).trim_matches(is_layout));
            self.spell(child, into);
            covered = child.bytes().end;
        }
        into.extend([node.source(covered..node.bytes().end).trim_matches(is_layout), close]);
    }

    /// A run of imports as one sorted token, in the place of the first.
    fn imports<'a>(&self, import: Node<'a>) -> TokenRule<'a> {
        let is_import = |node: &Node<'_>| self.imports.contains(&node.kind());
        if import.previous().as_ref().is_some_and(is_import) {
            return TokenRule::Drop;
        }
        let spell = |import: Node<'_>| {
            let mut spelt = String::new();
            import.children().for_each(|part| self.spell(part, &mut spelt));
            spelt
        };
        let mut run: Vec<_> = import.onwards().take_while(is_import).map(spell).collect();
        run.sort_unstable();
        run.dedup();
        TokenRule::Text(run.concat().into())
    }
}

fn is_layout(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\\' | ';')
}

/// Code with no space but what parts two words.
fn without_layout(code: &str) -> String {
    code.split_whitespace().fold(String::new(), |text, word| {
        let parts_words =
            text.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphanumeric);
        text + if parts_words { " " } else { "" } + word
    })
}

/// A string of several lines without the indentation that all but its first have.
fn without_margin(text: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let filled = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let margin = filled.map(indentation).min().unwrap_or(0);
    let lines = text.lines().map(|line| &line[margin.min(indentation(line))..]);
    lines.collect::<Vec<_>>().join("\n")
}
