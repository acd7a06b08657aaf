//! A disk that fills up or turns read-only: a real one, in a mount namespace of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::json;

use super::{all_titles, assert_says};
use crate::support::{Sandbox, fact, skip};

/// A sandbox whose `MOORLINE_HOME` is a file system of 8 MiB.
struct SmallDisk {
    sandbox: Sandbox,
    /// Keeps the namespace alive until its input closes.
    holder: Child,
}

impl SmallDisk {
    fn new() -> Option<Self> {
        let mut sandbox = Sandbox::offline().on_sqlite();
        sandbox.write("guide.md", "# Guide\n\nA walnut has a shell.\n");
        sandbox.write("cart.py", "def total():\n    return 1\n");
        std::fs::create_dir(&sandbox.home).unwrap();
        let script = r#"mount -t tmpfs -o size=8m small "$MOORLINE_HOME" && echo mounted && cat"#;
        let mut unshare = sandbox.program("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-c", script]);
        let mounted = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok().and_then(
            |mut holder| {
                let said = BufReader::new(holder.stdout.take()?).lines().next()?;
                said.is_ok().then_some(holder)
            },
        );
        let Some(holder) = mounted else {
            skip("`unshare`, and leave to make a user namespace");
            return None;
        };
        let (target, project) = (holder.id().to_string(), sandbox.project.display().to_string());
        let enter = ["nsenter", "--user", "--mount", "--preserve-credentials", "--target", &target];
        sandbox.launcher =
            enter.into_iter().chain(["env", "--chdir", &project]).map(str::to_owned).collect();
        Some(Self { sandbox, holder })
    }

    fn shell(&self, script: &str) {
        let mut shell = self.sandbox.program(&self.sandbox.launcher[0]);
        let script = format!("cd \"$MOORLINE_HOME\" && {script}");
        let output = shell.args(&self.sandbox.launcher[1..]).args(["sh", "-c", &script]).output();
        assert!(output.as_ref().unwrap().status.success(), "{script}: {output:?}");
    }

    /// Takes all the room but so many KiB.
    fn fill(&self, spared: u32) {
        self.shell(&format!("cat /dev/zero >>ballast; truncate --size=-{spared}K ballast"));
    }

    fn assert_whole(&self) {
        assert_says(&self.sandbox.json(&["doctor"])["checks"][1], "is whole and takes writes");
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = self.holder.kill();
        let _ = self.holder.wait();
    }
}

#[test]
fn a_full_disk_refuses_writes_keeps_reads_and_heals_when_there_is_room() {
    let Some(disk) = SmallDisk::new() else { return };
    let mut server = disk.sandbox.serve();
    let mut kept = vec!["first".to_owned()];
    server.remember(fact("first", "walnut"));
    // The disk runs out at another point of a write each time.
    for spared in [0, 4, 20, 64, 200] {
        disk.fill(spared);
        let error = loop {
            let title = format!("note {}", kept.len());
            match server.attempt("remember_note", fact(&title, &"pebble ".repeat(2000))) {
                (error, true) => break error,
                _ => kept.push(title),
            }
        };
        assert_eq!(error["error"], "unavailable");
        assert_says(&error["message"], "full");
        assert_eq!(server.call("health", json!({}))["status"], "unavailable");
        disk.sandbox.write("guide.md", format!("# Guide\n\n{}", "More words. ".repeat(9000)));
        assert_eq!(server.search("walnut"), ["first"]);
        assert_eq!(all_titles(&mut server), kept);
        disk.shell("rm ballast");
        kept.push(format!("after {spared}"));
        server.remember(fact(kept.last().unwrap(), "room again"));
        assert_ne!(server.call("health", json!({}))["status"], "unavailable");
    }
    drop(server);
    assert_eq!(all_titles(&mut disk.sandbox.serve()), kept);
    disk.assert_whole();
}

#[test]
fn a_first_start_on_a_disk_that_is_nearly_full_spoils_nothing() {
    let Some(disk) = SmallDisk::new() else { return };
    for spared in [0, 4, 8, 40, 100, 300] {
        disk.shell("rm -rf ./*");
        disk.fill(spared);
        let mut server = disk.sandbox.serve();
        let (result, failed) = server.attempt("remember_note", fact("early", "walnut"));
        assert!(!failed || result["error"] == "unavailable", "{result}");
        disk.shell("rm ballast");
        server.remember(fact("late", "pebble"));
        assert_eq!(all_titles(&mut server), ["early", "late"][usize::from(failed)..]);
        assert_eq!(server.search("shell"), ["Guide"]);
    }
}

#[test]
fn notes_are_read_from_a_home_that_takes_no_writes() {
    let Some(disk) = SmallDisk::new() else { return };
    let read_only = "mount -o remount,ro,bind .";
    let full = "{ cat /dev/zero >ballast; true; }";
    let cases = [(read_only, "Read-only file system"), (full, "No space left")];
    for (number, ((fault, cause), killed)) in
        cases.into_iter().flat_map(|case| [(case, false), (case, true)]).enumerate()
    {
        // A command closes the store, and a killed server leaves its last commits in the log.
        let word = format!("marker{number}");
        let text = format!("{word} is about `total`");
        if killed {
            disk.sandbox.serve().remember(fact(&word, &text));
        } else {
            disk.sandbox.json(&["remember", &word, &text]);
        }
        disk.shell(fault);
        let mut server = disk.sandbox.serve();
        let found = &server.call("semantic_search", json!({ "query": word }))["items"][0];
        assert!(found["title"] == word && found["freshness"]["state"] == "fresh", "{found}");
        assert_eq!(server.titles("recent_context", json!({}))[0], word);
        let large = fact("refused", &"pebble ".repeat(90_000));
        let error = server.refused("remember_note", large, "unavailable");
        let message = error["message"].as_str().unwrap();
        assert!(message.contains(cause) || message.contains("disk is full"), "{message}");
        assert_eq!(server.call("health", json!({}))["status"], "unavailable");

        disk.shell("mount -o remount,rw,bind . && rm -f ballast");
        server.remember(fact(&format!("later {number}"), "it takes writes again"));
        drop(server);
        disk.assert_whole();
    }
}
