//! What gives code its meaning beyond its own tokens. It is read from the shape of the syntax tree
//! and the words in its kinds, so a new grammar needs no rules here.

mod assignments;
mod directives;
mod heads;
mod lexical;
mod runs;
mod sql;
mod uses;

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::directives::Directives;
use self::lexical::LexicalHeads;
pub use self::runs::Tokens;
use crate::parse::{Node, Parsed};
use crate::record::{Context, FileRecord, PROTOTYPE, Symbol, SymbolId, SymbolKind};
use crate::tokens::{Token, within};
use crate::{Fingerprint, Language, TextBlocks};

/// A symbol with more namesakes than this is judged with its whole file.
const MAX_NAMESAKES: usize = 100;
/// The steps that a file's contexts may take for each of its tokens. Ordinary files take a few.
const STEPS_PER_TOKEN: usize = 100;

/// A parsed file with its tokens.
#[derive(Clone, Copy)]
struct Source<'s, 'a> {
    parsed: &'a Parsed<'a>,
    tokens: &'s [Token<'a>],
    language: Language,
    lexical: &'s LexicalHeads,
    steps: &'s Cell<usize>,
}

impl Source<'_, '_> {
    /// Counts some work, and says whether more may be done. If not, the whole file is the context.
    fn may_take(self, steps: usize) -> bool {
        self.steps.set(self.steps.get() + steps);
        self.steps.get() <= STEPS_PER_TOKEN * (self.tokens.len() + 10_000)
    }

    /// Counts the tokens in `bytes`, with `name` left blank so that a rename changes nothing.
    fn add(self, context: &mut Context, bytes: &Range<u32>, name: Option<&str>) {
        let tokens = within(self.tokens, bytes);
        if self.may_take(tokens.len() + 1) {
            context.add(Fingerprint::without(tokens, name), self.parsed.lines().spanned(bytes));
        }
    }

    /// Counts the conditions and loops around `bytes`, from those that start at `from`.
    fn add_conditions(self, context: &mut Context, bytes: &Range<u32>, from: u32, name: &str) {
        let token = self.tokens.partition_point(|it| it.bytes.start < bytes.start);
        self.lexical.add_to(context, token, self.parsed.lines().at(bytes.start));
        let first = self.parsed.node_at(bytes.start);
        for (child, parent) in
            std::iter::once(first).chain(first.ancestors()).zip(first.ancestors())
        {
            if parent.bytes().start < from || !self.may_take(1) {
                break;
            }
            if parent.bytes().start < bytes.start && heads::is_control(parent) {
                for head in heads::of(parent, child) {
                    self.add(context, &head, Some(name));
                }
            }
            // Rust's `#[cfg]` stands before the module or `impl` that it governs.
            let attributes = parent.preceding().take_while(|it| it.kind() == "attribute_item");
            for condition in attributes
                .filter(|it| it.text().starts_with("#[cfg(") && it.bytes().start < bytes.start)
            {
                self.add(context, &condition.bytes(), None);
            }
        }
    }
}

fn has_word(node: Node<'_>, words: &[&str]) -> bool {
    node.kind().split('_').any(|word| words.contains(&word))
}

/// Fills in the context of every symbol. Their lines and fingerprints must be known.
pub(crate) fn complete<'a>(record: &mut FileRecord, parsed: &'a Parsed<'a>, tokens: &[Token<'a>]) {
    let lexical = &LexicalHeads::of(parsed, tokens, record.language);
    let source =
        Source { parsed, tokens, language: record.language, lexical, steps: &Cell::new(0) };
    let directives = Directives::of(source);
    record[SymbolId::FILE].context = directives.all();
    for id in (1..record.symbols.len() as u32).map(SymbolId) {
        let (symbol, mut context) = (&record[id], Context::default());
        let outer =
            symbol.parent.map(|it| &record[it].bytes).filter(|it| it.contains(&symbol.bytes.start));
        source.add_conditions(
            &mut context,
            &symbol.bytes,
            outer.map_or(0, |it| it.start),
            &symbol.name,
        );
        directives.add_to(&mut context, (symbol.line_start, symbol.line_end));
        add_position(&mut context, symbol, source);
        add_visibility(&mut context, symbol, source);
        record[id].context = context;
    }
    if record.has_errors {
        add_unparsed(record, source);
    }
    add_redefinitions(record);
    if lexical::is_c(record.language) {
        add_counterparts(record, source);
    }
    assignments::add(record, source);
    if record.language.name() == "sql" {
        sql::add_alterations(record, source);
    }
    let mut whole_file = Context::default();
    whole_file.add(
        record.fingerprint().followed_by(record[SymbolId::FILE].context.fingerprint),
        (1, record[SymbolId::FILE].line_end),
    );
    for symbol in &mut record.symbols {
        if !source.may_take(0) {
            symbol.context.clone_from(&whole_file);
        }
        symbol.context.tidy((symbol.line_start, symbol.line_end));
    }
}

