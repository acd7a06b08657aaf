//! Which arguments Java passes to which parameters, for types known only by name.

use crate::languages::Fit;

/// Each primitive with its box. A number widens to those after it.
const PRIMITIVES: [(&str, &str); 8] = [
    ("boolean", "Boolean"),
    ("byte", "Byte"),
    ("short", "Short"),
    ("char", "Character"),
    ("int", "Integer"),
    ("long", "Long"),
    ("float", "Float"),
    ("double", "Double"),
];

/// Final classes, which no other type can be passed as.
const FINAL: [&str; 5] = ["String", "StringBuilder", "Class", "Array", "Optional"];

/// Endings by which the names of outside classes tell a supertype: a `FileReader` is a `Reader`.
const FAMILIES: [&str; 6] =
    ["InputStream", "OutputStream", "Reader", "Writer", "Exception", "Buffer"];

fn primitive(name: &str) -> Option<usize> {
    PRIMITIVES.iter().position(|(primitive, _)| *primitive == name)
}

fn boxed(name: &str) -> Option<usize> {
    PRIMITIVES.iter().position(|(_, boxed)| *boxed == name)
}

fn widens(from: usize, to: usize) -> bool {
    from == to || (0 < from && from < to && PRIMITIVES[to].0 != "char")
}

fn is_if(holds: bool, fit: Fit) -> Fit {
    if holds { fit } else { Fit::No }
}

pub(super) fn conversion(argument: &str, parameter: &str) -> Fit {
    let holds_numbers = matches!(parameter, "Object" | "Number" | "Comparable" | "Serializable");
    match (primitive(argument), primitive(parameter)) {
        (Some(from), Some(to)) => is_if(widens(from, to), Fit::Subtype),
        (Some(from), None) => is_if(holds_numbers || boxed(parameter) == Some(from), Fit::Loose),
        (None, Some(to)) => is_if(boxed(argument).is_some_and(|from| widens(from, to)), Fit::Loose),
        _ if argument == "null" => Fit::Subtype,
        _ if argument == "lambda" => {
            is_if(parameter != "Object" && !FINAL.contains(&parameter), Fit::Maybe)
        }
        _ if parameter == "Object" => Fit::Subtype,
        _ if boxed(argument).is_some() => is_if(holds_numbers, Fit::Subtype),
        _ if boxed(parameter).is_some() || FINAL.contains(&parameter) => Fit::No,
        _ if FINAL.contains(&argument) => is_if(parameter == "Serializable", Fit::Subtype),
        _ => between_classes(argument, parameter),
    }
}

fn between_classes(argument: &str, parameter: &str) -> Fit {
    let family = |name: &str| FAMILIES.into_iter().find(|family| name.ends_with(family));
    match (family(argument), family(parameter)) {
        (Some(family), _) if family == parameter => Fit::Subtype,
        (Some("Exception"), _) if parameter == "Throwable" => Fit::Subtype,
        (Some(a), Some(b)) if a != b => Fit::No,
        _ if argument == "Object" => Fit::No,
        _ => Fit::Maybe,
    }
}
