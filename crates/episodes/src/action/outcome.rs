//! How a tool's call ended.

use serde_json::Value;

/// Of a longer output only the start and the end are looked at.
const OUTPUT_BYTES: usize = 32 << 10;
/// How the lines start in which the clients give a command's status.
const STATUS_LINES: [&str; 4] =
    ["Exit code: ", "Exit code ", "Exit Code: ", "Process exited with code "];
/// How the lines start that they put around its output.
const FRAMING: [&str; 15] = [
    "Chunk ID: ",
    "Wall time: ",
    "Original token count: ",
    "Total output lines: ",
    "Process running with session ID ",
    "Process Group PGID: ",
    "Background PIDs: ",
    "Command: ",
    "Directory: ",
    "Signal: ",
    "Error: (none)",
    "Stdout: (empty)",
    "Stderr: (empty)",
    "<untrusted_context>",
    "</untrusted_context>",
];

/// Whether a call did its work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It did.
    Passed,
    /// It ran, and did not.
    Failed,
    /// It was refused or stopped, or is still running.
    Unfinished,
    /// The client does not say.
    Unknown,
}

/// How a call ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    /// Whether it did its work.
    pub status: Status,
    /// What it printed.
    pub output: String,
}

impl Outcome {
    /// An outcome with a known status.
    pub fn new(status: Status, output: &str) -> Self {
        let output = if output.len() > 2 * OUTPUT_BYTES {
            let (start, end) = (OUTPUT_BYTES, output.len() - OUTPUT_BYTES);
            let start = &output[..output.floor_char_boundary(start)];
            let end = &output[output.ceil_char_boundary(end)..];
            // Part of a line could be part of a credential, which no rule would know.
            [
                start.rsplit_once('\n').unwrap_or_default().0,
                end.split_once('\n').unwrap_or_default().1,
            ]
            .join("\n")
        } else {
            output.to_owned()
        };
        Self { status, output }
    }

    /// A tool's response in any client's shape. Its status is `otherwise` unless it gives one.
    pub fn of(response: &Value, otherwise: Status) -> Self {
        let parsed = response.as_str().filter(|it| it.starts_with("{\""));
        let parsed = parsed.and_then(|it| serde_json::from_str::<Value>(it).ok());
        let response = parsed.as_ref().filter(|it| code(it).is_some()).unwrap_or(response);
        let text = text_of(response);
        let text = text.split("<hook_context>").next().unwrap_or_default();
        let (mut status, mut output) = (code(response).map(of_code), String::new());
        // Only the lines around the output can be the client's.
        let count = text.lines().count();
        for (position, line) in text.lines().enumerate() {
            let is_outer = position < 6 || position + 7 > count;
            let code =
                STATUS_LINES.iter().find_map(|it| line.strip_prefix(it)?.trim().parse().ok());
            if is_outer && let Some(code) = code {
                status.get_or_insert(of_code(code));
            } else if !(is_outer && FRAMING.iter().any(|it| line.starts_with(it))) {
                let labelled =
                    ["Output:", "Stdout:", "Stderr:"].iter().find_map(|it| line.strip_prefix(it));
                output.extend([labelled.map_or(line, str::trim_start), "\n"]);
            }
        }
        let has_error = response.get("error").is_some_and(|it| !it.is_null());
        Self::new(
            status.unwrap_or(if has_error { Status::Failed } else { otherwise }),
            output.trim(),
        )
    }
}

fn of_code(code: i64) -> Status {
    if code == 0 { Status::Passed } else { Status::Failed }
}

fn code(response: &Value) -> Option<i64> {
    let keys = ["exit_code", "exitCode", "exit"];
    [response, &response["metadata"]]
        .iter()
        .find_map(|it| keys.iter().find_map(|key| it[key].as_i64()))
}

/// The text of a string, of a list of parts, or of the members that hold a tool's output.
pub(crate) fn text_of(value: &Value) -> String {
    let parts: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(parts) => parts.iter().map(text_of).collect(),
        Value::Object(members) => {
            let whole = ["llmContent", "aggregated_output", "output", "text", "content", "error"];
            match whole.iter().find_map(|key| members.get(*key).filter(|it| !it.is_null())) {
                Some(whole) => return text_of(whole),
                None => ["stdout", "stderr"].iter().map(|key| text_of(&value[key])).collect(),
            }
        }
        _ => Vec::new(),
    };
    parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}
