//! Rows of id and text for a namespace: JSON Lines, a JSON list or CSV.

use std::io::Read;

use moorline_memory::namespaces::{Entry, Writes};
use moorline_memory::{Error, Result};

use super::recognise::foreign;
use crate::files::unreadable;
use crate::import::Importer;
use crate::input::{
    Fields, Input, MOST_RECORD_BYTES, each_element, is_named, rest_unread, too_long,
};
use crate::record::{Record, derived_id};

/// The names of the text, best first.
pub(super) const TEXT: &[&str] = &["text", "content", "page_content", "body", "document"];
const ID: &[&str] = &["id"];
/// A title and some remarks may stand above the header.
const MOST_LINES_ABOVE: usize = 30;
/// A row put after the last. An unclosed quotation mark shows by swallowing it.
const LAST_ROW: &str = "\u{3}end of table\u{3}";

fn entry(mut fields: Fields, input: &Input, namespace: Option<&String>) -> Result<Record> {
    let text = fields.required(TEXT)?;
    let id = fields.word(ID).unwrap_or_else(|| derived_id(&[&text]));
    let own = fields.word(&["namespace"]);
    let namespace = (namespace.cloned().or(own))
        .unwrap_or_else(|| input.path.file_stem().unwrap_or_default().to_string_lossy().into());
    let updated_at = fields.time(&["updated_at"])?.unwrap_or(input.modified);
    let mut metadata = fields.object(&["metadata"]);
    for (key, value) in fields.rest() {
        // Another model's vectors are of no use here.
        if !(value.is_array() && matches!(&*key, "embedding" | "vector" | "values")) {
            metadata.entry(key).or_insert(value);
        }
    }
    Ok(Record::Entry {
        namespace,
        entry: Entry { id, text, metadata, updated_at, writes: Writes::default() },
    })
}

fn take(
    at: std::fmt::Arguments<'_>,
    row: Result<Fields>,
    input: &Input,
    into: &mut Importer<'_>,
) -> Result<()> {
    into.follow(input);
    into.take(at, row.and_then(|fields| entry(fields, input, into.options.namespace.as_ref())))
}

pub(super) fn read_lines(input: &Input, into: &mut Importer<'_>) -> Result<()> {
    input.lines(MOST_RECORD_BYTES, |number, line| {
        let row = line.and_then(|line| into.parse(line)).and_then(Fields::of);
        take(format_args!("line {number}"), row, input, into)
    })
}

pub(super) fn read_list(input: &Input, into: &mut Importer<'_>) -> Result<()> {
    let mut number = 0_u64;
    let fault = each_element(input, &[], &mut |row| {
        number += 1;
        take(format_args!("item {number}"), Fields::of(into.storable(row)), input, into)
    })?;
    if let Some(fault) = fault {
        into.report.reject(fault.at, fault.reason);
    }
    Ok(())
}

/// The row that names the columns.
pub(super) struct Header {
    line: u64,
    delimiter: u8,
    names: Vec<String>,
    /// Whether a space follows each delimiter, and so is part of no cell.
    is_spaced: bool,
}

fn reader<R: Read>(delimiter: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// The first line that some delimiter splits into names with the text's among them.
pub(super) fn header(sample: &str) -> Option<Header> {
    let lines = (1..).zip(sample.lines()).filter(|(_, line)| !line.trim().is_empty());
    let mut lone_column = None;
    for (position, (line, text)) in lines.take(MOST_LINES_ABOVE).enumerate() {
        for delimiter in *b",;\t|" {
            let Some(Ok(row)) = reader(delimiter, text.as_bytes()).records().next() else {
                continue;
            };
            let names: Vec<String> =
                row.iter().map(|it| it.trim().trim_matches('"').into()).collect();
            if names.iter().any(|name| TEXT.iter().any(|text| is_named(name, text))) {
                let several = names.iter().filter(|name| !name.is_empty()).count() > 1;
                let is_spaced = several && row.iter().skip(1).all(|name| name.starts_with(' '));
                let header = Header { line, delimiter, names, is_spaced };
                if several {
                    return Some(header);
                } else if position == 0 {
                    lone_column.get_or_insert(header);
                }
            }
        }
    }
    lone_column
}

pub(super) fn read_csv(input: &Input, into: &mut Importer<'_>) -> Result<()> {
    let fail = |error: &dyn std::fmt::Display| unreadable(&input.path, error);
    let mut sample = Vec::new();
    input.text()?.take(1 << 20).read_to_end(&mut sample).map_err(|it| fail(&it))?;
    let header = header(&String::from_utf8_lossy(&sample))
        .ok_or_else(|| foreign(&input.path, "a table with no `text` column"))?;
    let names = &header.names;
    if let Some(twice) =
        (1..names.len()).find(|at| !names[*at].is_empty() && names[..*at].contains(&names[*at]))
    {
        return Err(foreign(
            &input.path,
            &format!("a table with two columns named `{}`", names[twice]),
        ));
    }

    let mut text = input.text()?;
    for _ in 0..header.line {
        std::io::BufRead::skip_until(&mut text, b'\n').map_err(|it| fail(&it))?;
    }
    let ending = format!("\n{LAST_ROW}\n");
    let mut rows = reader(header.delimiter, text.chain(ending.as_bytes()).take(MOST_RECORD_BYTES));
    let mut row = csv::StringRecord::new();
    loop {
        let start = header.line + rows.position().line();
        let read = rows.read_record(&mut row).map_err(|error| error.to_string());
        // A quotation mark that is never closed would otherwise draw the whole file into memory.
        let read =
            if rows.get_ref().limit() == 0 { Err(too_long(MOST_RECORD_BYTES)) } else { read };
        match read {
            Ok(true) => rows.get_mut().set_limit(MOST_RECORD_BYTES),
            Ok(false) => break,
            Err(why) => return into.take(format_args!("line {start}"), Err(rest_unread(why))),
        }
        let is_blank = row.iter().all(|cell| cell.trim_matches('\u{1A}').trim().is_empty());
        if is_blank || row.as_slice() == LAST_ROW || row.iter().map(str::trim).eq(names) {
            continue;
        }
        let is_unclosed = row.as_slice().contains(LAST_ROW);
        let line_ends = row.as_slice().matches('\n').count() as u64 + u64::from(!is_unclosed);
        let line = header.line + rows.position().line().saturating_sub(line_ends);
        let fields = if is_unclosed {
            Err(Error::invalid("a quotation mark here is never closed, or the file is truncated"))
        } else {
            cells(&header, &row)
        };
        take(format_args!("line {line}"), fields, input, into)?;
    }
    Ok(())
}

fn cells(Header { names, is_spaced, .. }: &Header, row: &csv::StringRecord) -> Result<Fields> {
    let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    if row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
        return Err(Error::invalid(format!(
            "it has {} cells under {width} columns; put a text that holds the delimiter in quotation marks",
            row.len()
        )));
    }
    let pairs = names.iter().zip(row).filter(|(name, _)| !name.is_empty());
    let value = |cell: &str| if *is_spaced { cell.trim().into() } else { cell.into() };
    Ok(Fields(pairs.map(|(name, cell)| (name.clone(), value(cell))).collect()))
}
