//! One session, written as each client would record it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// A format of transcripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Claude Code's.
    Claude,
    /// Codex's, with only what the model sent and got.
    Codex,
    /// Codex's, with an event for each item too.
    CodexWithItems,
    /// Gemini CLI's JSON Lines.
    Gemini,
    /// Gemini CLI's older single document.
    GeminiDocument,
}

/// A transcript in the making. Each record is a second after the last.
pub struct Transcript {
    format: Format,
    session: String,
    folder: PathBuf,
    records: Vec<Value>,
    hour: u32,
}

impl Transcript {
    /// A session that works in `folder`.
    pub fn new(format: Format, session: &str, folder: &Path) -> Self {
        let (session, folder) = (session.to_owned(), folder.to_owned());
        let mut it = Self { format, session, folder, records: Vec::new(), hour: 0 };
        match format {
            Format::Claude => {}
            Format::Codex | Format::CodexWithItems => {
                it.codex("session_meta", json!({ "id": it.session, "cwd": it.folder }));
                it.codex_message(
                    "user",
                    "<environment_context>\n<shell>sh</shell>\n</environment_context>",
                );
            }
            Format::Gemini | Format::GeminiDocument => {
                let context = format!(
                    "<session_context>\n- **Workspace Directories:**\n  - {}\n</session_context>",
                    it.folder.display()
                );
                it.gemini("user", json!([{ "text": context }]), &[]);
            }
        }
        it
    }

    /// What follows happens in another hour of the day.
    pub fn at_hour(&mut self, hour: u32) -> &mut Self {
        self.hour = hour;
        self
    }

    /// The user speaks.
    pub fn user(&mut self, text: &str) -> &mut Self {
        match self.format {
            Format::Claude => self.claude("user", json!(text), Value::Null),
            Format::Codex | Format::CodexWithItems => {
                self.codex_message("user", text);
                self.codex_item(
                    json!({ "type": "UserMessage", "content": [{ "type": "text", "text": text }] }),
                );
            }
            Format::Gemini | Format::GeminiDocument => {
                self.gemini("user", json!([{ "text": text }]), &[]);
            }
        }
        self
    }

    /// The agent speaks.
    pub fn agent(&mut self, text: &str) -> &mut Self {
        match self.format {
            Format::Claude => {
                self.claude("assistant", json!([{ "type": "text", "text": text }]), Value::Null);
            }
            Format::Codex | Format::CodexWithItems => self.codex_message("assistant", text),
            Format::Gemini | Format::GeminiDocument => self.gemini("gemini", json!(text), &[]),
        }
        self
    }

    /// The agent replaces whole lines of a file, which is changed on disk too.
    pub fn edit(&mut self, path: &str, old: &str, new: &str) -> &mut Self {
        let file = self.folder.join(path);
        let before = std::fs::read_to_string(&file).unwrap();
        assert!(before.contains(old), "{path} lacks {old}");
        std::fs::write(&file, before.replacen(old, new, 1)).unwrap();
        let input = json!({ "file_path": file, "old_string": old, "new_string": new });
        match self.format {
            Format::Claude => self.claude_call(
                "Edit",
                input,
                "Updated.",
                false,
                json!({ "originalFile": before }),
            ),
            Format::Codex | Format::CodexWithItems => {
                let signed = |sign: &str, text: &str| {
                    text.lines().map(|it| [sign, it, "\n"].concat()).collect::<String>()
                };
                let above =
                    before[..before.find(old).unwrap()].lines().next_back().unwrap_or_default();
                let hunk = format!("@@\n {above}\n{}{}", signed("-", old), signed("+", new));
                let (id, text) = (
                    self.id(),
                    format!("*** Begin Patch\n*** Update File: {path}\n{hunk}*** End Patch"),
                );
                self.codex("response_item", json!({ "type": "custom_tool_call", "name": "apply_patch", "call_id": id, "input": text }));
                let changes =
                    json!({ file.to_str().unwrap(): { "type": "update", "unified_diff": hunk } });
                self.codex_item(json!({ "type": "FileChange", "id": id, "status": "completed", "changes": changes }));
                let output =
                    json!({ "output": "Success.", "metadata": { "exit_code": 0 } }).to_string();
                self.codex(
                    "response_item",
                    json!({ "type": "custom_tool_call_output", "call_id": id, "output": output }),
                );
            }
            Format::Gemini | Format::GeminiDocument => {
                self.gemini_call("replace", input, "Done.", json!({ "originalContent": before }));
            }
        }
        self
    }

    /// The agent runs a command.
    pub fn run(&mut self, command: &str, code: i32, output: &str) -> &mut Self {
        let input = json!({ "command": command });
        match self.format {
            Format::Claude if code == 0 => {
                self.claude_call("Bash", input, output, false, Value::Null);
            }
            Format::Claude => self.claude_call(
                "Bash",
                input,
                &format!("Exit code {code}\n{output}"),
                true,
                Value::Null,
            ),
            Format::Codex | Format::CodexWithItems => {
                let item = json!({ "type": "CommandExecution", "command": ["bash", "-lc", command], "exit_code": code, "aggregated_output": output });
                let output = format!(
                    "Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
                );
                self.codex_call("exec_command", &json!({ "cmd": command }), item, &output);
            }
            Format::Gemini | Format::GeminiDocument => {
                let status = if code == 0 { String::new() } else { format!("\nExit Code: {code}") };
                self.gemini_call(
                    "run_shell_command",
                    input,
                    &format!("Output: {output}{status}\nProcess Group PGID: 7"),
                    Value::Null,
                );
            }
        }
        self
    }

