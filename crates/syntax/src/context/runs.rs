//! The context of any run of tokens, for anchors on lines.

use std::cell::Cell;
use std::ops::Range;

use super::directives::Directives;
use super::lexical::LexicalHeads;
use super::{Source, heads};
use crate::parse::{Node, Parsed};
use crate::record::Context;
use crate::tokens::Token;
use crate::{Fingerprint, Language};

/// A file's normalised tokens, with what surrounds each.
pub struct Tokens {
    /// In order, with their lines.
    pub all: Vec<Token<'static>>,
    /// The innermost head over each token.
    innermost: Vec<Option<u32>>,
    /// Each with the one around it.
    heads: Vec<(Context, Option<u32>)>,
    lexical: LexicalHeads,
    directives: Directives,
}

impl Tokens {
    pub(crate) fn new<'a>(
        parsed: &'a Parsed<'a>,
        tokens: Vec<Token<'a>>,
        language: Language,
    ) -> Self {
        let lexical = LexicalHeads::of(parsed, &tokens, language);
        let source =
            Source { parsed, tokens: &tokens, language, lexical: &lexical, steps: &Cell::new(0) };
        let (mut innermost, mut heads) = (Vec::with_capacity(tokens.len()), Vec::new());
        let mut open: Vec<(Node<'_>, Option<u32>)> = Vec::new();
        for node in parsed.root().descendants().filter(|it| !it.is_comment()) {
            while open.pop_if(|(outer, _)| Some(*outer) != node.parent()).is_some() {}
            let mut over = open.last().and_then(|(_, over)| *over);
            let parent = open.last().filter(|_| source.may_take(0));
            let head = parent.map(|(parent, _)| heads::of(*parent, node)).unwrap_or_default();
            if !head.is_empty() {
                let mut context = Context::default();
                for bytes in &head {
                    source.add(&mut context, bytes, None);
                }
                heads.push((context, over));
                over = Some(heads.len() as u32 - 1);
            }
            open.push((node, over));
            if node.is_leaf() {
                let started = tokens.partition_point(|it| it.bytes.start < node.bytes().end);
                innermost.resize(started.max(innermost.len()), over);
            }
        }
        if !source.may_take(0) {
            let mut whole_file = Context::default();
            whole_file.add(
                Fingerprint::of_tokens(&tokens),
                parsed.lines().spanned(&parsed.root().bytes()),
            );
            (innermost, heads) = (vec![Some(0); tokens.len()], vec![(whole_file, None)]);
        }
        let directives = Directives::of(source);
        let with_lines = |token: Token<'_>| {
            let (line, end_line) = parsed.lines().spanned(&token.bytes);
            Token { line, end_line, ..token.into_owned() }
        };
        Self {
            all: tokens.into_iter().map(with_lines).collect(),
            innermost,
            heads,
            lexical,
            directives,
        }
    }

    /// The heads of the blocks around a run, the directives on it, and any operator that continues it.
    pub fn context(&self, run: Range<usize>) -> Context {
        let mut context = Context::default();
        let Some((first, last)) = self.all.get(run.start).zip(self.all[run.clone()].last()) else {
            return context;
        };
        let mut over = self.innermost.get(run.start).copied().flatten();
        while let Some((head, outer)) = over.map(|at| &self.heads[at as usize]) {
            context.include(head);
            over = *outer;
        }
        self.lexical.add_to(&mut context, run.start, first.line);
        self.directives.add_to(&mut context, (first.line, last.end_line));
        let is_ended =
            matches!(&*last.text, ";" | "{" | "\n") || (last.text == "}" && last.closes == 0);
        if let Some(next) = self.all.get(run.end).filter(|it| is_infix(it) && !is_ended) {
            context.add(Fingerprint::of_parts([&*next.text]), (next.line, next.line));
        }
        context
    }
}

fn is_infix(token: &Token<'_>) -> bool {
    const OPERATORS: [&str; 19] = [
        ".", "?.", "?", "??", "+", "-", "*", "/", "%", "&&", "||", "&", "|", "==", "!=", "and",
        "or", "if", "as",
    ];
    token.opens == 0 && OPERATORS.contains(&&*token.text)
}
