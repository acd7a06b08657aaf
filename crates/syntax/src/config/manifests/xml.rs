//! The elements of Maven's and `MSBuild`'s project files. One that is told from its siblings by an
//! artifact, an id or an `Include` goes by that name.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use crate::config::{MAX_NESTING, Outline, Part};
use crate::record::SymbolId;
use crate::{Fingerprint, Language, Skip};

/// A later item of these names overrides an earlier one, or takes its version from it.
const PACKAGES: [&str; 4] = ["dependency", "plugin", "PackageReference", "PackageVersion"];

#[derive(Default)]
struct Element {
    tag: String,
    attributes: Vec<(String, String)>,
    text: String,
    children: Vec<Element>,
    /// Of its attributes, text and children.
    hash: Fingerprint,
    start_tag: Range<usize>,
    end: usize,
}

impl Element {
    fn new(tag: &BytesStart<'_>, bytes: Range<usize>) -> Option<Self> {
        let pairs = tag.attributes().map(|it| it.ok().map(|it| (it.key.0.into(), it.value.into())));
        let mut attributes: Vec<(String, String)> = pairs.collect::<Option<_>>()?;
        attributes.sort_unstable();
        Some(Self { tag: tag.name().0.into(), attributes, start_tag: bytes, ..Self::default() })
    }

    fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn child_text(&self, tag: &str) -> Option<&str> {
        self.children.iter().find(|it| it.tag == tag).map(|it| it.text.trim())
    }

    fn name(&self) -> String {
        let id = match (self.tag.as_str(), self.child_text("artifactId")) {
            ("project" | "parent", _) => None,
            (_, Some(artifact)) => {
                let parts = [self.child_text("groupId"), Some(artifact)];
                return parts.into_iter().flatten().collect::<Vec<_>>().join(":");
            }
            _ => self.child_text("id"),
        };
        let named = ["Include", "Update", "Name"].iter().find_map(|it| self.attribute(it));
        id.or(named).filter(|it| !it.is_empty()).unwrap_or(&self.tag).to_owned()
    }

    fn close(mut self, end: usize) -> Self {
        let attributes = self.attributes.iter().flat_map(|(key, value)| [&**key, value.as_str()]);
        let text = self.text.lines().map(str::trim).filter(|it| !it.is_empty());
        let own = Fingerprint::of_parts([&*self.tag].into_iter().chain(attributes).chain(text));
        self.hash = self.children.iter().fold(own, |hash, child| hash.followed_by(child.hash));
        self.end = end;
        self
    }
}

pub(in crate::config) fn read(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let file = parse(outline)?;
    let mut packages = FxHashMap::default();
    for root in &file.children {
        declare(root, SymbolId::FILE, &[], &mut packages, outline)?;
    }
    for namesakes in packages.values().filter(|it| it.len() > 1) {
        outline.link(namesakes);
    }
    Ok(file.hash)
}

fn parse(outline: &mut Outline<'_>) -> Result<Element, Skip> {
    let (mut reader, length) = (quick_xml::Reader::from_str(outline.text), outline.text.len());
    reader.config_mut().expand_empty_elements = true;
    let (mut top, mut outer) = (Element::default(), Vec::new());
    let close = |top: &mut Element, parent: Element, end| {
        let child = std::mem::replace(top, parent).close(end);
        top.children.push(child);
    };
    let read = loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let end = reader.buffer_position() as usize;
        match event {
            Ok(Event::Start(_)) if outer.len() > MAX_NESTING => return Err(Skip::TooDeep),
            Ok(Event::Start(tag)) => match Element::new(&tag, start..end) {
                Some(element) => outer.push(std::mem::replace(&mut top, element)),
                None => break start,
            },
            Ok(Event::End(_)) => outer.pop().into_iter().for_each(|it| close(&mut top, it, end)),
            Ok(Event::Text(text) | Event::DocType(text)) => top.text.push_str(&text),
            Ok(Event::CData(text)) => top.text.push_str(&text),
            Ok(Event::GeneralRef(name)) => top.text.extend(["&", &name, ";"]),
            Ok(Event::Eof) | Err(_) => break start,
            Ok(_) => {}
        }
    };
    if read < length || !outer.is_empty() {
        outline.mark_unparsed(read.min(length.saturating_sub(1))..length);
    }
    while let Some(parent) = outer.pop() {
        close(&mut top, parent, length);
    }
    Ok(top.close(length))
}

fn declare(
    element: &Element,
    parent: SymbolId,
    conditions: &[Part],
    packages: &mut FxHashMap<String, Vec<SymbolId>>,
    outline: &mut Outline<'_>,
) -> Result<(), Skip> {
    let (name, bytes) = (element.name(), element.start_tag.start..element.end);
    let id = outline.entry(parent, &name, Part { hash: element.hash, bytes })?;
    for condition in conditions {
        outline.add_context(id, condition);
    }
    if matches!(outline.record[parent].name.as_str(), "properties" | "PropertyGroup") {
        outline.variables.define(&name, id);
    } else if outline.record.language == Language::Pom && element.children.is_empty() {
        outline.variables.define(&outline.record[id].qualname, id);
    }
    if PACKAGES.contains(&element.tag.as_str()) {
        let namesakes = packages.entry(name).or_default();
        namesakes.extend((!namesakes.contains(&id)).then_some(id));
    }
    let own = element.attribute("Condition").map(|condition| Part {
        hash: Fingerprint::of_parts(condition.split_whitespace()),
        bytes: element.start_tag.clone(),
    });
    let conditions: Vec<Part> = conditions.iter().cloned().chain(own).collect();
    element.children.iter().try_for_each(|it| declare(it, id, &conditions, packages, outline))
}