    /// The agent saves a note.
    pub fn remember(&mut self) -> &mut Self {
        match self.format {
            Format::Claude => self.claude_call(
                "mcp__moorline__remember_note",
                json!({}),
                "{}",
                false,
                Value::Null,
            ),
            Format::Codex | Format::CodexWithItems => {
                self.codex_call(
                    "remember_note",
                    &json!({}),
                    json!({ "type": "McpToolCall", "tool": "remember_note" }),
                    "{}",
                );
            }
            Format::Gemini | Format::GeminiDocument => {
                self.gemini_call("mcp_moorline_remember_note", json!({}), "{}", Value::Null);
            }
        }
        self
    }

    /// Adds a record as it is.
    pub fn record(&mut self, record: Value) -> &mut Self {
        self.records.push(record);
        self
    }

    /// The file's text.
    pub fn text(&self) -> String {
        let mut header = json!({ "sessionId": self.session, "projectHash": "0" });
        let lines =
            |records: &[Value]| records.iter().map(|it| it.to_string() + "\n").collect::<String>();
        match self.format {
            Format::GeminiDocument => {
                header["messages"] = json!(self.records);
                format!("{header:#}")
            }
            Format::Gemini => lines(&[header]) + &lines(&self.records),
            _ => lines(&self.records),
        }
    }

    /// Writes the file into a folder, and gives its path.
    pub fn save(&self, folder: &Path) -> PathBuf {
        let ending = if self.format == Format::GeminiDocument { "json" } else { "jsonl" };
        let path = folder.join(format!("session-{}.{ending}", self.session));
        std::fs::create_dir_all(folder).unwrap();
        std::fs::write(&path, self.text()).unwrap();
        path
    }

    fn id(&self) -> String {
        format!("{}-{}", self.session, self.records.len())
    }

    fn time(&self) -> String {
        format!(
            "2026-03-04T{:02}:{:02}:{:02}Z",
            self.hour,
            self.records.len() / 60,
            self.records.len() % 60
        )
    }

    fn claude(&mut self, role: &str, content: Value, details: Value) {
        let mut record = json!({ "type": role, "uuid": self.id(), "sessionId": self.session, "cwd": self.folder, "timestamp": self.time() });
        (record["message"]["content"], record["toolUseResult"]) = (content, details);
        self.records.push(record);
    }

    fn claude_call(
        &mut self,
        tool: &str,
        input: Value,
        output: &str,
        is_error: bool,
        details: Value,
    ) {
        let id = self.id();
        let mut call = json!({ "type": "tool_use", "id": id, "name": tool });
        call["input"] = input;
        self.claude("assistant", json!([call]), Value::Null);
        self.claude("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error }]), details);
    }

    fn codex(&mut self, kind: &str, payload: Value) {
        let mut record = json!({ "timestamp": self.time(), "type": kind });
        record["payload"] = payload;
        self.records.push(record);
    }

    fn codex_message(&mut self, role: &str, text: &str) {
        self.codex(
            "response_item",
            json!({ "type": "message", "role": role, "content": [{ "text": text }] }),
        );
    }

    fn codex_item(&mut self, item: Value) {
        if self.format == Format::CodexWithItems {
            let mut event = json!({ "type": "item_completed" });
            event["item"] = item;
            self.codex("event_msg", event);
        }
    }

    fn codex_call(&mut self, tool: &str, arguments: &Value, mut item: Value, output: &str) {
        let id = self.id();
        self.codex("response_item", json!({ "type": "function_call", "name": tool, "call_id": id, "arguments": arguments.to_string() }));
        item["id"] = json!(id);
        self.codex_item(item);
        self.codex(
            "response_item",
            json!({ "type": "function_call_output", "call_id": id, "output": output }),
        );
    }

    /// In JSON Lines a message is written again for each state of its calls.
    fn gemini(&mut self, kind: &str, content: Value, states: &[Value]) {
        let mut message = json!({ "id": self.id(), "timestamp": self.time(), "type": kind });
        message["content"] = content;
        for call in states {
            self.records.extend((self.format == Format::Gemini).then(|| message.clone()));
            message["toolCalls"] = json!([call]);
        }
        self.records.push(message);
    }

    fn gemini_call(&mut self, tool: &str, input: Value, output: &str, shown: Value) {
        let mut waiting = json!({ "id": self.id(), "name": tool, "status": "scheduled" });
        waiting["args"] = input;
        let mut done = waiting.clone();
        (done["status"], done["resultDisplay"]) = (json!("success"), shown);
        done["result"] = json!([{ "functionResponse": { "response": { "output": output } } }]);
        self.gemini("gemini", json!(""), &[waiting, done.clone(), done]);
    }
}