/// A constant that is given no value has one by its place: Go's `iota`, and the members of C's enums.
fn add_position(context: &mut Context, symbol: &Symbol, source: Source<'_, '_>) {
    const COUNTED: [&str; 4] =
        ["const_spec", "enumerator", "enum_member_declaration", "enum_variant"];
    if symbol.kind != SymbolKind::Variable {
        return;
    }
    let first = source.parsed.node_at(symbol.bytes.start);
    let is_member = |it: &Node<'_>| {
        COUNTED.contains(&it.kind()) || (it.parent_kind() == "enum_body" && it.role() == "name")
    };
    let Some(member) = std::iter::once(first).chain(first.ancestors().take(2)).find(is_member)
    else {
        return;
    };
    let has_value = |it: &Node<'_>| it.field("value").is_some();
    let counts_on = |it: &Node<'_>| it.descendants().any(|it| it.kind() == "iota");
    if has_value(&member) && !counts_on(&member) {
        return;
    }
    let earlier = || {
        member
            .preceding()
            .filter(|it| it.is_named() && !it.is_comment())
            .take_while(|_| source.may_take(1))
    };
    let valued = earlier().find(has_value).filter(|_| !has_value(&member));
    // In Rust the number is seldom of use unless some variant states one.
    if member.kind() == "enum_variant" && valued.is_none() {
        return;
    }
    let is_of_iota = counts_on(valued.as_ref().unwrap_or(&member));
    let place = earlier().take_while(|it| is_of_iota || !has_value(it));
    let (count, top) = place.fold((0, member), |(count, _), it| (count + 1, it));
    context.add(Fingerprint(count), (top.line(), member.line()));
    if let Some(valued) = valued {
        source.add(context, &valued.bytes(), Some(valued.field_text("name")));
    }
}

/// In C++ and Ruby, the `private` or `protected` that a member stands under.
fn add_visibility(context: &mut Context, symbol: &Symbol, source: Source<'_, '_>) {
    if !matches!(source.language.name(), "c++" | "ruby") {
        return;
    }
    let first = source.parsed.node_at(symbol.bytes.start);
    let is_member =
        |it: &Node<'_>| matches!(it.parent_kind(), "field_declaration_list" | "body_statement");
    let member = std::iter::once(first).chain(first.ancestors().take(4)).find(is_member);
    // Ruby's constants and classes stay public.
    let member = member.filter(|it| it.parent_kind() != "body_statement" || it.kind() == "method");
    let mut earlier =
        member.into_iter().flat_map(Node::preceding).take_while(|_| source.may_take(1));
    let label = earlier.find(|it| matches!(it.text(), "public" | "protected" | "private"));
    if let Some(label) = label.filter(|it| it.text() != "public") {
        source.add(context, &label.bytes(), None);
    }
}

/// In C and C++ a declaration stands for its definition in the same file, which may be a friend's
/// in some class, and gives the definition its default arguments.
fn add_counterparts(record: &mut FileRecord, source: Source<'_, '_>) {
    let has_token = |symbol: &Symbol, text: &str| {
        within(source.tokens, &symbol.bytes).iter().take(200).any(|it| it.text == text)
    };
    let is_friend = |symbol: &Symbol| {
        let before = source.parsed.text.get(..symbol.bytes.start as usize).unwrap_or_default();
        before.trim_end().ends_with("friend") || symbol.signature.contains("friend ")
    };
    let functions = || record.symbols().filter(|(_, it)| it.kind != SymbolKind::Variable);
    let mut declared: FxHashMap<&str, Vec<SymbolId>> = FxHashMap::default();
    for (id, symbol) in functions().filter(|(_, it)| it.key.contains(PROTOTYPE)) {
        declared.entry(&symbol.name).or_default().push(id);
    }
    let mut pairs = Vec::new();
    for (id, definition) in functions().filter(|(_, it)| !it.key.contains(PROTOTYPE)) {
        let namesakes = declared.get(&*definition.name).into_iter().flatten();
        for &declaration in namesakes.take_while(|_| source.may_take(1)) {
            let is_its_own = record[declaration].key.replace(PROTOTYPE, "") == *definition.key;
            if is_its_own && has_token(&record[declaration], "=") {
                pairs.push((id, declaration));
            } else if is_friend(definition)
                && !record[declaration].qualname.starts_with(&definition.qualname)
            {
                pairs.push((declaration, id));
            }
        }
    }
    for (id, other) in pairs {
        let Symbol { fingerprints, line_start, line_end, .. } = record[other];
        record[id].context.add(fingerprints.body, (line_start, line_end));
    }
}

