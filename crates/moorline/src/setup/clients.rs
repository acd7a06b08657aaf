//! The MCP clients that `setup` knows, and where each keeps what. A new client is one entry here.

use std::path::{Path, PathBuf};

use crate::environment::{self, on_path};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ClientName {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Codex,
    Gemini,
    Vscode,
}

/// One file of a client, and what Moorline puts there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// An entry under this key of a JSON file.
    JsonServer(&'static str),
    /// An entry under `mcp_servers` of a TOML file.
    TomlServer,
    /// Claude Code's shape of hooks, which Codex shares: each event has groups of commands.
    GroupedHooks(&'static [Hook]),
    /// Cursor's: each event has commands.
    FlatHooks(&'static [Hook]),
    /// A few marked lines in a Markdown file.
    Instructions,
}

/// A client's event, the tools that it is narrowed to, and the verb of `moorline hook` that answers.
pub(crate) type Hook = (&'static str, Option<&'static str>, &'static str);

const CLAUDE_HOOKS: &[Hook] = &[
    ("SessionStart", None, "session-start"),
    ("PostToolUse", Some("Read|Edit|MultiEdit|Write|NotebookEdit|Bash"), "after-tool"),
    ("SessionEnd", None, "session-end"),
];
/// Codex reports no reads of files, and has its own transcripts.
const CODEX_HOOKS: &[Hook] = &[("SessionStart", None, "session-start")];
const CURSOR_HOOKS: &[Hook] =
    &[("sessionStart", None, "session-start"), ("postToolUse", Some("Read|Write"), "after-tool")];

pub(crate) struct Client {
    pub(crate) name: ClientName,
    pub(crate) title: &'static str,
    pub(crate) is_installed: bool,
    /// What follows `serve`, for a client that starts servers outside the project.
    pub(crate) arguments: &'static [&'static str],
    /// The server's entry first.
    pub(crate) files: Vec<(PathBuf, Part)>,
}

/// Every known client, installed or not.
pub(crate) fn all(home: &Path) -> Vec<Client> {
    let moved = |variable, usual: &str| {
        environment::path_variable(variable).unwrap_or_else(|| home.join(usual))
    };
    let (claude, codex) = (moved("CLAUDE_CONFIG_DIR", ".claude"), moved("CODEX_HOME", ".codex"));
    let claude_state = moved("CLAUDE_CONFIG_DIR", "").join(".claude.json");
    let applications = match std::env::consts::OS {
        "macos" => home.join("Library/Application Support"),
        "windows" => moved("APPDATA", "AppData/Roaming"),
        _ => moved("XDG_CONFIG_HOME", ".config"),
    };
    let (cursor, gemini) = (home.join(".cursor"), home.join(".gemini"));
    let (desktop, vscode) = (applications.join("Claude"), applications.join("Code/User"));
    let servers = Part::JsonServer("mcpServers");
    let workspace: &[&str] = &["--project", "${workspaceFolder}"];
    let client = |name, title, is_installed, arguments, files| Client {
        name,
        title,
        is_installed,
        arguments,
        files,
    };
    let has = |folder: &Path, program: &str| folder.is_dir() || on_path(program).is_some();
    vec![
        client(
            ClientName::ClaudeCode,
            "Claude Code",
            claude_state.is_file() || has(&claude, "claude"),
            &[],
            vec![
                (claude_state.clone(), servers),
                (claude.join("settings.json"), Part::GroupedHooks(CLAUDE_HOOKS)),
                (claude.join("CLAUDE.md"), Part::Instructions),
            ],
        ),
        client(
            ClientName::ClaudeDesktop,
            "Claude Desktop",
            desktop.is_dir(),
            &[],
            vec![(desktop.join("claude_desktop_config.json"), servers)],
        ),
        client(
            ClientName::Cursor,
            "Cursor",
            has(&cursor, "cursor"),
            workspace,
            vec![
                (cursor.join("mcp.json"), servers),
                (cursor.join("hooks.json"), Part::FlatHooks(CURSOR_HOOKS)),
            ],
        ),
        client(
            ClientName::Codex,
            "Codex",
            has(&codex, "codex"),
            &[],
            vec![
                (codex.join("config.toml"), Part::TomlServer),
                (codex.join("hooks.json"), Part::GroupedHooks(CODEX_HOOKS)),
                (codex.join("AGENTS.md"), Part::Instructions),
            ],
        ),
        client(
            ClientName::Gemini,
            "Gemini CLI",
            has(&gemini, "gemini"),
            &[],
            vec![
                (gemini.join("settings.json"), servers),
                (gemini.join("GEMINI.md"), Part::Instructions),
            ],
        ),
        client(
            ClientName::Vscode,
            "VS Code",
            has(&vscode, "code"),
            &[],
            vec![(vscode.join("mcp.json"), Part::JsonServer("servers"))],
        ),
    ]
}

impl Part {
    pub(crate) fn is_hooks(self) -> bool {
        matches!(self, Self::GroupedHooks(_) | Self::FlatHooks(_))
    }

    pub(crate) fn what(self) -> &'static str {
        match self {
            Self::JsonServer(_) | Self::TomlServer => "server",
            Self::GroupedHooks(_) | Self::FlatHooks(_) => "hooks",
            Self::Instructions => "instructions",
        }
    }
}
