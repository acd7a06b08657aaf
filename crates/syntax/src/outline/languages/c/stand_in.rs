//! What the grammar is shown of C or C++: the declarations, without macros, directives or statements.

use super::conditionals::{choose, directive};
use super::macros::SPECIFIERS;
use crate::outline::lexer::{Dialect, Lexeme, Sort, lex};

/// Keeps the time linear in a file that never closes what it opens.
const MAX_LOOK_AHEAD: usize = 400;

pub(super) fn stand_in(text: &str) -> Option<String> {
    let lexemes: Vec<_> = lex(text, Dialect::C).collect();
    let mut code = Vec::with_capacity(lexemes.len());
    let mut defines = Vec::new();
    for (line, _) in choose(&lexemes).filter(|(_, is_shown)| *is_shown) {
        match directive(line) {
            None => code.extend_from_slice(line),
            Some("define") if line.len() > 2 => defines.push((code.len(), line)),
            Some(_) => {}
        }
    }
    let mut writer = Writer {
        partners: partners(&code),
        code,
        text,
        out: vec![b' '; text.len()],
        is_in_function: false,
        scopes: Vec::new(),
        statement: Statement::default(),
    };
    let mut defines = defines.into_iter().peekable();
    let mut at = 0;
    loop {
        while let Some((before, line)) = defines.next_if(|(before, _)| *before <= at) {
            if before == at
                && writer.statement.last.is_empty()
                && writer.scopes.last() != Some(&Braces::Enum)
            {
                writer.define(line);
            }
        }
        if at >= writer.code.len() {
            return String::from_utf8(writer.out).ok();
        }
        at = writer.step(at);
    }
}

/// For each opening bracket, where the one that closes it is.
fn partners(code: &[Lexeme<'_>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; code.len()];
    let (mut parentheses, mut braces) = (Vec::new(), Vec::new());
    for (at, lexeme) in code.iter().enumerate() {
        let open = if matches!(lexeme.text, "(" | ")") { &mut parentheses } else { &mut braces };
        match lexeme.text {
            "(" | "{" => open.push(at),
            ")" | "}" => open.pop().into_iter().for_each(|opening| partners[opening] = Some(at)),
            _ => {}
        }
    }
    partners
}

/// What stands between two braces.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Braces {
    #[default]
    Code,
    Namespace,
    Type,
    Enum,
}

/// What has been written of the current declaration.
#[derive(Default)]
pub(super) struct Statement<'a> {
    /// The last lexeme, or nothing at its start.
    pub(super) last: &'a str,
    /// What a brace would open now.
    pub(super) opens: Braces,
    pub(super) parentheses: u32,
    pub(super) angles: u32,
    pub(super) has_type: bool,
    pub(super) has_parameters: bool,
    pub(super) has_value: bool,
}

pub(super) struct Writer<'a> {
    text: &'a str,
    pub(super) code: Vec<Lexeme<'a>>,
    pub(super) partners: Vec<Option<usize>>,
    pub(super) out: Vec<u8>,
    is_in_function: bool,
    pub(super) scopes: Vec<Braces>,
    pub(super) statement: Statement<'a>,
}

