#![cfg(target_os = "linux")]

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::disk::{files_under, run_short_of_space};
use crate::support::{Sandbox, binary, column};

const CURSOR: &str = "\u{feff}{\r\n  // mine\r\n  \"mcpServers\": {\r\n    \"other\": { \"command\": \"other\" }\r\n  }\r\n}\r\n";
const CODEX: &str = "# mine\nmodel = \"any\"\n\n[mcp_servers.other]\ncommand = \"other\"\n";
const HOOKS: &str = "{\n  \"hooks\": {\n    \"SessionStart\": [\n      { \"hooks\": [{ \"type\": \"command\", \"command\": \"date\" }] }\n    ]\n  }\n}\n";
const OWN_FILES: [(&str, &str); 4] = [
    (".cursor/mcp.json", CURSOR),
    (".codex/config.toml", CODEX),
    (".claude/settings.json", HOOKS),
    (".claude/CLAUDE.md", "# Mine\n"),
];

/// A home with every client, and a PATH on which no real one can be found.
fn home_with_clients() -> Sandbox {
    let mut sandbox = Sandbox::offline();
    sandbox.variables.push(("PATH", sandbox.path("bin").display().to_string()));
    for folder in [
        ".claude",
        ".cursor",
        ".codex",
        ".gemini",
        ".config/opencode",
        ".config/Claude",
        ".config/Code/User",
    ] {
        fs::create_dir_all(sandbox.path("user").join(folder)).unwrap();
    }
    for (file, text) in OWN_FILES {
        fs::write(sandbox.path("user").join(file), text).unwrap();
    }
    sandbox
}

fn read(sandbox: &Sandbox, file: &str) -> String {
    fs::read_to_string(sandbox.path("user").join(file)).unwrap()
}

fn doctor(sandbox: &Sandbox, check: &str) -> (Option<i32>, Value) {
    let output = sandbox.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    (
        output.status.code(),
        report["checks"].as_array().unwrap().iter().find(|it| it["name"] == check).unwrap().clone(),
    )
}

