//! Tells the macros in a declaration from its types and names, by their spelling and their place.

use super::conditionals::{directive, lines};
use super::stand_in::{Braces, Writer};
use crate::outline::lexer::{Dialect, lex};
use crate::parse::Node;

/// Words that may stand between the start of a declaration and its type.
pub(super) const SPECIFIERS: [&str; 12] = [
    "const",
    "consteval",
    "constexpr",
    "explicit",
    "extern",
    "friend",
    "inline",
    "mutable",
    "static",
    "typedef",
    "virtual",
    "volatile",
];
const TYPE_KEYWORDS: [&str; 4] = ["class", "enum", "struct", "union"];
/// Other words that are never the name being declared.
const KEYWORDS: [&str; 18] = [
    "auto",
    "bool",
    "char",
    "double",
    "float",
    "int",
    "long",
    "namespace",
    "private",
    "protected",
    "public",
    "short",
    "signed",
    "template",
    "typename",
    "unsigned",
    "using",
    "void",
];
/// Words that may follow a function's parameters.
const TRAILING: [&str; 5] = ["const", "final", "noexcept", "override", "requires"];

/// Whether a word is spelt as macros are.
pub(super) fn is_macro(word: &str) -> bool {
    word.len() > 1
        && word.contains(|c: char| c.is_ascii_uppercase())
        && word.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && word
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// Also the reserved words of compilers and kernels, such as `__init` and `__declspec`.
fn may_be_annotation(word: &str) -> bool {
    is_macro(word) || word.starts_with("__")
}

fn is_keyword(word: &str) -> bool {
    SPECIFIERS.contains(&word) || TYPE_KEYWORDS.contains(&word) || KEYWORDS.contains(&word)
}

impl Writer<'_> {
    /// If a macro that the grammar would stumble on starts at `at`, the place after what is hidden of it.
    pub(super) fn hide_macro(&mut self, at: usize) -> Option<usize> {
        let (it, word) = (&self.statement, self.text(at));
        if !self.is_word(at) || is_keyword(word) {
            return None;
        }
        let close = (self.text(at + 1) == "(").then(|| self.partners[at + 1]).flatten();
        let after = close.unwrap_or(at) + 1;
        let is_hidden = if self.scopes.last() == Some(&Braces::Enum) {
            let is_entry = matches!(it.last, "" | ",");
            it.parentheses == 0 && !it.has_value && is_entry == close.is_some()
        } else if matches!(word, "__attribute__" | "__declspec") {
            true
        } else if it.has_value || it.angles > 0 {
            false
        } else if !may_be_annotation(word) {
            !it.has_type && it.parentheses == 0 && self.is_before_type_and_name(at)
        } else if it.parentheses > 0 {
            self.annotates_parameter(at, after)
        } else if TYPE_KEYWORDS.contains(&it.last) {
            // `class API Cart {`
            let opens = it.last == "class"
                || matches!(self.text(after + 1), "{" | ":" | "final" | "<" | "::");
            self.is_word(after) && self.text(after) != "final" && opens
        } else if it.has_type {
            it.last != "->" && (it.has_parameters || self.annotates_name(at, after))
        } else {
            self.is_before_declaration(at, after)
        };
        if is_hidden { Some(after) } else { self.hide_arguments(at, close?) }
    }

    /// `API(int) total(` and `TEST_CASE("empty") {` keep their word, and the second its parentheses.
    fn hide_arguments(&mut self, at: usize, close: usize) -> Option<usize> {
        let (it, word, next) = (&self.statement, self.text(at), self.text(close + 1));
        if it.has_type || it.has_value || it.parentheses > 0 || !is_macro(word) {
            return None;
        }
        if next == "{" && it.last.is_empty() && self.scopes.last() != Some(&Braces::Type) {
            for at in [at, at + 1, close] {
                self.show(self.code[at]);
            }
            // C needs a type before the name, so the word is cut in two.
            if let [_, .., space, name] = &mut self.out[self.code[at].bytes()] {
                (*space, *name) = (b' ', b'f');
            }
            self.statement.last = ")";
        } else if (self.is_word(close + 1) && !TRAILING.contains(&next)) || next == "*" {
            self.show(self.code[at]);
            (self.statement.last, self.statement.has_type) = (word, true);
        } else {
            return None;
        }
        Some(close + 1)
    }

    /// `API int total(`, `Q_OBJECT public:`, `DECLARE_THING(x);`
    fn is_before_declaration(&self, at: usize, after: usize) -> bool {
        let ends = |at: usize| matches!(self.text(at), "" | "}");
        let next = self.text(after);
        ends(after)
            || (self.statement.last == "explicit" && self.is_word(after))
            || matches!(next, "~" | "[")
            || (next == ";" && self.text(at).contains('_'))
            || (is_macro(next) && ends(after + 1))
            || (after > at + 1 && is_macro(next) && self.text(after + 1) == "(")
            || self.starts_with_type(after)
    }

    /// `int WINAPI main(`, `int count GUARDED_BY(mutex);`, `int primes[] PRIMES;`
    fn annotates_name(&self, at: usize, after: usize) -> bool {
        let (it, next) = (&self.statement, self.text(after));
        let is_before_name = self.is_word(after)
            && !TRAILING.contains(&next)
            && it.last != "::"
            && (after == at + 1 || !may_be_annotation(next))
            && !(it.opens == Braces::Type && next == "final");
        is_before_name || (matches!(next, ";" | "=") && (it.last == "]" || self.follows_name(at)))
    }

    /// `IN int count`, `int count UNUSED`, `void __user *data`, `(WINAPI *callback)(`
    fn annotates_parameter(&self, at: usize, after: usize) -> bool {
        let (last, next) = (self.statement.last, self.text(after));
        if matches!(last, "(" | ",") {
            let is_convention = last == "("
                && next == "*"
                && [self.text(after + 2), self.text(after + 3)] == [")", "("];
            return after == at + 1 && (is_convention || self.starts_with_type(after));
        }
        let is_before_name =
            self.text(at).starts_with("__") && (self.is_word(after) || next == "*");
        (is_before_name && !SPECIFIERS.contains(&last) && !TYPE_KEYWORDS.contains(&last))
            || (matches!(next, "," | ")") && (last == "]" || self.follows_name(at)))
    }

    /// Whether a type and then a name stand directly before `at`.
    fn follows_name(&self, at: usize) -> bool {
        let Some(ty) = at.checked_sub(2) else { return false };
        let is_type = KEYWORDS.contains(&self.text(ty))
            || matches!(self.text(ty), "*" | "&" | ">")
            || (self.is_name(ty) && !may_be_annotation(self.text(ty)));
        is_type && self.is_name(at - 1) && self.statement.last == self.text(at - 1)
    }

    fn is_name(&self, at: usize) -> bool {
        self.is_word(at) && !is_keyword(self.text(at)) && self.text(at) != "operator"
    }

    /// A macro in lower case, as in `asmlinkage long sys_read(`.
    fn is_before_type_and_name(&self, at: usize) -> bool {
        let third = self.text(at + 2);
        let is_type = KEYWORDS.contains(&self.text(at + 1))
            || self.text(at + 1) == "struct"
            || self.is_name(at + 1);
        let is_name = third == "*"
            || (self.is_word(at + 2) && (!may_be_annotation(third) || self.text(at + 3) == "["));
        is_type && is_name && !matches!(self.text(at), "operator" | "requires" | "concept")
    }

    /// Whether a type and then a declarator start at `at`, so that a word before them is not the type.
    fn starts_with_type(&self, mut at: usize) -> bool {
        match self.text(at) {
            // `API const char *name`, as against `DWORD const count`
            "const" | "volatile" => {
                return self.is_word(at + 1)
                    && !matches!(self.text(at + 2), ";" | "=" | "," | ")" | "[" | "(");
            }
            word if is_keyword(word) => return true,
            word if is_macro(word) && self.text(at + 1) == "(" => {
                let is_named = |close: usize| {
                    self.is_word(close + 1) && !TRAILING.contains(&self.text(close + 1))
                };
                return self.partners[at + 1].is_some_and(is_named);
            }
            _ => {}
        }
        for _ in 0..8 {
            if self.is_word(at) && self.text(at + 1) == "::" {
                at += 2;
            }
        }
        let is_annotation = is_macro(self.text(at + 1))
            && self.text(at + 1).contains('_')
            && !is_macro(self.text(at))
            && matches!(
                self.text(self.partners.get(at + 2).copied().flatten().unwrap_or(at + 1) + 1),
                ";" | "="
            );
        self.is_name(at)
            && (matches!(self.text(at + 1), "*" | "&" | "&&" | "<")
                || (self.is_word(at + 1) && !is_annotation))
    }
}

/// Where a declaration starts, with the hidden macros that stand directly before it.
pub(super) fn start_with_macros(node: Node<'_>) -> u32 {
    let from = node.preceding().next().map_or(0, |before| before.bytes().end);
    let from = if node.preceding().next().is_none() && node.parent_kind() != "translation_unit" {
        node.bytes().start
    } else {
        from
    };
    let gap = node.source(from..node.bytes().start);
    let lexemes: Vec<_> = lex(gap, Dialect::C).collect();
    let lines: Vec<_> = lines(&lexemes).collect();
    let mut start = gap.len();
    for lexeme in lines
        .into_iter()
        .rev()
        .take_while(|line| directive(line).is_none())
        .flat_map(|line| line.iter().rev())
    {
        let between = &gap[lexeme.bytes().end..start];
        if matches!(lexeme.text, ";" | "}")
            || !between.trim().is_empty()
            || between.matches('\n').count() > 1
        {
            break;
        }
        start = lexeme.start as usize;
    }
    from + start as u32
}
