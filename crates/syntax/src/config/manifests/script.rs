//! Manifests that are programs: Gradle's files, Gemfiles and gemspecs. They are read as statements
//! in blocks. A dependency goes by its package, and any other statement by its first words.

mod lexer;

use self::lexer::{Kind, Token};
use crate::config::{MAX_NESTING, Outline, Part};
use crate::record::SymbolId;
use crate::{Fingerprint, Language, Skip};

const CONTROL: &[&str] = &[
    "if", "else", "elsif", "unless", "case", "when", "switch", "for", "while", "until", "try",
    "catch", "finally", "begin", "rescue",
];
const DECLARATIONS: &[&str] = &["def", "val", "var", "const", "final", "String", "fun"];

/// A block that is being read.
struct Block {
    /// Its first token.
    first: usize,
    symbol: Option<SymbolId>,
    /// What decides whether or how the statements inside take effect.
    conditions: Vec<Part>,
}

struct Reader<'r, 't> {
    outline: &'r mut Outline<'t>,
    tokens: &'r [Token<'t>],
    is_ruby: bool,
    blocks: Vec<Block>,
    /// The conditions of the block that has just ended, for an `else`.
    ended: Vec<Part>,
    variables: Vec<String>,
}

pub(in crate::config) fn read(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let is_ruby = outline.record.language == Language::Gemfile;
    let tokens = &lexer::tokens(outline.text, is_ruby);
    let (blocks, ended, variables) = Default::default();
    let mut reader = Reader { outline, tokens, is_ruby, blocks, ended, variables };
    let mut at = 0;
    while at < tokens.len() {
        at = reader.statement(at)?;
    }
    while !reader.blocks.is_empty() {
        reader.outline.record.has_errors = true;
        reader.close(tokens.len());
    }
    reader.variables.sort_unstable();
    for token in tokens.iter().filter(|it| it.kind != Kind::String) {
        for word in token.text.split(|it: char| !it.is_alphanumeric() && it != '_') {
            if reader.variables.binary_search_by(|it| it.as_str().cmp(word)).is_ok() {
                reader.outline.variables.note_use(word, token.bytes.start);
            }
        }
    }
    Ok(part(tokens).hash)
}