/// Where a later definition takes the place of an earlier one, it counts for that one. A variable's
/// earlier values count too, since it may be made from them.
fn add_redefinitions(record: &mut FileRecord) {
    let replaces = matches!(
        record.language.family(),
        "python"
            | "typescript"
            | "ruby"
            | "shell"
            | "lua"
            | "sql"
            | "c"
            | "elixir"
            | "php"
            | "swift"
    );
    let mut namesakes: FxHashMap<&str, Vec<SymbolId>> = FxHashMap::default();
    for (id, symbol) in record.symbols().skip(1) {
        let may_be_replaced = match symbol.kind {
            SymbolKind::Variable => true,
            SymbolKind::Function | SymbolKind::Class => {
                replaces && !symbol.is_test && symbol.name != "_"
            }
            _ => false,
        };
        if may_be_replaced {
            let numbered = symbol.key.rsplit_once('#').filter(|(_, it)| it.parse::<u32>().is_ok());
            // Python has one namespace for all kinds.
            let key = numbered.map_or(&*symbol.key, |(key, _)| key);
            namesakes
                .entry(if record.language == Language::Python { &symbol.qualname } else { key })
                .or_default()
                .push(id);
        }
    }
    let mut contexts = Vec::new();
    for all in namesakes.values().filter(|all| all.len() > 1) {
        for (place, id) in all.iter().enumerate() {
            let mut context = Context::default();
            let from = if record[*id].kind == SymbolKind::Function { place } else { 0 };
            let counted = if all.len() > MAX_NAMESAKES { &[SymbolId::FILE] } else { &all[from..] };
            for other in counted.iter().map(|it| &record[*it]) {
                context.add(other.fingerprints.body, (other.line_start, other.line_end));
                context.include(&other.context);
            }
            contexts.push((*id, context));
        }
    }
    for (id, context) in contexts {
        record[id].context = context;
    }
}

/// Around a syntax error the tree may have lost a symbol's end, or its indentation, or have taken
/// a string for a comment. There the text counts.
fn add_unparsed(record: &mut FileRecord, source: Source<'_, '_>) {
    let (root, blocks) = (source.parsed.root(), TextBlocks::new(source.parsed.text));
    let is_fault = |it: &Node<'_>| it.kind() == "ERROR" || (it.bytes().is_empty() && it.is_leaf());
    let mut faulty_lines: Vec<u32> = Vec::new();
    for fault in root.descendants().filter(is_fault) {
        // What an error node holds may have parsed well, apart from its loose tokens.
        let loose = fault.children_with_comments().filter(|it| it.is_leaf() && !it.is_comment());
        faulty_lines.extend(loose.chain(fault.is_leaf().then_some(fault)).map(Node::line));
    }
    faulty_lines.sort_unstable();
    faulty_lines.dedup();
    let texts: Vec<&str> = source.parsed.text.lines().collect();
    let is_indented = source.language.family() == "python";
    for symbol in &mut record.symbols {
        let last = symbol.line_end.max(blocks.end(symbol.name_line));
        if !source.may_take(last.saturating_sub(symbol.line_start) as usize) {
            return;
        }
        let from = &faulty_lines[faulty_lines.partition_point(|it| *it < symbol.line_start)..];
        let faults = &from[..from.partition_point(|it| *it <= last)];
        if faults.is_empty() {
            continue;
        }
        let is_text = |line: &u32| {
            is_indented
                || *line > symbol.line_end
                || (faults.binary_search(line).is_ok()
                    && has_loose_quote(texts.get(*line as usize - 1)))
        };
        for line in (symbol.line_start..=last).filter(is_text) {
            let text = texts.get(line as usize - 1).copied().unwrap_or_default();
            if !text.trim().is_empty() {
                symbol.context.add(Fingerprint::of_text(text), (line, line));
            }
        }
    }
}

/// Whether a comment may really be the inside of a string.
fn has_loose_quote(line: Option<&&str>) -> bool {
    line.is_some_and(|line| {
        let quoted = line.split_once(['"', '\'', '`']).map_or("", |(_, rest)| rest);
        ["//", "/*", "#", "--"].iter().any(|mark| quoted.contains(mark))
    })
}
