//! The code cells of a Jupyter notebook as one Python file. Outputs and prose count for nothing.

use std::ops::Range;

use jsonc_parser::ast::{Object, StringLit, Value};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::{Host, Layout};
use crate::parse::Lines;
use crate::{Language, Skip};

/// Cell magics whose cell is still Python.
const PYTHON_CELLS: [&str; 5] = ["%%time", "%%capture", "%%prun", "%%debug", "%%memit"];

/// Where each string of code stands, in order.
pub(super) struct Places(Vec<Place>);

struct Place {
    /// Its offset in the code.
    start: u32,
    /// Its bytes and its line in the file.
    bytes: Range<u32>,
    line: u32,
}

pub(super) fn read(file: &str) -> Result<Host<'static>, Skip> {
    let json = file.trim_start_matches('\u{feff}');
    let parsed = parse_to_ast(json, &CollectOptions::default(), &ParseOptions::default());
    let Some(Value::Object(notebook)) = parsed.ok().and_then(|it| it.value) else {
        return Err(Skip::NoNotebook);
    };
    let cells =
        notebook.get_array("cells").filter(|_| is_python(&notebook)).ok_or(Skip::NoNotebook)?;
    let (lines, shift) = (Lines::new(file), file.len() - json.len());
    // Code starts after a line break, which stands for all the lines before it.
    let (mut text, mut stand_in, mut places) = (String::from("\n"), String::from("\n"), Vec::new());
    for cell in cells.elements.iter().filter_map(Value::as_object) {
        let start = text.len();
        for string in code_of(cell) {
            let bytes = (string.range.start + shift) as u32..(string.range.end + shift) as u32;
            places.push(Place { start: text.len() as u32, line: lines.at(bytes.start), bytes });
            text.push_str(&string.value);
        }
        text.push('\n');
        without_magics(&text[start..], &mut stand_in);
    }
    let layout = Layout::Notebook(Places(places));
    Ok(Host { language: Language::Python, text: text.into(), stand_in, inert: Vec::new(), layout })
}

/// A notebook that does not say is taken for Python.
fn is_python(notebook: &Object<'_>) -> bool {
    let said = |table, key| notebook.get_object("metadata")?.get_object(table)?.get_string(key);
    let language = said("language_info", "name").or_else(|| said("kernelspec", "language"));
    language.is_none_or(|it| it.value.to_lowercase().contains("python"))
}

fn code_of<'c, 'a>(cell: &'c Object<'a>) -> Vec<&'c StringLit<'a>> {
    let is_code = cell.get_string("cell_type").is_some_and(|it| it.value == "code");
    match cell.get("source").filter(|_| is_code).map(|source| &source.value) {
        Some(Value::Array(lines)) => {
            lines.elements.iter().filter_map(Value::as_string_lit).collect()
        }
        Some(Value::StringLit(whole)) => vec![whole],
        _ => Vec::new(),
    }
}

/// Appends a cell with a number in the place of each line that is for the kernel or the shell.
fn without_magics(cell: &str, stand_in: &mut String) {
    let head = cell.trim_start();
    let is_foreign = head.starts_with("%%") && !PYTHON_CELLS.iter().any(|it| head.starts_with(it));
    let is_magic = |code: &str| {
        code.starts_with('!') && !code.starts_with("!=")
            || code.starts_with(['%', '?'])
                && code[1..].starts_with(|c: char| c.is_alphabetic() || "%?".contains(c))
    };
    let mut is_continued = false;
    for line in cell.split_inclusive('\n') {
        let (whole, code) = (line.trim_end(), line.trim());
        let is_help = code.ends_with('?') && !code.contains([' ', '#', '"', '\'']);
        let assigned =
            code.split_once('=').filter(|(name, _)| !name.contains(['(', '#', '"', '\'']));
        let value = assigned.map(|(_, value)| value.trim_start()).filter(|value| is_magic(value));
        let (magic, number) = match value {
            _ if is_foreign || is_continued => (code, ""),
            _ if is_magic(code) || is_help => (code, "0"),
            Some(value) => (value, "0"),
            None => ("", ""),
        };
        is_continued = magic.ends_with('\\');
        stand_in.push_str(&whole[..whole.len() - magic.len()]);
        stand_in.push_str(number);
        stand_in.extend(std::iter::repeat_n(' ', magic.len() - number.len()));
        stand_in.push_str(&line[whole.len()..]);
    }
}

impl Places {
    pub(super) fn lines(&self) -> Lines {
        let mut breaks = Vec::new();
        for place in &self.0 {
            breaks.resize(place.line as usize - 1, place.start - 1);
        }
        Lines(breaks)
    }

    /// The strings of the file that hold these bytes of the code.
    pub(super) fn in_file(&self, code: &Range<u32>) -> Range<u32> {
        let at = |offset: u32| {
            self.0.get(self.0.partition_point(|it| it.start <= offset).saturating_sub(1))
        };
        let ends = at(code.start).zip(at(code.end.saturating_sub(1).max(code.start)));
        ends.map_or(0..0, |(first, last)| first.bytes.start..last.bytes.end)
    }
}
