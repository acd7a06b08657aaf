//! A check's report as SARIF 2.1.0.

use moorline_pages::{Finding, Report};
use moorline_tree::{ContentHash, is_client_memory};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::formats::{explanation, is_stored_note, unchecked};

const RULES: [(&str, &str); 4] = [
    ("gone", "A statement names something that is gone"),
    ("moved", "A statement names something by its old name or place"),
    ("contradicted", "The code says otherwise than a statement"),
    ("suspect", "What a statement speaks of has changed"),
];
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn log(report: &Report) -> Value {
    let rules = RULES.map(|(id, text)| json!({ "id": id, "shortDescription": { "text": text } }));
    let notice = |text| json!({ "level": "warning", "message": { "text": text } });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "moorline", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": unchecked(report).map(notice).collect::<Vec<_>>(),
            }],
            "results": report.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let scheme = if is_client_memory(&finding.path) { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&finding.path, ESCAPED));
    let location = if is_stored_note(finding) {
        json!({ "logicalLocations": [{ "name": finding.path }] })
    } else {
        json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": finding.line } } })
    };
    let fingerprint = ContentHash::of([&finding.path, &finding.reference, &finding.statement]);
    json!({
        "ruleId": finding.label(),
        "level": if finding.certain { "error" } else { "warning" },
        // Braces would be taken for a placeholder.
        "message": { "text": explanation(finding).replace('{', "{{").replace('}', "}}") },
        "locations": [location],
        "partialFingerprints": { "statement/v1": fingerprint.hex(16) },
    })
}
