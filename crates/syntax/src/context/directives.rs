//! Comments that a compiler, bundler or other tool obeys, and statements that govern their whole file.

use std::ops::Range;

use super::{Source, lexical};
use crate::Fingerprint;
use crate::parse::Node;
use crate::record::Context;
use crate::tokens::within;

/// What a directive counts for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// Everything in its file.
    Everything,
    /// The code on this line.
    Line(u32),
    /// The file as a whole only. It changes what no one part of it does.
    File,
}

const FOR_EVERYTHING: [&str; 10] = [
    "go:build",
    "+build",
    "go:debug",
    "frozen_string_literal:",
    "cython:",
    "@jsx",
    "@dart",
    "swift-tools-version",
    "@vitest-environment",
    "@jest-environment",
];
const FOR_NEXT_LINE: [&str; 10] = [
    "#__",
    "@__",
    "@vite-",
    "webpackChunk",
    "webpackMode",
    "webpackPre",
    "webpackIgnore",
    "@ngInject",
    "+goose",
    "migrate:",
];
const FOR_FILE: [&str; 30] = [
    "-*-",
    "coding:",
    "coding=",
    "encoding:",
    "<reference",
    "<amd-",
    "@flow",
    "@ts-",
    "@format",
    "type:",
    "typed:",
    "noqa",
    "nosec",
    "nolint",
    "NOLINT",
    "lint:",
    "pragma:",
    "pylint:",
    "pyright:",
    "mypy:",
    "ruff:",
    "flake8:",
    "distutils:",
    "eslint-",
    "biome-ignore",
    "istanbul ",
    "rubocop:",
    "swiftlint:",
    "shellcheck ",
    "SBATCH",
];

/// The directives of a file, in the order of their reach.
pub(super) struct Directives(Vec<(Reach, Fingerprint, (u32, u32))>);

impl Directives {
    pub(super) fn of(source: Source<'_, '_>) -> Self {
        let (mut found, mut in_script_block) = (Vec::new(), false);
        for comment in comments(source) {
            // Python's inline metadata runs from `# /// script` to `# ///`.
            let is_fence = comment.text.starts_with("# ///");
            let is_metadata = in_script_block || is_fence;
            in_script_block =
                if is_fence { comment.text.trim_end() != "# ///" } else { in_script_block };
            if let Some(reach) = reach(&comment, source).or(is_metadata.then_some(Reach::File)) {
                let spelling: String =
                    comment.text.split_whitespace().collect::<Vec<_>>().join(" ");
                let hash =
                    Fingerprint::of_parts([spelling.trim_start_matches(['#', '/', '*', ' '])]);
                found.push((reach, hash, source.parsed.lines().spanned(&comment.bytes)));
            }
        }
        for bytes in governing_statements(source) {
            let hash = Fingerprint::of_tokens(within(source.tokens, &bytes));
            found.push((Reach::Everything, hash, source.parsed.lines().spanned(&bytes)));
        }
        found.sort_by_key(|(reach, ..)| *reach);
        Self(found)
    }

    pub(super) fn all(&self) -> Context {
        let mut context = Context::default();
        for (_, hash, lines) in &self.0 {
            context.add(*hash, *lines);
        }
        context
    }

    /// Counts those that bear on these lines.
    pub(super) fn add_to(&self, context: &mut Context, (first, last): (u32, u32)) {
        let until = |reach: Reach| self.0.partition_point(|it| it.0 < reach);
        let on_lines = &self.0[until(Reach::Line(first))..until(Reach::Line(last.max(first) + 1))];
        for (_, hash, lines) in self.0[..until(Reach::Line(0))].iter().chain(on_lines) {
            context.add(*hash, *lines);
        }
    }
}

