//! The reference MCP memory server's file: an entity becomes a note, and a relation a link.

use std::collections::HashSet;

use moorline_memory::links::Link;
use moorline_memory::notes::{Kind, NoteText};
use moorline_memory::{Error, Result};
use moorline_store::Time;

use super::past;
use crate::import::Importer;
use crate::input::{Fields, Input, MOST_RECORD_BYTES};
use crate::record::{Record, derived_id};

struct Graph {
    project: String,
    /// The file has no times.
    time: Time,
    /// The ids of its entities. A relation may name one that was never made.
    entities: HashSet<String>,
}

pub(super) fn read(input: &Input, into: &mut Importer<'_>) -> Result<()> {
    let mut graph = Graph { project: into.here()?, time: input.modified, entities: HashSet::new() };
    input.lines(MOST_RECORD_BYTES, |_, line| {
        if let Ok(name) = fields(line, into).and_then(|mut it| it.required(&["name"])) {
            graph.entities.insert(graph.id(&name));
        }
        Ok(())
    })?;
    input.lines(MOST_RECORD_BYTES, |number, line| {
        let records =
            fields(line, into).and_then(|mut fields| match fields.word(&["type"]).as_deref() {
                Some("entity") => Ok(vec![graph.entity(fields)?]),
                Some("relation") => Ok(vec![graph.relation(fields)?]),
                Some(_) => {
                    into.report.skip("lines that are neither entity nor relation");
                    Ok(Vec::new())
                }
                None => Err(Error::invalid("it has no `type`")),
            });
        into.take_all(format_args!("line {number}"), records)?;
        into.follow(input);
        Ok(())
    })
}

fn fields(line: Result<&str>, into: &mut Importer<'_>) -> Result<Fields> {
    Fields::of(into.parse(line?)?)
}

impl Graph {
    fn id(&self, name: &str) -> String {
        derived_id(&["entity", &self.project, name])
    }

    fn entity(&self, mut fields: Fields) -> Result<Record> {
        let name = fields.required(&["name"])?;
        let entity_type = fields.word(&["entity_type"]);
        let observations = fields.list(&["observations"]);
        let content = match &observations[..] {
            [] => name.clone(),
            [only] => only.clone(),
            several => format!("- {}", several.join("\n- ")),
        };
        let id = self.id(&name);
        let mut text = NoteText::new(name, content, Kind::Fact);
        (text.tags, text.metadata) = (Vec::from_iter(entity_type), fields.rest());
        Ok(Record::Note(Box::new(past::begin(id, self.project.clone(), text, self.time))))
    }

    fn relation(&self, mut fields: Fields) -> Result<Record> {
        let uri = |name: String| match self.id(&name) {
            id if self.entities.contains(&id) => format!("note://{id}"),
            _ => format!("entity:{name}"),
        };
        let link = Link {
            source: uri(fields.required(&["from"])?),
            target: uri(fields.required(&["to"])?),
            relation: fields.required(&["relation_type"])?,
            created_at: self.time,
        };
        Ok(Record::Link { project: self.project.clone(), link })
    }
}
