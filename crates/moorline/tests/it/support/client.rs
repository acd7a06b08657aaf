//! An MCP client over a child's standard input and output.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{column, eventually};

pub(crate) struct Client {
    pub(crate) child: Child,
    pub(crate) input: Option<ChildStdin>,
    lines: mpsc::Receiver<String>,
    last_id: u64,
    /// The tool or method that was last asked for.
    awaited: String,
    /// What arrived while a reply was awaited.
    pub(crate) notifications: Vec<Value>,
}

impl Client {
    pub(crate) fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, input, lines, last_id: 0, awaited: String::new(), notifications: Vec::new() }
    }

    pub(crate) fn initialize(&mut self, revision: &str) -> Value {
        let client = json!({ "name": "test", "version": "1" });
        let params =
            json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client });
        let reply = self.request("initialize", params);
        self.send_line(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        reply["result"].clone()
    }

    pub(crate) fn send_line(&mut self, line: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Sends a request without waiting, and gives its id.
    pub(crate) fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        params["name"].as_str().unwrap_or(method).clone_into(&mut self.awaited);
        let mut request = json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method });
        request["params"] = params;
        self.send_line(request.to_string());
        self.last_id
    }

    /// The next line, which must be JSON.
    pub(crate) fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(Duration::from_mins(2)).unwrap_or_else(|error| {
            panic!("server {} does not answer {}: {error}", self.child.id(), self.awaited)
        });
        serde_json::from_str(&line).unwrap()
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        loop {
            match self.receive() {
                reply if reply["id"] == id => return reply,
                other => self.notifications.push(other),
            }
        }
    }

    /// A tool's object, and whether it is an error. Both halves of the result must agree.
    pub(crate) fn attempt(&mut self, tool: &str, arguments: Value) -> (Value, bool) {
        let mut params = json!({ "name": tool });
        params["arguments"] = arguments;
        let reply = self.request("tools/call", params);
        let result = &reply["result"];
        assert_eq!(result["content"].as_array().map(Vec::len), Some(1), "{reply}");
        if tool == "explore" && result["isError"] != true && result["structuredContent"].is_null() {
            return (json!({ "text": result["content"][0]["text"] }), false);
        }
        let text: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"]);
        (text, result["isError"] == true)
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let (result, failed) = self.attempt(tool, arguments);
        assert!(!failed, "{tool}: {result}");
        result
    }

    /// The error of a call that must fail with `code`.
    #[track_caller]
    pub(crate) fn refused(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let (result, failed) = self.attempt(tool, arguments);
        assert!(failed && result["error"] == code, "{tool} should be {code}: {result}");
        assert!(result["hint"].as_str().is_some_and(|hint| !hint.is_empty()), "{result}");
        result
    }

    /// Kills the server, and gives the reply to request `id` if that had been written by then.
    pub(crate) fn kill_before_reply(mut self, id: u64) -> Option<Value> {
        self.child.kill().unwrap();
        let mut messages = self.lines.iter().filter_map(|it| serde_json::from_str(&it).ok());
        messages.find(|message: &Value| message["id"] == id)
    }

    /// Saves a note and gives its id.
    #[track_caller]
    pub(crate) fn remember(&mut self, arguments: Value) -> String {
        self.call("remember_note", arguments)["item"]["item_id"].as_str().unwrap().to_owned()
    }

    /// The titles that a tool lists under `items`.
    #[track_caller]
    pub(crate) fn titles(&mut self, tool: &str, arguments: Value) -> Vec<String> {
        column(&self.call(tool, arguments)["items"], "title")
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    /// The titles that a default search finds.
    #[track_caller]
    pub(crate) fn search(&mut self, query: &str) -> Vec<String> {
        self.titles("semantic_search", json!({ "query": query }))
    }

    /// Waits until the model is loaded and nothing lacks its vector.
    pub(crate) fn settle(&mut self) {
        eventually("vectors", || {
            let health = self.call("health", json!({}));
            // A store that is too busy to be examined has no count to give.
            health["status"] != "unavailable"
                && health["model"]["ready"] == true
                && health["pending_embeddings"] == 0
        });
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
