//! The walk-through of `docs/sharing.md`, as it is printed.

use std::path::Path;

use crate::support::{Sandbox, binary};

#[test]
fn a_pull_request_fails_for_the_note_that_it_made_false_until_it_corrects_it() {
    let page = include_str!("../../../../../docs/sharing.md");
    let (script, _) = page.split_once("```sh\n").unwrap().1.split_once("```").unwrap();
    let mut sandbox = Sandbox::offline();
    let tools = sandbox.path("bin");
    std::fs::create_dir(&tools).unwrap();
    std::os::unix::fs::symlink(Path::new(binary()), tools.join("moorline")).unwrap();
    sandbox
        .variables
        .push(("PATH", format!("{}:{}", tools.display(), std::env::var("PATH").unwrap())));
    sandbox.git(&["config", "user.name", "test"]);
    sandbox.git(&["config", "user.email", "test@example.com"]);
    let mut checks = Vec::new();
    for line in script.lines() {
        let expected = i32::from(line.contains("# exits 1"));
        let output = sandbox.program("sh").args(["-c", line]).output().unwrap();
        assert_eq!(output.status.code(), Some(expected), "{line}: {output:?}");
        let Some((command, _)) = line.split_once("# exits") else { continue };
        // CI has a fresh clone and no store, and must find the same.
        let ci = sandbox.cloned(&[]);
        ci.git(&["fetch", "-q", "origin", "main:main"]);
        let output = ci.run(&command.split_whitespace().skip(1).collect::<Vec<_>>());
        checks.push((
            output.status.code(),
            String::from_utf8(output.stdout).unwrap().contains(".moorline/notes/retries."),
        ));
    }
    assert_eq!(checks, [(Some(1), true), (Some(0), false)]);
}
