//! Splits a Vue, Svelte or Astro component into its scripts and the expressions of its template.
//!
//! Only what is known to be markup is marked inert. Whatever is not understood stays an occurrence.

use std::ops::Range;

use super::template::{Role, Template};
use super::{Host, Layout};
use crate::Language;

/// Attributes whose plain values name no code.
const PLAIN_ATTRIBUTES: &str = "class style id type role href src for name slot lang rel target";
/// Svelte's directives that call the function which they name.
const CALLING_DIRECTIVES: [&str; 5] = ["use", "transition", "in", "out", "animate"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Framework {
    Vue,
    Svelte,
    Astro,
}

impl Framework {
    pub(super) fn of(ending: &str) -> Option<Self> {
        match ending {
            "vue" => Some(Self::Vue),
            "svelte" => Some(Self::Svelte),
            "astro" => Some(Self::Astro),
            _ => None,
        }
    }
}

struct Scanner<'a> {
    framework: Framework,
    text: &'a str,
    at: usize,
    language: Language,
    scripts: Vec<Range<usize>>,
    template: Template,
}

pub(super) fn read(framework: Framework, text: &str) -> Host<'_> {
    let language =
        if framework == Framework::Astro { Language::TypeScript } else { Language::JavaScript };
    let mut scanner = Scanner {
        framework,
        text,
        at: 0,
        language,
        scripts: Vec::new(),
        template: Template::default(),
    };
    scanner.front_matter();
    while scanner.at < text.len() {
        scanner.step();
    }
    let Scanner { language, scripts, mut template, .. } = scanner;
    let mut stand_in = " ".repeat(text.len());
    for script in scripts {
        stand_in.replace_range(script.clone(), &text[script.clone()]);
        // Its last statement or comment ends with it.
        if script.end < text.len() && stand_in.is_char_boundary(script.end + 1) {
            stand_in.replace_range(script.end..=script.end, "\n");
        }
    }
    let mut inert = std::mem::take(&mut template.inert);
    inert.retain(|range| !range.is_empty());
    inert.sort_by_key(|range| range.start);
    Host { language, text: text.into(), stand_in, inert, layout: Layout::Component(template) }
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Moves to the next `mark` or to the end, and gives what it passed.
    fn until(&mut self, mark: &str) -> Range<usize> {
        self.advance(self.rest().find(mark))
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> Range<usize> {
        self.advance(self.rest().find(|c| !keep(c)))
    }

    fn advance(&mut self, length: Option<usize>) -> Range<usize> {
        let start = self.at;
        self.at = length.map_or(self.text.len(), |length| start + length);
        start..self.at
    }

    fn eat(&mut self, mark: &str) -> bool {
        let is_there = self.rest().starts_with(mark);
        self.at += if is_there { mark.len() } else { 0 };
        is_there
    }

    fn front_matter(&mut self) {
        self.take_while(|c| c.is_whitespace() || c == '\u{feff}');
        if self.framework == Framework::Astro && self.eat("---") {
            let script = self.until("\n---");
            self.scripts.push(script);
        }
    }

    fn step(&mut self) {
        let passed = if self.eat("<!--") {
            self.until("-->")
        } else if self.eat("</") {
            self.until(">")
        } else if self
            .rest()
            .strip_prefix('<')
            .is_some_and(|it| it.starts_with(char::is_alphabetic))
        {
            return self.element();
        } else if self.framework == Framework::Vue && self.eat("{{") {
            let expression = self.until("}}");
            return self.template.expression(self.text, expression, Role::Read);
        } else if self.framework != Framework::Vue && self.rest().starts_with('{') {
            let inside = self.braces();
            return self.template.block(self.text, inside);
        } else {
            _ = self.eat("<") || self.eat("{");
            self.take_while(|c| !matches!(c, '<' | '{'))
        };
        self.template.skip(passed);
    }

    /// Moves past the braces that open here, and gives what is between them.
    fn braces(&mut self) -> Range<usize> {
        let (start, mut depth) = (self.at + 1, 0_usize);
        while let Some(mark) = self.rest().find(['{', '}', '"', '\'']) {
            self.at += mark + 1;
            match self.text.as_bytes()[self.at - 1] {
                b'{' => depth += 1,
                b'}' if depth == 1 => return start..self.at - 1,
                b'}' => depth -= 1,
                // A quote that its line does not close is an apostrophe in markup.
                quote => {
                    let end = self.rest().find([char::from(quote), '\n', '<']);
                    self.at += end
                        .filter(|&end| self.rest().as_bytes()[end] == quote)
                        .map_or(0, |end| end + 1);
                }
            }
        }
        self.at = self.text.len();
        start..self.at
    }

    fn element(&mut self) {
        self.eat("<");
        let tag = self.take_while(|c| !c.is_whitespace() && !matches!(c, '>' | '/'));
        let (name, mut lang) = (&self.text[tag.clone()], "");
        self.template.tag(name, tag);
        loop {
            self.take_while(char::is_whitespace);
            if self.eat("/>") || self.rest().is_empty() {
                return;
            }
            if self.eat(">") {
                break;
            }
            if let Some(("lang" | "type", value)) = self.attribute() {
                lang = value.rsplit('/').next().unwrap_or(value);
            }
        }
        match (name, lang) {
            ("script", _) => self.script(lang),
            ("style", _) => {
                let style = self.until("</style");
                let text = self.text;
                for (at, mark) in text[style.clone()].match_indices("v-bind(") {
                    let start = style.start + at + mark.len();
                    let length = text[start..style.end].find(['(', ')']).unwrap_or(0);
                    self.template.expression(text, start..start + length, Role::Read);
                }
                self.template.skip(style);
            }
            ("template", "pug" | "jade" | "haml") => _ = self.until("</template"),
            _ => {}
        }
    }

    fn script(&mut self, lang: &str) {
        let script = self.until("</script");
        self.language = match lang {
            "" | "js" | "jsx" | "javascript" | "module" => self.language,
            "ts" | "typescript" if self.language != Language::Tsx => Language::TypeScript,
            "ts" | "typescript" | "tsx" => Language::Tsx,
            _ => return,
        };
        self.scripts.push(script);
    }

    /// Reads one attribute, and gives its name and value.
    fn attribute(&mut self) -> Option<(&'a str, &'a str)> {
        let has_braces = self.framework != Framework::Vue;
        if has_braces && self.rest().starts_with('{') {
            let inside = self.braces();
            self.template.block(self.text, inside);
            return None;
        }
        let name = self.take_while(|c| !c.is_whitespace() && !matches!(c, '=' | '>' | '/'));
        self.take_while(char::is_whitespace);
        if !self.eat("=") {
            _ = name.is_empty() && self.eat("/");
            self.directive(name, false);
            return None;
        }
        self.take_while(char::is_whitespace);
        let key = &self.text[name.clone()];
        self.directive(name, true);
        let is_event = key.starts_with('@') || key.starts_with("v-on") || key.starts_with("on");
        let role = if is_event { Role::Handler } else { Role::Read };
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote));
        let is_end = |c: char| quote.map_or(c.is_whitespace() || c == '>', |it| it.starts_with(c));
        let start = self.at;
        loop {
            let value = self.take_while(|c| !(is_end(c) || has_braces && c == '{'));
            self.value(key, value, role);
            if !(has_braces && self.rest().starts_with('{')) {
                break;
            }
            let inside = self.braces();
            self.template.expression(self.text, inside, role);
            if quote.is_none() {
                break;
            }
        }
        let value = &self.text[start..self.at];
        self.eat(quote.unwrap_or_default());
        Some((key, value))
    }

    /// What stands between an attribute's quotes, outside any braces.
    fn value(&mut self, key: &str, value: Range<usize>, role: Role) {
        let text = &self.text[value.clone()];
        let is_vue = self.framework == Framework::Vue;
        if is_vue && (key.starts_with('#') || key.starts_with("v-slot") || key == "slot-scope") {
            self.template.declare(text);
        } else if is_vue && key == "v-for" {
            let names = [" in ", " of "].iter().find_map(|word| text.find(word)).unwrap_or(0);
            self.template.declare(&text[..names]);
            self.template.expression(self.text, value, role);
        } else if is_vue
            && (key.starts_with([':', '@', '.']) || key.starts_with("v-") || key == "ref")
        {
            self.template.expression(self.text, value, role);
        } else if PLAIN_ATTRIBUTES.split(' ').any(|it| it == key)
            || text.contains(' ') && !text.contains('(')
        {
            self.template.skip(value);
        }
    }

    /// An attribute's name, which may name code too: `use:tooltip`, `bind:value`, `:title`, `v-focus`.
    fn directive(&mut self, range: Range<usize>, has_value: bool) {
        let name = &self.text[range.clone()];
        let (kind, subject) = name.split_once(':').unwrap_or((name, ""));
        let subject = subject.split(['|', '.']).next().unwrap_or(subject);
        match (self.framework, kind) {
            (Framework::Svelte, "let") => self.template.declare(subject),
            (Framework::Svelte, _) if CALLING_DIRECTIVES.contains(&kind) => {
                self.template.spelt(subject, range.start, Role::Handler);
            }
            (Framework::Svelte, "bind" | "class" | "style") | (Framework::Vue, "" | "v-bind")
                if !has_value =>
            {
                self.template.spelt(subject, range.start, Role::Read);
            }
            (Framework::Vue, _) if kind.starts_with("v-") => {
                self.template.spelt(
                    kind.split('.').next().unwrap_or(kind),
                    range.start,
                    Role::Handler,
                );
            }
            _ => {}
        }
        // Vue computes a name in brackets.
        if !name.contains('[') {
            self.template.skip(range);
        }
    }
}
