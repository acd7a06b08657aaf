//! An outline of a file in a language that is not parsed, from its layout alone.

use moorline_scoring::analysis::identifiers;

const LONGEST_BLOCK: u32 = 60;

/// These begin a declaration at any depth.
const FUNCTIONS: &str = "def defn defun fn fun func function proc procedure sub subroutine";
/// These stand before the name that is declared.
const BEFORE_NAMES: &str = "abstract async class const data define enum export extern inline \
    instance interface let local macro module newtype private pub public rec static struct type \
    val var";
const IMPORTS: &str = "from import include open require use using";

/// Lines that seem to belong together.
pub(super) struct Block<'t> {
    /// What its first line seems to declare, or empty.
    pub(super) name: &'t str,
    pub(super) first: u32,
    pub(super) last: u32,
}

/// Every line of `text` is in one block.
pub(super) fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block<'_>> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let name = declared_name(line);
        match blocks.last_mut() {
            // A type's signature and each clause of a function repeat its name.
            Some(open)
                if number - open.first < LONGEST_BLOCK && name.is_none_or(|it| it == open.name) =>
            {
                open.last = number;
            }
            _ => blocks.push(Block { name: name.unwrap_or_default(), first: number, last: number }),
        }
    }
    blocks
}

fn declared_name(line: &str) -> Option<&str> {
    let is_in = |list: &str, word: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let starts_with_word =
        |line: &str| line.trim_start_matches('(').starts_with(char::is_alphabetic);
    let mut is_declaration = starts_with_word(line) && line.trim_end().contains([' ', '(']);
    for (_, word) in identifiers(line).take(5).filter(|_| starts_with_word(line.trim_start())) {
        if is_in(FUNCTIONS, word) {
            is_declaration = true;
        } else if !is_in(BEFORE_NAMES, word) {
            return (is_declaration && !is_in(IMPORTS, word)).then_some(word);
        }
    }
    None
}