/// `#![cfg(unix)]`, `declare(strict_types=1)`, `"use server"` and `#pragma pack`.
fn governing_statements(source: Source<'_, '_>) -> Vec<Range<u32>> {
    if lexical::is_c(source.language) {
        let lines = source.tokens.split_inclusive(|it| it.text == "\n");
        let packs = lines.filter_map(|line| {
            let at =
                line.windows(2).position(|it| it[0].text == "pragma" && it[1].text == "pack")?;
            Some(line[at].bytes.start..line.last()?.bytes.end)
        });
        return packs.collect();
    }
    let governs = |it: &Node<'_>| match it.kind() {
        "inner_attribute_item" => it.text().starts_with("#![cfg("),
        "declare_statement" => true,
        "expression_statement" => {
            matches!(it.text().trim_matches(['"', '\'', ';']), "use server" | "use client")
        }
        _ => false,
    };
    source.parsed.root().children().filter(governs).map(Node::bytes).collect()
}

struct Comment<'a> {
    text: &'a str,
    bytes: Range<u32>,
}

fn comments<'a>(source: Source<'_, 'a>) -> Vec<Comment<'a>> {
    let root = source.parsed.root();
    if source.language.name() != "sql" {
        let is_outermost =
            |it: &Node<'_>| it.is_comment() && !it.parent().is_some_and(Node::is_comment);
        return root
            .descendants()
            .filter(is_outermost)
            .map(|it| Comment { text: it.text(), bytes: it.bytes() })
            .collect();
    }
    // SQL has no tree, and its comments are the lines between its tokens.
    let starts = std::iter::once(0).chain(source.tokens.iter().map(|it| it.bytes.end));
    let ends =
        source.tokens.iter().map(|it| it.bytes.start).chain([source.parsed.text.len() as u32]);
    let lines = starts.zip(ends).flat_map(|(mut at, end)| {
        root.source(at..end).split_inclusive('\n').map(move |line| {
            let text = line.trim_start_matches(|it: char| it.is_whitespace() || it == ';');
            at += line.len() as u32;
            let start = at - text.len() as u32;
            Comment { text: text.trim_end(), bytes: start..start + text.trim_end().len() as u32 }
        })
    });
    lines.filter(|it| !it.text.is_empty()).collect()
}

fn reach(comment: &Comment<'_>, source: Source<'_, '_>) -> Option<Reach> {
    let (text, family) = (comment.text, source.language.family());
    let marks = if text.starts_with(['#', '-']) { &['#', '-'][..] } else { &['/', '*'][..] };
    let words = text
        .trim_start_matches(marks)
        .trim_start_matches(|it: char| it.is_whitespace() || it == '*');
    let starts_with = |any: &[&str]| any.iter().any(|it| words.starts_with(it));
    let next = source.tokens.partition_point(|it| it.bytes.start < comment.bytes.start);
    if starts_with(&FOR_EVERYTHING) {
        return Some(Reach::Everything);
    }
    let after = source.parsed.text.get(comment.bytes.end as usize..).unwrap_or_default();
    let is_c_preamble = family == "go" && after.trim_start().starts_with("import \"C\"");
    if starts_with(&FOR_FILE) || text.starts_with("#!") || is_c_preamble {
        return Some(Reach::File);
    }
    let is_of_language = match family {
        // `//go:embed`, `//export` and the markers of code generators.
        "go" => {
            let tool = text.strip_prefix("//").and_then(|it| it.split_once(':'));
            tool.is_some_and(|(tool, rest)| {
                is_lower_word(tool) && rest.starts_with(char::is_alphabetic)
            }) || text.starts_with("//export ")
                || words.strip_prefix('+').is_some_and(|it| it.starts_with(char::is_lowercase))
        }
        // Hints, MySQL's conditional code and the names of queries.
        "sql" => text.starts_with("/*+") || text.starts_with("/*!") || words.starts_with("name:"),
        // Annotations are classes, unlike the tags of documentation.
        "php" => text.split('@').skip(1).any(|it| it.starts_with(char::is_uppercase)),
        _ => false,
    };
    if !is_of_language && !starts_with(&FOR_NEXT_LINE) {
        return None;
    }
    let line_at = |at: u32| source.parsed.lines().at(at);
    let before = next.checked_sub(1).map(|at| line_at(source.tokens[at].bytes.end - 1));
    let after = source.tokens.get(next).map(|it| line_at(it.bytes.start));
    Some(
        before
            .filter(|it| *it == line_at(comment.bytes.start))
            .or(after)
            .map_or(Reach::File, Reach::Line),
    )
}

fn is_lower_word(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
}