#[test]
fn setup_adds_its_part_once_and_removal_gives_the_files_back() {
    let sandbox = home_with_clients();
    assert!(sandbox.text(&["setup", "--dry-run"]).contains("${workspaceFolder}"));
    assert_eq!(sandbox.run(&["setup"]).status.code(), Some(2));
    assert_eq!(read(&sandbox, ".cursor/mcp.json"), CURSOR);

    let first = sandbox.json(&["setup", "--yes", "--instructions"]);
    assert_eq!(column(&first["files"], "action"), ["changed"; 19]);
    let cursor = read(&sandbox, ".cursor/mcp.json");
    assert!(
        cursor.starts_with("\u{feff}{\r\n  // mine\r\n")
            && cursor.contains("\"other\"")
            && cursor.contains("${workspaceFolder}")
    );
    assert_eq!(read(&sandbox, ".cursor/mcp.json.moorline-backup"), CURSOR);
    assert!(read(&sandbox, ".codex/config.toml").starts_with(CODEX));
    let vscode: Value =
        serde_json::from_str(&read(&sandbox, ".config/Code/User/mcp.json")).unwrap();
    let entry = json!({ "type": "stdio", "command": binary(), "args": ["serve", "--tools", "coding"], "env": { "MOORLINE_HOME": sandbox.home } });
    assert_eq!(vscode, json!({ "servers": { "moorline": entry } }));
    let hooks: Value = serde_json::from_str(&read(&sandbox, ".claude/settings.json")).unwrap();
    assert!(
        hooks["hooks"]["SessionStart"][1]["hooks"][0]["command"]
            .as_str()
            .unwrap()
            .ends_with("moorline hook session-start --client claude-code")
    );
    let allowed = hooks["permissions"]["allow"].as_array().unwrap();
    let is_allowed = |tool: &str| allowed.contains(&json!(format!("mcp__moorline__{tool}")));
    assert!(is_allowed("explore") && !is_allowed("m3_call") && !is_allowed("remember_note"));
    assert_eq!(
        column(&sandbox.json(&["setup", "--yes", "--instructions"])["files"], "action"),
        ["unchanged"; 19]
    );

    assert!(
        read(&sandbox, ".config/opencode/plugins/moorline.js")
            .contains(&json!([binary()]).to_string())
    );

    sandbox.json(&["setup", "--yes", "--remove"]);
    for made in first["files"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap()) {
        let is_own = OWN_FILES.iter().any(|(file, _)| made.ends_with(file));
        assert_eq!(std::path::Path::new(made).exists(), is_own, "{made}");
    }
    for (file, text) in OWN_FILES {
        assert_eq!(read(&sandbox, file), text);
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone_with_a_snippet() {
    let sandbox = home_with_clients();
    fs::write(sandbox.path("user/.gemini/settings.json"), "{ \"theme\": ").unwrap();
    fs::create_dir(sandbox.path("user/.turbo-quant-memory")).unwrap();
    let output = sandbox.run(&["setup", "--yes"]);
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.code() == Some(1) && said.contains("Add this by hand"), "{said}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("moorline import"));
    assert_eq!(read(&sandbox, ".gemini/settings.json"), "{ \"theme\": ");
    assert!(read(&sandbox, ".claude.json").contains("moorline"));
}

#[test]
fn odd_files_lose_nothing() {
    let sandbox = home_with_clients();
    let unclosed = "<!-- moorline:start -->\nMy own rules.\n";
    let twice = r#"{ "mcpServers": {}, "mcpServers": { "other": { "command": "other" } } }"#;
    let wide: Vec<u8> = CURSOR.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(sandbox.path("user/.claude/CLAUDE.md"), unclosed).unwrap();
    fs::write(sandbox.path("user/.gemini/settings.json"), twice).unwrap();
    fs::write(sandbox.path("user/.cursor/mcp.json"), wide).unwrap();
    for _ in 0..2 {
        assert_eq!(sandbox.run(&["setup", "--yes", "--instructions"]).status.code(), Some(1));
    }
    assert_eq!(read(&sandbox, ".gemini/settings.json"), twice);
    assert!(read(&sandbox, ".cursor/mcp.json").contains("moorline"));
    sandbox.text(&["setup", "--yes", "--remove"]);
    assert_eq!(read(&sandbox, ".claude/CLAUDE.md"), unclosed);
    assert_eq!(read(&sandbox, ".cursor/mcp.json"), CURSOR.trim_start_matches('\u{feff}'));
}

#[test]
fn a_full_disk_leaves_settings_and_clients_files_as_they_were() {
    let sandbox = home_with_clients();
    let long = "# mine\n".repeat(30_000);
    sandbox.text(&["config", "set", "redact", "true"]);
    fs::write(sandbox.home.join("config.toml"), &long).unwrap();
    fs::write(sandbox.path("user/.codex/config.toml"), &long).unwrap();
    let files = || [files_under(&sandbox.home), files_under(&sandbox.path("user"))];
    let before = files();
    let setup = ["setup", "--yes", "--client", "codex", "--no-hooks"];
    for command in [&["config", "set", "redact", "false"][..], &setup] {
        assert_eq!(run_short_of_space(&sandbox, command, false).status.code(), Some(1));
    }
    assert!(files() == before);
}

#[test]
fn commands_at_once_keep_every_change_and_the_first_back_up() {
    let sandbox = home_with_clients();
    sandbox.text(&["config", "set", "redact", "true"]);
    fs::write(sandbox.home.join("config.toml"), "\u{feff}# mine\r\nredact = true\r\n").unwrap();
    let start = |words: &[&str]| sandbox.command(words).stdout(Stdio::null()).spawn().unwrap();
    let keys: Vec<String> = (0..8).map(|number| format!("stores.s{number}.path")).collect();
    let both = |key: &String| [start(&["config", "set", key, "a.db"]), start(&["setup", "--yes"])];
    for mut command in keys.iter().flat_map(both).collect::<Vec<_>>() {
        assert!(command.wait().unwrap().success());
    }
    let settings = sandbox.json(&["config", "list"]);
    assert!(keys.iter().all(|key| settings[key] == "a.db"), "{settings}");
    let saved = fs::read_to_string(sandbox.home.join("config.toml")).unwrap();
    assert!(saved.starts_with("\u{feff}# mine\r\nredact = true\r\n"), "{saved:?}");
    assert_eq!(read(&sandbox, ".cursor/mcp.json.moorline-backup"), CURSOR);
    assert_eq!(read(&sandbox, ".claude/settings.json").matches("hook stop").count(), 1);
}

#[test]
fn a_program_under_another_name_knows_its_own_hooks() {
    let sandbox = home_with_clients();
    let program = std::path::Path::new(binary());
    let folder = tempfile::tempdir_in(program.parent().unwrap()).unwrap();
    let renamed = folder.path().join("moorline-0.1");
    fs::hard_link(program, &renamed).unwrap();
    for words in [&["setup", "--yes"][..], &["setup", "--yes"], &["setup", "--yes", "--remove"]] {
        let output = sandbox.program(renamed.to_str().unwrap()).args(words).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(read(&sandbox, ".claude/settings.json"), HOOKS);
}

#[test]
fn the_offer_for_m3_names_the_folder_that_also_holds_its_chat() {
    let sandbox = home_with_clients();
    let engine = sandbox.path("user/.m3/engine");
    fs::create_dir_all(&engine).unwrap();
    fs::write(engine.join("agent_memory.db"), "").unwrap();
    assert_eq!(sandbox.json(&["setup", "--dry-run"])["importable"][0]["path"], json!(engine));
}

#[test]
fn doctor_gives_a_fix_for_each_fault_and_setup_mends_a_moved_program() {
    let sandbox = home_with_clients().on_sqlite();
    let moved = json!({ "mcpServers": { "moorline": { "command": "/gone/moorline", "args": ["serve", "--org", "acme"] } } });
    fs::write(sandbox.path("user/.claude.json"), moved.to_string()).unwrap();
    let (status, check) = doctor(&sandbox, "Claude Code");
    assert_eq!(
        (status, &check["status"], &check["fix"]),
        (Some(1), &json!("fault"), &json!("Run `moorline setup`."))
    );

    sandbox.json(&["setup", "--yes"]);
    assert!(read(&sandbox, ".claude.json").contains("acme"));
    assert!(
        doctor(&sandbox, "Claude Code").1["detail"].as_str().unwrap().contains("does not answer")
    );
    sandbox.text(&["org", "create", "acme"]);
    let (status, check) = doctor(&sandbox, "round trip");
    assert!(
        status == Some(0) && check["detail"].as_str().unwrap().ends_with("by word only"),
        "{check}"
    );

    for suffix in ["-wal", "-shm"] {
        let _ = fs::remove_file(sandbox.home.join(format!("store.db{suffix}")));
    }
    fs::write(sandbox.home.join("store.db"), "damaged ".repeat(999)).unwrap();
    assert_eq!(doctor(&sandbox, "store").1["status"], "fault");
    fs::write(sandbox.home.join("config.toml"), "[broken").unwrap();
    assert_eq!(doctor(&sandbox, "settings").1["status"], "fault");
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    let sandbox = Sandbox::offline();
    for arguments in [&["completions", "bash"][..], &["completions", "fish"], &["man"]] {
        assert!(sandbox.text(arguments).contains("doctor"), "{arguments:?}");
    }
}

#[test]
fn setup_widens_the_hooks_of_an_earlier_release_and_keeps_the_users_own_matcher() {
    for (matcher, is_kept) in
        [("Read|Edit|MultiEdit|Write|NotebookEdit|Bash", false), ("Read", true)]
    {
        let sandbox = home_with_clients();
        let setup = || sandbox.json(&["setup", "--yes", "--client", "claude-code"]);
        let settings =
            || serde_json::from_str::<Value>(&read(&sandbox, ".claude/settings.json")).unwrap();
        setup();
        let mut earlier = settings();
        earlier["hooks"]["PostToolUse"][0]["matcher"] = matcher.into();
        fs::write(sandbox.path("user/.claude/settings.json"), earlier.to_string()).unwrap();
        setup();
        assert_eq!(settings()["hooks"]["PostToolUse"][0]["matcher"] == matcher, is_kept);
    }
}

#[test]
fn setup_upgrades_an_earlier_entry_and_keeps_the_users_flags_and_list() {
    let args_after = |before: Value, sandbox: &Sandbox| {
        let entry = json!({ "mcpServers": { "moorline": { "command": "old", "args": before } } });
        fs::write(sandbox.path("user/.claude.json"), entry.to_string()).unwrap();
        sandbox.json(&["setup", "--yes", "--clients-only", "--client", "claude-code"]);
        let after: Value = serde_json::from_str(&read(sandbox, ".claude.json")).unwrap();
        after["mcpServers"]["moorline"]["args"].clone()
    };
    let sandbox = home_with_clients();
    for (before, after) in [
        (json!(["serve"]), json!(["serve", "--tools", "coding"])),
        (
            json!(["moorline", "--org", "a", "serve"]),
            json!(["serve", "--org", "a", "--tools", "coding"]),
        ),
        (json!(["serve", "--tools=all"]), json!(["serve", "--tools=all"])),
    ] {
        assert_eq!(args_after(before, &sandbox), after);
    }
    sandbox.text(&["config", "set", "tools.list", "all"]);
    assert_eq!(args_after(json!(["serve"]), &sandbox), json!(["serve"]));
}

#[test]
fn setup_ends_with_what_is_untrue_and_the_steps_left() {
    let sandbox = Sandbox::offline();
    sandbox.write("AGENTS.md", "Deploy with `scripts/deploy.sh`.\n");
    sandbox.write("scripts/deploy.sh", "echo deployed\n");
    sandbox.commit("Add the script");
    fs::remove_file(sandbox.project.join("scripts/deploy.sh")).unwrap();
    sandbox.commit("Drop the script");
    let output = sandbox.run(&["setup", "--yes", "--client", "codex"]);
    let [said, told] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success() && said.contains("Indexed 1 Markdown file"), "{said}");
    assert!(said.contains("AGENTS.md:1") && said.contains("Drop the script"), "{said}");
    assert!(told.contains("moorline model fetch") && told.contains("/hooks"), "{told}");
}

#[test]
fn doctor_notices_a_second_store_and_hooks_that_never_ran() {
    let sandbox = home_with_clients().on_sqlite();
    let entry = format!("[mcp_servers.moorline]\ncommand = {:?}\nargs = [\"serve\"]\n", binary());
    fs::write(sandbox.path("user/.codex/config.toml"), entry).unwrap();
    let detail = || doctor(&sandbox, "Codex").1["detail"].as_str().unwrap().to_owned();
    assert!(detail().contains("a second store"), "{}", detail());
    sandbox.json(&["setup", "--yes", "--clients-only", "--client", "codex"]);
    assert!(detail().contains("never run"), "{}", detail());
    sandbox.run(&["hook", "session-start", "--client", "codex"]);
    assert!(detail().starts_with("starts "), "{}", detail());
}

/// `UPDATE_EXPECT=1` writes them anew.
#[test]
fn the_plugins_have_this_version_and_the_hooks_that_setup_writes() {
    let sandbox = home_with_clients();
    fs::remove_file(sandbox.path("user/.claude/settings.json")).unwrap();
    sandbox.json(&["setup", "--yes", "--clients-only"]);
    let plugins = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../packaging/plugins");
    let program = format!("MOORLINE_HOME={} {}", sandbox.home.display(), binary());
    for (plugin, file) in
        [("claude-code", ".claude/settings.json"), ("gemini", ".gemini/settings.json")]
    {
        let written: Value =
            serde_json::from_str(&read(&sandbox, file).replace(&program, "moorline")).unwrap();
        let hooks = format!("{:#}\n", json!({ "hooks": written["hooks"] }));
        expect_test::expect_file![plugins.join(plugin).join("hooks/hooks.json")].assert_eq(&hooks);
    }
    for manifest in [
        "claude-code/.claude-plugin/plugin.json",
        "codex/.codex-plugin/plugin.json",
        "gemini/gemini-extension.json",
    ] {
        let manifest: Value =
            serde_json::from_slice(&fs::read(plugins.join(manifest)).unwrap()).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }
}
