//! Starting the server as a client would, and having it store and find a probe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Check;
use crate::environment;
use crate::failure::{Failure, Result};
use crate::flags::Flags;

const PATIENCE: Duration = Duration::from_mins(1);
const FIX: &str = "Mend the faults above. `moorline serve --verbose` shows what the server does.";

pub(super) fn check(name: &'static str, flags: &Flags) -> Result<Check> {
    let mut command = Command::new(environment::own_program());
    command.arg("serve");
    if let Some(project) = &flags.project {
        command.arg("--project").arg(project);
    }
    let (listed_after, report) = call(command, "self_test")
        .ok_or_else(|| Failure::unavailable("the server did not answer", FIX))?;
    let started = format!("the server listed its tools after {} ms", listed_after.as_millis());
    Ok(match (report["found_by_keyword"] == true, report["found_by_meaning"] == true) {
        (true, true) => {
            Check::ok(name, format!("{started}, and found a probe by word and by meaning"))
        }
        (true, false) => Check::warning(
            name,
            format!("{started}, and found a probe by word only"),
            "See `model` above.",
        ),
        _ => Check::fault(name, report["message"].as_str().unwrap_or("a probe was not found"), FIX),
    })
}

/// Starts a server, and gives how long its tool list took, and the result of `tool`.
pub(super) fn call(mut command: Command, tool: &str) -> Option<(Duration, Value)> {
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let outcome = converse(&mut server, tool);
    let _ = server.kill().and_then(|()| server.wait());
    outcome
}

fn converse(server: &mut Child, tool: &str) -> Option<(Duration, Value)> {
    let (started, mut input, output) =
        (Instant::now(), server.stdin.take()?, BufReader::new(server.stdout.take()?));
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        output.lines().map_while(std::io::Result::ok).try_for_each(|line| sender.send(line))
    });
    let mut ask = |method: &str, params: Value| {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        writeln!(input, "{request}").ok()?;
        serde_json::from_str::<Value>(&lines.recv_timeout(PATIENCE).ok()?)
            .ok()?
            .get("result")
            .cloned()
    };
    let client = json!({ "name": "moorline doctor", "version": moorline_tools::VERSION });
    ask(
        "initialize",
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
    )?;
    ask("tools/list", json!({}))?;
    let listed_after = started.elapsed();
    Some((listed_after, ask("tools/call", json!({ "name": tool }))?["structuredContent"].take()))
}
