//! A team's server on loopback, and its members.

use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::Response;

use super::{Sandbox, eventually};

pub(crate) struct Server {
    pub(crate) child: Child,
    pub(crate) url: String,
    log: PathBuf,
}

/// The holder of a token.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) url: String,
    pub(crate) token: String,
    pub(crate) project: &'static str,
}

impl Sandbox {
    pub(crate) fn serve_http(&self, flags: &[&str]) -> Server {
        self.serve_http_at("0", flags)
    }

    pub(crate) fn serve_http_at(&self, address: &str, flags: &[&str]) -> Server {
        let (file, log) = tempfile::NamedTempFile::new_in(self.path("")).unwrap().keep().unwrap();
        let mut command = self.command(&[&["serve", "--http", address], flags].concat());
        let child = command.stdin(Stdio::null()).stderr(file).spawn().unwrap();
        let mut server = Server { child, url: String::new(), log };
        eventually("the server listens", || {
            let log = server.log();
            assert!(server.child.try_wait().unwrap().is_none(), "{log}");
            let line = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once('\n'));
            line.map(|(url, _)| url.clone_into(&mut server.url)).is_some()
        });
        server
    }

    /// A token named after its role, for an organisation that is made if need be.
    pub(crate) fn member(&self, server: &Server, org: &str, role: &str) -> Member {
        self.run(&["org", "create", org]);
        let made = self.json(&["token", "create", "--org", org, "--role", role, "--name", role]);
        let token = made["token"].as_str().unwrap().to_owned();
        Member { url: server.url.clone(), token, project: "shop" }
    }
}

impl Server {
    pub(crate) fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// `HOST:PORT`.
    pub(crate) fn address(&self) -> String {
        self.url.split_once("://").unwrap().1.to_owned()
    }

    pub(crate) fn get(&self, path: &str) -> Response<String> {
        exchange("GET", &format!("{}{path}", self.url), &[], "")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) fn exchange(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> Response<String> {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let agent = ureq::Agent::from(config.timeout_global(Some(Duration::from_mins(2))).build());
    let mut request = ureq::http::Request::builder().method(method).uri(url);
    for (name, value) in [("Content-Type", "application/json")].iter().chain(headers) {
        request = request.header(*name, *value);
    }
    let response = match method {
        "GET" => agent.run(request.body(()).unwrap()),
        _ => agent.run(request.body(body).unwrap()),
    };
    response.unwrap().map(|mut body| body.read_to_string().unwrap())
}

impl Member {
    pub(crate) fn post(&self, path: &str, headers: &[(&str, &str)], body: &str) -> (u16, Value) {
        let bearer = format!("Bearer {}", self.token);
        let own = [("Authorization", &*bearer), ("X-Moorline-Project", self.project)];
        let response =
            exchange("POST", &format!("{}{path}", self.url), &[&own, headers].concat(), body);
        (response.status().as_u16(), serde_json::from_str(response.body()).unwrap_or_default())
    }

    /// A tool's status and object, as plain JSON.
    pub(crate) fn attempt(&self, tool: &str, arguments: &Value) -> (u16, Value) {
        self.post(&format!("/v1/tools/{tool}"), &[], &arguments.to_string())
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub(crate) fn call(&self, tool: &str, arguments: &Value) -> Value {
        let (status, result) = self.attempt(tool, arguments);
        assert_eq!(status, 200, "{tool}: {result}");
        result
    }

    /// Saves a note and gives its id.
    #[track_caller]
    pub(crate) fn remember(&self, arguments: &Value) -> String {
        self.call("remember_note", arguments)["item"]["item_id"].as_str().unwrap().to_owned()
    }

    /// The result of an MCP request of the era of handshakes.
    pub(crate) fn mcp(&self, method: &str, params: &Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let version = [("MCP-Protocol-Version", "2025-11-25")];
        let (status, mut reply) = self.post("/mcp", &version, &request.to_string());
        assert_eq!(status, 200, "{reply}");
        reply["result"].take()
    }
}
