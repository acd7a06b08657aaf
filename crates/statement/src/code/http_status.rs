//! Notes give an HTTP status by its number, and code mostly by its name.

use std::ops::Range;

use crate::words::{fold, is_letter};

const NAMES: [(u16, &str); 26] = [
    (201, "Created"),
    (202, "Accepted"),
    (204, "No Content"),
    (206, "Partial Content"),
    (301, "Moved Permanently"),
    (302, "Found"),
    (303, "See Other"),
    (304, "Not Modified"),
    (307, "Temporary Redirect"),
    (308, "Permanent Redirect"),
    (400, "Bad Request"),
    (401, "Unauthorized"),
    (403, "Forbidden"),
    (404, "Not Found"),
    (405, "Method Not Allowed"),
    (406, "Not Acceptable"),
    (409, "Conflict"),
    (410, "Gone"),
    (413, "Payload Too Large"),
    (415, "Unsupported Media Type"),
    (422, "Unprocessable Entity"),
    (429, "Too Many Requests"),
    (500, "Internal Server Error"),
    (502, "Bad Gateway"),
    (503, "Service Unavailable"),
    (504, "Gateway Timeout"),
];
const OWNERS: [&str; 6] = [
    "status.HTTP_",
    "http.Status",
    "HTTPStatus.",
    "HttpStatus.",
    "StatusCode::",
    "HttpStatusCode.",
];

/// The statuses that a line names, as `http.StatusNotFound` and `HTTPStatus.NOT_FOUND` do.
pub(super) fn named_in(line: &str) -> impl Iterator<Item = (u16, Range<usize>)> {
    let owners = OWNERS.iter().filter(|_| line.contains("tatus"));
    owners.flat_map(|it| line.match_indices(it)).filter_map(|(start, owner)| {
        let rest = &line[start + owner.len()..];
        let name = &rest[..rest.find(|it| !is_letter(it)).unwrap_or(rest.len())];
        let words = fold(name.trim_start_matches(|it: char| it.is_ascii_digit() || it == '_'));
        let (code, _) = NAMES.iter().find(|it| fold(&it.1.replace(' ', "")) == words)?;
        Some((*code, start..start + owner.len() + name.len()))
    })
}

/// The identifiers by which code may name a status.
pub(crate) fn identifiers(code: u16) -> impl Iterator<Item = String> {
    NAMES.iter().filter(move |it| it.0 == code).flat_map(|(_, name)| {
        let joined = name.replace(' ', "");
        [format!("Status{joined}"), name.replace(' ', "_").to_uppercase(), joined]
    })
}