fn part(tokens: &[Token<'_>]) -> Part {
    let is_layout = |at: usize| {
        tokens[at].is(&[";", "\\"])
            || (tokens[at].is(&[","]) && tokens.get(at + 1).is_some_and(|it| it.is(&[")", "]"])))
    };
    let counted = (0..tokens.len()).filter(|at| !is_layout(*at)).map(|at| &tokens[at]);
    let spelling = counted.flat_map(|it| {
        let quote = match it.kind {
            Kind::String => "'",
            Kind::Template => "\"",
            _ => "",
        };
        std::iter::once(quote).chain(it.text.lines())
    });
    let bytes = tokens.first().zip(tokens.last()).map(|(a, b)| a.bytes.start..b.bytes.end);
    Part { hash: Fingerprint::of_parts(spelling), bytes: bytes.unwrap_or_default() }
}

impl Reader<'_, '_> {
    /// Reads the statement, or the head or end of a block, at `first`. Gives the token after it.
    fn statement(&mut self, first: usize) -> Result<usize, Skip> {
        let start = &self.tokens[first];
        if start.is(&[if self.is_ruby { "end" } else { "}" }]) {
            self.close(first + 1);
            return Ok(first + 1);
        }
        let end = self.end_of_statement(first);
        let words = &self.tokens[first..end];
        let mut opens = !self.is_ruby && self.tokens.get(end).is_some_and(|it| it.is(&["{"]));
        if self.is_ruby {
            if start.is(&["else", "elsif", "when", "rescue"]) {
                self.blocks.last_mut().into_iter().for_each(|it| it.conditions.push(part(words)));
                return Ok(end);
            }
            let assigns_choice = words.windows(2).any(|it| it[0].is(&["="]) && it[1].is(CONTROL));
            opens = (start.is(CONTROL)
                || start.is(&["def"])
                || assigns_choice
                || words.iter().any(|it| it.is(&["do"])))
                && !words[words.len() - 1].is(&["end"]);
        }
        let parent = self.blocks.iter().rev().find_map(|it| it.symbol).unwrap_or(SymbolId::FILE);
        let name = if self.is_ruby {
            Self::ruby_name(words, opens)
        } else {
            self.gradle_name(words, parent)
        };
        let symbol =
            name.map(|it| self.outline.declare(parent, &it, start.bytes.start)).transpose()?;
        if let Some(id) = symbol {
            self.note_variable(id, words);
            for condition in self.blocks.iter().flat_map(|it| &it.conditions) {
                self.outline.add_context(id, condition);
            }
        }
        if !opens {
            if let Some(id) = symbol {
                self.outline.set(id, part(words));
            }
            return Ok(end);
        }
        if self.blocks.len() > MAX_NESTING {
            return Err(Skip::TooDeep);
        }
        let mut conditions = std::mem::take(&mut self.ended);
        conditions.retain(|_| start.is(&["else", "catch", "finally"]));
        // A head of one word is all in the names of the keys inside.
        conditions.extend((symbol.is_none() || words.len() > 1).then(|| part(words)));
        if conditions.len() > MAX_NESTING {
            return Err(Skip::TooDeep);
        }
        self.blocks.push(Block { first, symbol, conditions });
        Ok(end + usize::from(!self.is_ruby))
    }

    fn end_of_statement(&self, first: usize) -> usize {
        const OPERATORS: &[&str] = &[",", "=", "+", "-", "&", ".", "?", ":", "\\", "<"];
        let mut depth = 0_usize;
        for (at, token) in self.tokens.iter().enumerate().skip(first) {
            if depth == 0 && !self.is_ruby && token.is(&["{"]) {
                return at;
            }
            if depth == 0 && at > first {
                let before = &self.tokens[at - 1];
                let is_bar = before.is(&["|"]) && at > 1 && self.tokens[at - 2].is(&["|"]);
                // The statement after `if (..)` is read with its condition, and `name?` ends one.
                let is_bare_if = !self.is_ruby
                    && self.tokens[first].is(CONTROL)
                    && before.is(&[")", "else"])
                    && self.tokens[first..at].iter().filter(|it| it.starts_line).count() == 1;
                let is_predicate = self.is_ruby && before.is(&["?"]);
                let continues = (before.is(OPERATORS) && !is_predicate)
                    || is_bar
                    || is_bare_if
                    || token.is(&[".", "?", ":", "+", "&", "|"]);
                if before.is(&[";"]) || token.is(&["}"]) || (token.starts_line && !continues) {
                    return at;
                }
            }
            depth += usize::from(token.is(&["(", "[", "{"]));
            depth = depth.saturating_sub(usize::from(token.is(&[")", "]", "}"])));
        }
        self.tokens.len()
    }

    fn close(&mut self, end: usize) {
        let Some(block) = self.blocks.pop() else {
            self.outline.record.has_errors = true;
            return;
        };
        if let Some(id) = block.symbol {
            self.outline.set(id, part(&self.tokens[block.first..end]));
        }
        self.ended = block.conditions;
    }

    fn note_variable(&mut self, id: SymbolId, words: &[Token<'_>]) {
        let symbol = &self.outline.record[id];
        let name = symbol.name.rsplit('.').next().unwrap_or_default().to_owned();
        let is_extra = symbol.qualname.split('.').rev().skip(1).any(|it| it == "ext");
        let is_assigned = words.get(1).is_some_and(|it| it.is(&["="]));
        let is_local = if self.is_ruby { is_assigned } else { words[0].is(DECLARATIONS) };
        if is_local || is_extra || is_assigned {
            self.outline.variables.define(&name, id);
        }
        if is_local || is_extra {
            self.variables.push(name);
        }
    }

    fn ruby_name(words: &[Token<'_>], opens: bool) -> Option<String> {
        let path = dotted(words);
        let method = path.rsplit('.').next().unwrap_or_default();
        if method == "gem" || method.ends_with("_dependency") {
            return words.iter().find(|it| it.is_string()).map(|it| it.text.to_owned());
        }
        let is_assigned = words.get(1).is_some_and(|it| it.is(&["="]));
        let is_setting = !words[0].is(CONTROL) && (!opens || is_assigned);
        (is_setting && !method.is_empty()).then(|| method.to_owned())
    }

    fn gradle_name(&self, words: &[Token<'_>], parent: SymbolId) -> Option<String> {
        let strings = || words.iter().filter(|it| it.is_string()).map(|it| it.text);
        let argument = |name: &str| {
            let named = words.windows(3).find(|it| it[0].is(&[name]) && it[2].is_string());
            named.map(|it| it[2].text)
        };
        let catalog = words.iter().position(|it| it.is(&["libs"])).map(|at| dotted(&words[at..]));
        let package = match self.outline.record[parent].name.as_str() {
            _ if words.first()?.is(DECLARATIONS) => None,
            "plugins" => catalog.or_else(|| strings().next().map(str::to_owned)),
            "dependencies" | "constraints" => {
                let coordinates = strings().find(|it| it.contains(':') && !it.contains(' '));
                let by_names =
                    argument("group").zip(argument("name")).map(|(a, b)| format!("{a}:{b}"));
                by_names
                    .or_else(|| {
                        coordinates.map(|it| it.split(':').take(2).collect::<Vec<_>>().join(":"))
                    })
                    .or(catalog)
            }
            _ => None,
        };
        if package.is_some() || words.first()?.is(CONTROL) {
            return package;
        }
        let skipped = words.iter().take_while(|it| it.is(DECLARATIONS) || it.is(&["task"])).count();
        let path = dotted(&words[skipped..]);
        let (owner, method) = path.rsplit_once('.').unwrap_or(("", &path));
        let name = match (method, strings().next()) {
            ("register" | "named" | "create" | "getByName" | "set" | "extra", Some(name))
                if method != "set" || matches!(owner, "" | "ext" | "extra") =>
            {
                [owner, name].join(".").trim_start_matches('.').to_owned()
            }
            _ => path.trim_end_matches(".set").to_owned(),
        };
        (!name.is_empty()).then_some(name)
    }
}

/// The dotted name that these tokens start with.
fn dotted(tokens: &[Token<'_>]) -> String {
    let fits = |(at, it): &(usize, &Token<'_>)| {
        if at % 2 == 0 { it.kind == Kind::Word } else { it.is(&["."]) }
    };
    let name: String = tokens.iter().enumerate().take_while(fits).map(|(_, it)| it.text).collect();
    name.trim_end_matches('.').to_owned()
}