impl<'a> Writer<'a> {
    pub(super) fn text(&self, at: usize) -> &'a str {
        self.code.get(at).map_or("", |it| it.text)
    }

    pub(super) fn is_word(&self, at: usize) -> bool {
        self.code.get(at).is_some_and(|it| it.sort == Sort::Word)
    }

    pub(super) fn show(&mut self, lexeme: Lexeme<'_>) {
        self.out[lexeme.bytes()].copy_from_slice(&self.text.as_bytes()[lexeme.bytes()]);
    }

    /// Writes a `#define` on one line, with zeros for its value.
    fn define(&mut self, line: &[Lexeme<'_>]) {
        let has_parameters =
            line.get(3).is_some_and(|it| it.text == "(" && it.start == line[2].end());
        let head = line.iter().position(|it| has_parameters && it.text == ")").unwrap_or(2);
        line[..=head].iter().for_each(|&lexeme| self.show(lexeme));
        let end = line[line.len() - 1].bytes().end;
        if let Some(first) = line.get(head + 1) {
            self.out[first.bytes().start..end].fill(b'0');
        }
        if let Some(after) = self.out.get_mut(end) {
            *after = b'\n';
        }
    }

    /// Writes or hides what starts at `at`, and gives the place after it.
    fn step(&mut self, at: usize) -> usize {
        let lexeme = self.code[at];
        if let Some(after) = self.hide_detail(at).or_else(|| self.hide_macro(at)) {
            return after;
        }
        self.show(lexeme);
        let is_after_word = at > 0 && self.is_word(at - 1);
        let it = &mut self.statement;
        let is_outermost = it.parentheses == 0 && it.angles == 0;
        let last = std::mem::replace(&mut it.last, lexeme.text);
        match lexeme.text {
            "{" => return self.open_braces(at),
            "}" => {
                let closed = self.scopes.pop();
                let has_type = closed != Some(Braces::Namespace);
                self.statement = Statement {
                    has_type,
                    last: if has_type { "}" } else { "" },
                    ..Statement::default()
                };
            }
            ";" => *it = Statement::default(),
            ":" if matches!(last, "public" | "protected" | "private") => *it = Statement::default(),
            "(" => {
                if is_outermost && !matches!(last, "alignas" | "decltype") {
                    (it.opens, it.has_parameters) = (Braces::Code, true);
                }
                it.parentheses += 1;
            }
            ")" => it.parentheses = it.parentheses.saturating_sub(1),
            "<" if it.parentheses == 0 && !it.has_value && is_after_word && last != "operator" => {
                it.angles += 1;
            }
            ">" if it.parentheses == 0 => it.angles = it.angles.saturating_sub(1),
            _ if !is_outermost => {}
            "=" if !self.code[at.saturating_sub(3)..at].iter().any(|it| it.text == "operator") => {
                (it.opens, it.has_value) = (Braces::Code, true);
            }
            "namespace" => it.opens = Braces::Namespace,
            _ if last == "extern" && lexeme.sort == Sort::Quoted => it.opens = Braces::Namespace,
            "enum" => it.opens = Braces::Enum,
            "class" | "struct" | "union" if last != "enum" => it.opens = Braces::Type,
            word if lexeme.sort == Sort::Word => {
                it.has_type |= word != "template" && !SPECIFIERS.contains(&word);
            }
            _ => {}
        }
        at + 1
    }

    /// Hides what starts at `at` if it names no symbol and often defeats the grammar. Gives the place after it.
    fn hide_detail(&mut self, at: usize) -> Option<usize> {
        let (it, next) = (&self.statement, self.text(at + 1));
        match self.text(at) {
            "template" if next == "<" => {
                let close = self.find_outside(at + 2, &[">"])?;
                for at in [at, at + 1, close] {
                    self.show(self.code[at]);
                }
                self.statement.last = ">";
                Some(close + 1)
            }
            "extern" if next == "template" => Some(self.find_outside(at, &[";"])? + 1),
            "template" | "static_assert" if it.last.is_empty() => {
                Some(self.find_outside(at, &[";"])? + 1)
            }
            "decltype" | "noexcept" if next == "(" => {
                let close = self.partners[at + 1].filter(|&close| close > at + 2)?;
                for at in [at, at + 1, close] {
                    self.show(self.code[at]);
                }
                self.out[self.code[at + 2].bytes().start] = b'0';
                (self.statement.last, self.statement.has_type) = (")", true);
                Some(close + 1)
            }
            // A parameter's default.
            "=" if it.parentheses == 1
                && !it.has_value
                && next != "="
                && !matches!(it.last, "!" | "=" | "<") =>
            {
                self.find_outside(at, &[",", ")"])
            }
            // A constructor's initialisers.
            ":" if it.has_parameters
                && it.parentheses == 0
                && !it.has_value
                && it.opens == Braces::Code =>
            {
                let mut brace = self.find_outside(at, &["{"])?;
                while !matches!(self.text(brace - 1), ")" | "}" | ".") {
                    brace = self.find_outside(self.partners[brace]? + 1, &["{"])?;
                }
                Some(brace)
            }
            "signals" | "Q_SIGNALS" if next == ":" && it.last.is_empty() => Some(at + 2),
            "slots" | "Q_SLOTS"
                if next == ":" && matches!(it.last, "public" | "protected" | "private") =>
            {
                Some(at + 1)
            }
            _ => None,
        }
    }

    /// The first of `wanted` from `at` on that is in no brackets, if the declaration has one nearby.
    fn find_outside(&self, mut at: usize, wanted: &[&str]) -> Option<usize> {
        let mut angles = 0;
        for _ in 0..MAX_LOOK_AHEAD {
            match self.text(at) {
                text if wanted.contains(&text) && (angles == 0 || !matches!(text, "," | ">")) => {
                    return Some(at);
                }
                "(" | "{" => at = self.partners[at]?,
                "<" if self.is_word(at - 1) && !matches!(self.text(at + 1), "<" | "=") => {
                    angles += 1;
                }
                ">" if angles > 0 => angles -= 1,
                "" | ";" | ")" | "}" => return None,
                _ => {}
            }
            at += 1;
        }
        None
    }

    /// Writes the types that are declared among the statements from `at` to `end`.
    fn local_types(&mut self, mut at: usize, end: usize) {
        // A local type's methods may have local types, without end.
        if self.is_in_function {
            return;
        }
        self.is_in_function = true;
        let outer = std::mem::take(&mut self.scopes);
        while at < end {
            let is_type = match self.text(at) {
                "typedef" => true,
                "using" => self.text(at + 2) == "=",
                "class" | "enum" | "struct" | "union" => {
                    matches!(self.text(at + 2), "{" | ":" | "final")
                }
                _ => false,
            };
            let is_first = matches!(self.text(at - 1), ";" | "{" | "}");
            let semicolon = (is_type && is_first).then(|| self.find_outside(at, &[";"])).flatten();
            let Some(semicolon) = semicolon else {
                at += 1;
                continue;
            };
            self.statement = Statement::default();
            while at <= semicolon {
                at = self.step(at);
            }
        }
        (self.scopes, self.is_in_function) = (outer, false);
    }

    fn open_braces(&mut self, at: usize) -> usize {
        let it = &self.statement;
        let opens = if it.parentheses == 0 { it.opens } else { Braces::Code };
        match self.partners[at] {
            Some(close) if opens == Braces::Code => {
                self.show(self.code[close]);
                self.statement.last = "}";
                if self.statement.parentheses == 0 && !self.statement.has_value {
                    self.local_types(at + 1, close);
                    self.statement = Statement::default();
                }
                close + 1
            }
            _ => {
                self.scopes.push(opens);
                self.statement = Statement::default();
                at + 1
            }
        }
    }
}
