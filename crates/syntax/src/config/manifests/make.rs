//! The targets and variables of Makefiles, and the recipes and variables of justfiles.

use super::words;
use crate::config::{Outline, Part, continued_lines, indentation};
use crate::record::SymbolId;
use crate::text_blocks::is_condition;
use crate::{Fingerprint, Skip};

/// What is being read: a rule with its recipe so far, or an assignment.
struct Item<'t> {
    names: Vec<&'t str>,
    is_variable: bool,
    part: Part,
}

impl<'t> Item<'t> {
    fn new(names: Vec<&'t str>, is_variable: bool, start: usize) -> Self {
        Self {
            names,
            is_variable,
            part: Part { hash: Fingerprint::default(), bytes: start..start },
        }
    }

    fn take(&mut self, hash: Fingerprint, end: usize) {
        (self.part.hash, self.part.bytes.end) = (self.part.hash.followed_by(hash), end);
    }
}

/// Declares the items, and gives the hash of them all.
fn declare(items: Vec<Item<'_>>, outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let mut whole = Fingerprint::default();
    for Item { names, is_variable, part } in items {
        whole =
            whole.followed_by(Fingerprint::of_parts(names.iter().copied())).followed_by(part.hash);
        for name in names {
            let id = outline.entry(SymbolId::FILE, name, part.clone())?;
            if is_variable {
                outline.variables.define(name, id);
            }
        }
    }
    Ok(whole)
}

fn hash(text: &str) -> Fingerprint {
    Fingerprint::of_parts(words(text))
}

/// The text before its comment, which does not start within quotes or a `$(..)`.
fn code(line: &str) -> &str {
    let is_plain = |before: &str| {
        !before.ends_with('\\')
            && before.matches('(').count() <= before.matches(')').count()
            && ['"', '\''].iter().all(|quote| before.matches(*quote).count().is_multiple_of(2))
    };
    line.find('#').filter(|at| is_plain(&line[..*at])).map_or(line, |at| &line[..at])
}

/// The first `:` or `=` outside any `$(..)`.
fn separator(line: &str) -> Option<usize> {
    let mut depth = 0;
    line.find(|letter| {
        depth += i32::from(matches!(letter, '(' | '{')) - i32::from(matches!(letter, ')' | '}'));
        depth == 0 && matches!(letter, ':' | '=')
    })
}

pub(in crate::config) fn read_makefile(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let mut items: Vec<Item<'_>> = Vec::new();
    // The rule that an indented line belongs to, and the conditions met since its last line.
    let (mut rule, mut conditions): (Option<usize>, Vec<Fingerprint>) = (None, Vec::new());
    let mut lines = continued_lines(outline.text);
    while let Some((start, line)) = lines.next() {
        let (end, text) = (start + line.len(), code(line).trim());
        if text.is_empty() {
            continue;
        }
        let is_directive = is_condition(text) && !line.starts_with('\t');
        let is_indented =
            line.starts_with('\t') || (indentation(line) > 0 && separator(text).is_none());
        if let Some(rule) = rule.filter(|_| is_indented && !is_directive) {
            for hash in conditions.drain(..).chain([hash(line)]) {
                items[rule].take(hash, end);
            }
            continue;
        }
        let mut item = Item::new(Vec::new(), true, start);
        let mut head = words(text);
        head.retain(|it| !matches!(*it, "export" | "override" | "private"));
        match (&head[..], separator(text)) {
            _ if is_directive => {
                conditions.push(hash(text));
                item.take(hash(text), end);
            }
            (["define", name, operator @ ..], _) => {
                item.names.push(name);
                item.take(Fingerprint::of_parts(operator.iter().copied()), end);
                for (at, line) in lines.by_ref() {
                    item.take(Fingerprint::of_text(line), at + line.len());
                    if code(line).trim() == "endef" {
                        break;
                    }
                }
            }
            (_, Some(at)) if text[at..].trim_start_matches(':').starts_with('=') => {
                let target = text[..at].trim_end_matches(['+', '?', '!']);
                let mut before = words(target);
                item.names.extend(before.pop());
                let (operator, value) = text[target.len()..].split_once('=').unwrap_or_default();
                before.push(operator);
                item.take(Fingerprint::of_parts(before).followed_by(hash(value)), end);
            }
            (_, Some(at)) => {
                item = Item::new(words(&text[..at]), false, start);
                item.take(hash(&text[at + 1..]), end);
            }
            (_, None) => {
                let keyword = head.first().filter(|it| it.ends_with("include"));
                item.names.extend(keyword.or(head.first().filter(|_| text.starts_with("export "))));
                item.take(hash(text), end);
            }
        }
        if !is_directive {
            conditions.clear();
            rule = (!item.is_variable).then_some(items.len());
        }
        items.push(item);
    }
    declare(items, outline)
}

pub(in crate::config) fn read_justfile(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let mut items: Vec<Item<'_>> = Vec::new();
    let (mut has_attributes, mut in_string, mut margin) = (false, false, None);
    for (start, line) in continued_lines(outline.text).filter(|(_, it)| !it.trim().is_empty()) {
        let (end, text) = (start + line.len(), code(line).trim());
        let continues = in_string || indentation(line) > 0 || line.starts_with(['}', ')']);
        let is_recipe = items.last().is_some_and(|it| !it.is_variable);
        if !(continues && is_recipe) {
            in_string ^=
                ["'''", "\"\"\"", "```"].iter().any(|it| line.matches(it).count() % 2 == 1);
        }
        note_uses(line, start, continues && is_recipe, outline);
        if let Some(item) = items.last_mut().filter(|_| continues) {
            // A recipe may be a script in any language, whose indentation and `#!` count.
            let depth = indentation(line).abs_diff(*margin.get_or_insert(indentation(line)));
            if in_string || !line.trim_start().starts_with("# ") {
                item.take(Fingerprint(depth as u64).followed_by(hash(line)), end);
            }
            continue;
        }
        if text.is_empty() {
            continue;
        }
        margin = None;
        let earlier = items.pop_if(|_| has_attributes);
        let mut item = earlier.unwrap_or_else(|| Item::new(Vec::new(), true, start));
        has_attributes = text.starts_with('[');
        let is_letter = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
        let keyword = ["export ", "alias ", "set ", "mod "]
            .into_iter()
            .find(|it| text.starts_with(it) && (text.contains(":=") || !text.contains(':')));
        let from = keyword.map_or(usize::from(text.starts_with('@')), str::len);
        let rest = text[from..].trim_start_matches(is_letter);
        let name = &text[from..text.len() - rest.len()];
        item.names.extend((!name.is_empty()).then_some(name));
        item.is_variable = keyword.is_some() || rest.trim_start().starts_with(":=");
        item.take(hash(&text[..from]).followed_by(hash(&rest.replace(":=", " := "))), end);
        items.push(item);
    }
    declare(items, outline)
}

/// Variables stand in a recipe's `{{..}}`, and anywhere in other lines.
fn note_uses(line: &str, start: usize, is_recipe: bool, outline: &mut Outline<'_>) {
    let expressions = line.split("{{").skip(usize::from(is_recipe));
    for expression in expressions.filter_map(|it| code(it).split("}}").next()) {
        for word in expression.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)) {
            if !word.is_empty() {
                outline.variables.note_use(word, start);
            }
        }
    }
}
