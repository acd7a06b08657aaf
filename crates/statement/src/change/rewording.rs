//! Rewritten lines that do what they did: a local variable has another name, or a head other types.

use rustc_hash::FxHashMap;

use super::signature::parameters;
use crate::code::{Line, strings};
use crate::words::{is_letter, occurrences};

/// What can be changed in a piece of code without effect.
pub(super) struct Rewording<'l> {
    /// The new names of local variables, by their old ones.
    renamed: FxHashMap<&'l str, &'l str>,
    /// The number of the line that declares the function, if it takes the arguments that it took.
    head: Option<u32>,
}

impl<'l> Rewording<'l> {
    pub(super) fn of(
        name: &str,
        (before, after): (&'l [Line], &'l [Line]),
        pairs: impl Iterator<Item = (&'l Line, &'l Line)>,
    ) -> Self {
        let spells =
            |lines: &[Line], name: &str| lines.iter().any(|it| it.tokens().any(|it| it == name));
        let mut renamed = FxHashMap::default();
        for (old, new) in pairs.filter(|it| it.0.tokens().count() == it.1.tokens().count()).take(64)
        {
            for (was, is) in old.tokens().zip(new.tokens()).filter(|it| it.0 != it.1) {
                if binds(old, was) && binds(new, is) && !spells(after, was) && !spells(before, is) {
                    renamed.insert(was, is);
                }
            }
        }
        let heads = parameters(before, name).zip(parameters(after, name));
        let head = heads.filter(|(old, new)| old.0 == new.0).map(|(old, _)| old.1.number);
        Self { renamed, head }
    }

    pub(super) fn explains(&self, old: &Line, new: &Line) -> bool {
        let renamed = old.tokens().map(|it| self.renamed.get(it).copied().unwrap_or(it));
        renamed.eq(new.tokens()) || (self.head == Some(old.number) && only_types_differ(old, new))
    }
}

/// Whether a line gives a value to a local variable of this name.
fn binds(line: &Line, name: &str) -> bool {
    let is_bound = |at: usize| {
        let (before, after) =
            (line.text[..at].trim_end(), line.text[at + name.len()..].trim_start());
        let is_assigned =
            (after.starts_with('=') && !after.starts_with("==")) || after.starts_with(":=");
        let is_declared = ["for", "let", "mut", "var", "val", "const", "as"]
            .iter()
            .any(|it| before.strip_suffix(it).is_some_and(|rest| !rest.ends_with(is_letter)));
        // Neither a field nor a keyword argument.
        is_declared
            || (is_assigned && !before.contains(['.', '(', '>', '@']) && !line.text.ends_with(','))
    };
    // The first line's name is the code's own.
    line.parent.is_some()
        && name.starts_with(|it: char| it.is_lowercase() || matches!(it, '_' | '$'))
        && occurrences(&line.text, name).any(is_bound)
}

fn only_types_differ(old: &Line, new: &Line) -> bool {
    // Defaults, a body on the same line, and who may call it and how.
    let meaningful = |line: &'_ Line| -> Vec<String> {
        let is_modifier = |it: &&str| {
            matches!(
                *it,
                "async"
                    | "suspend"
                    | "static"
                    | "pub"
                    | "public"
                    | "private"
                    | "protected"
                    | "export"
                    | "throws"
                    | "synchronized"
            )
        };
        let from_value =
            line.text.find('=').or_else(|| line.text.trim_end_matches('{').rfind(" {"));
        let values = from_value.map(|at| line.text[at..].to_owned());
        line.tokens().filter(is_modifier).map(str::to_owned).chain(values).collect()
    };
    old.terms == new.terms
        && meaningful(old) == meaningful(new)
        && strings(&old.text) == strings(&new.text)
}
