//! The structure that any text shows without being parsed: indentation, `[sections]`, and the
//! conditions of templates and preprocessors.

use crate::Fingerprint;

/// The blocks of a text. Lines count from 1.
pub struct TextBlocks {
    lines: Vec<Line>,
    /// Each line that opens or switches a condition, with the one before it in its chain.
    conditions: Vec<(u32, Option<usize>)>,
}

#[derive(Clone, Copy, Default)]
struct Line {
    hash: Fingerprint,
    /// A section's header is at 0 and the margin at 1. Blank lines, comments and conditions have none.
    depth: Option<usize>,
    is_closer: bool,
    parent: Option<u32>,
    condition: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Control {
    Open,
    Switch,
    Close,
}

impl TextBlocks {
    /// Reads the text once.
    pub fn new(text: &str) -> Self {
        let mut blocks = Self { lines: Vec::new(), conditions: Vec::new() };
        let mut parents: Vec<(usize, u32)> = Vec::new();
        let (mut condition, mut outer_conditions) = (None, Vec::new());
        for (line, number) in text.lines().zip(1..) {
            let words = line.trim();
            let mut entry = Line {
                hash: Fingerprint::of_parts(words.split_whitespace()),
                depth: depth(line),
                is_closer: words.starts_with(['}', ']', ')']) || matches!(words, "end" | "fi"),
                parent: None,
                condition,
            };
            for control in controls(words) {
                match control {
                    Control::Open => outer_conditions.push(condition),
                    Control::Switch if !outer_conditions.is_empty() => {}
                    _ => {
                        condition = outer_conditions.pop().flatten();
                        continue;
                    }
                }
                blocks.conditions.push((number, condition));
                condition = Some(blocks.conditions.len() - 1);
            }
            if let Some(depth) = entry.depth {
                while parents.pop_if(|(outer, _)| *outer >= depth).is_some() {}
                entry.parent = parents.last().map(|(_, line)| *line);
                parents.push((depth, number));
            }
            blocks.lines.push(entry);
        }
        blocks
    }

    fn line(&self, number: u32) -> Line {
        self.lines.get((number as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    /// The hash of a line's words.
    pub fn hash(&self, line: u32) -> Fingerprint {
        self.line(line).hash
    }

    /// The lines that `line` is indented under, innermost first.
    pub fn parents(&self, line: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.line(line).parent, |line| self.line(*line).parent)
    }

    /// The lines of the conditions around `line`, innermost first.
    pub fn conditions(&self, line: u32) -> impl Iterator<Item = u32> {
        let chain = std::iter::successors(self.line(line).condition, |at| self.conditions[*at].1);
        chain.map(|at| self.conditions[at].0)
    }

    /// The last line of the block that `first` heads, with its closing bracket.
    pub fn end(&self, first: u32) -> u32 {
        let (mut last, Some(own)) = (first, self.line(first).depth) else { return first };
        for (line, number) in self.lines.iter().zip(1..).skip(first as usize) {
            match line.depth {
                Some(depth) if depth > own || (depth == own && line.is_closer) => last = number,
                Some(_) => break,
                None => {}
            }
        }
        last
    }
}

fn depth(line: &str) -> Option<usize> {
    let words = line.trim();
    let is_comment = ["#", "//", "-- ", ";"].iter().any(|mark| words.starts_with(mark));
    if words.is_empty() || is_comment || is_condition(words) {
        return None;
    }
    if line.starts_with('[') && words.split(" #").next().is_some_and(|it| it.trim().ends_with(']'))
    {
        return Some(0);
    }
    // YAML's lists need not be indented under their key.
    Some(1 + line.len() - line.trim_start().len() + usize::from(words.starts_with("- ")))
}

/// Whether a trimmed line starts by opening, switching or closing a condition.
pub(crate) fn is_condition(words: &str) -> bool {
    let action = words.strip_prefix("{{").or_else(|| words.strip_prefix("{%"));
    action.map_or_else(|| directive(words), template_action).is_some()
}

fn controls(words: &str) -> impl Iterator<Item = Control> {
    let actions = words
        .match_indices('{')
        .filter_map(|(at, _)| template_action(words[at + 1..].strip_prefix(['{', '%'])?));
    directive(words).into_iter().chain(actions)
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
}

/// Of Go's templates and Jinja.
fn template_action(inside: &str) -> Option<Control> {
    Some(match first_word(inside.trim_start_matches(['-', '+', ' '])) {
        "if" | "with" | "range" | "define" | "block" | "for" | "macro" => Control::Open,
        "else" | "elif" => Control::Switch,
        "end" | "endif" | "endwith" | "endblock" | "endfor" | "endmacro" => Control::Close,
        _ => return None,
    })
}

/// Of Make and the C preprocessor.
fn directive(words: &str) -> Option<Control> {
    let (is_marked, word) = (words.starts_with('#'), first_word(words.trim_start_matches('#')));
    Some(match word {
        "ifdef" | "ifndef" | "ifeq" | "ifneq" => Control::Open,
        "if" if is_marked => Control::Open,
        "else" | "elif" if is_marked => Control::Switch,
        "else" if words == "else" || words.starts_with("else ifn") => Control::Switch,
        "else" if words.starts_with("else ifeq") || words.starts_with("else ifdef") => {
            Control::Switch
        }
        "endif" => Control::Close,
        _ => return None,
    })
}
