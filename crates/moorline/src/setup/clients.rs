//! The MCP clients that `setup` knows, and where each keeps what. A new client is one entry here.

use std::path::{Path, PathBuf};

use moorline_episodes::transcript;

use crate::environment::{self, on_path};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum ClientName {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Codex,
    Gemini,
    Vscode,
    Opencode,
}

impl ClientName {
    /// As the command line spells it.
    pub(crate) fn word(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|it| it.get_name().to_owned())
            .unwrap_or_default()
    }
}

/// One file of a client, and what Moorline puts there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// An entry under this key of a JSON file.
    JsonServer(&'static str),
    /// An entry under `mcp` of a JSON file, with the program and its arguments in one list.
    ListServer,
    /// An entry under `mcp_servers` of a TOML file.
    TomlServer,
    /// Claude Code's shape of hooks, which others share: each event has groups of commands.
    /// The number is ten seconds, in the client's unit for a timeout.
    GroupedHooks(&'static [Hook], u32),
    /// Cursor's and VS Code's: each event has commands.
    FlatHooks(&'static [Hook]),
    /// A script that passes events on to the hooks.
    Plugin,
    /// A rule for each tool that only reads, in a list of a JSON file: `prefix` and the tool's name.
    AllowRules { place: [&'static str; 2], prefix: &'static str },
    /// A few marked lines in a Markdown file.
    Instructions,
}

/// A client's event, the tools that it is narrowed to, and the verb of `moorline hook` that answers.
pub(crate) type Hook = (&'static str, Option<&'static str>, &'static str);

const CLAUDE_HOOKS: &[Hook] = &[
    ("SessionStart", None, "session-start"),
    ("SubagentStart", None, "session-start"),
    ("PreToolUse", Some("Edit|MultiEdit|Write|NotebookEdit|mcp__.*moorline__.*"), "before-tool"),
    ("PostToolUse", Some("Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"), "after-tool"),
    ("PostToolUseFailure", Some("Bash|PowerShell"), "after-tool"),
    ("Stop", None, "stop"),
    ("SessionEnd", None, "session-end"),
];
/// Codex reads files with commands.
const CODEX_HOOKS: &[Hook] = &[
    ("SessionStart", None, "session-start"),
    ("SubagentStart", None, "session-start"),
    ("PreToolUse", Some("apply_patch|mcp__moorline__.*"), "before-tool"),
    ("PostToolUse", Some("Bash|apply_patch"), "after-tool"),
    ("Stop", None, "stop"),
    ("SessionEnd", None, "session-end"),
];
const GEMINI_HOOKS: &[Hook] = &[
    ("SessionStart", None, "session-start"),
    ("AfterTool", Some("read_file|replace|write_file|run_shell_command"), "after-tool"),
    ("AfterAgent", None, "stop"),
    ("SessionEnd", None, "session-end"),
];
/// VS Code knows no matchers.
const VSCODE_HOOKS: &[Hook] = &[
    ("SessionStart", None, "session-start"),
    ("SubagentStart", None, "session-start"),
    ("PreToolUse", None, "before-tool"),
    ("PostToolUse", None, "after-tool"),
];
const CURSOR_HOOKS: &[Hook] = &[
    ("sessionStart", None, "session-start"),
    ("postToolUse", Some("Read|Write|Shell"), "after-tool"),
    ("postToolUseFailure", Some("Shell"), "after-tool"),
];

pub(crate) struct Client {
    pub(crate) name: ClientName,
    pub(crate) title: &'static str,
    pub(crate) is_installed: bool,
    /// How to name the project, for a client that starts servers outside it.
    pub(crate) project_flag: Option<[&'static str; 2]>,
    /// The server's entry first.
    pub(crate) files: Vec<(PathBuf, Part)>,
    /// What the user must do before its hooks run.
    pub(crate) step_left: Option<&'static str>,
    /// The format of its transcripts and the folder that holds them, if they can be read.
    pub(crate) transcripts: Option<(transcript::Client, PathBuf)>,
}

/// Every known client, installed or not.
#[allow(clippy::too_many_lines, reason = "it is a table")]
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
    let (cursor, gemini) = (home.join(".cursor"), moved("GEMINI_CLI_HOME", "").join(".gemini"));
    let (desktop, vscode) = (applications.join("Claude"), applications.join("Code/User"));
    let opencode = moved("XDG_CONFIG_HOME", ".config").join("opencode");
    let with_comments = Some(opencode.join("opencode.jsonc")).filter(|it| it.is_file());
    let opencode_settings = with_comments.unwrap_or_else(|| opencode.join("opencode.json"));
    let servers = Part::JsonServer("mcpServers");
    let rules = |place, prefix| Part::AllowRules { place, prefix };
    let client = |name, title, is_installed, files| Client {
        name,
        title,
        is_installed,
        project_flag: (name == ClientName::Cursor).then_some(["--project", "${workspaceFolder}"]),
        files,
        step_left: (name == ClientName::Codex)
            .then_some("In Codex, open /hooks and trust Moorline's; until then it skips them."),
        transcripts: match name {
            ClientName::ClaudeCode => Some((transcript::Client::ClaudeCode, claude.clone())),
            ClientName::Codex => Some((transcript::Client::Codex, codex.clone())),
            ClientName::Gemini => Some((transcript::Client::Gemini, gemini.clone())),
            _ => None,
        },
    };
    let has = |folder: &Path, program: &str| folder.is_dir() || on_path(program).is_some();
    vec![
        client(
            ClientName::ClaudeCode,
            "Claude Code",
            claude_state.is_file() || has(&claude, "claude"),
            vec![
                (claude_state.clone(), servers),
                (claude.join("settings.json"), Part::GroupedHooks(CLAUDE_HOOKS, 10)),
                (claude.join("settings.json"), rules(["permissions", "allow"], "mcp__moorline__")),
                (claude.join("CLAUDE.md"), Part::Instructions),
            ],
        ),
        client(
            ClientName::ClaudeDesktop,
            "Claude Desktop",
            desktop.is_dir(),
            vec![(desktop.join("claude_desktop_config.json"), servers)],
        ),
        client(
            ClientName::Cursor,
            "Cursor",
            has(&cursor, "cursor"),
            vec![
                (cursor.join("mcp.json"), servers),
                (cursor.join("hooks.json"), Part::FlatHooks(CURSOR_HOOKS)),
            ],
        ),
        client(
            ClientName::Codex,
            "Codex",
            has(&codex, "codex"),
            vec![
                (codex.join("config.toml"), Part::TomlServer),
                (codex.join("hooks.json"), Part::GroupedHooks(CODEX_HOOKS, 10)),
                (codex.join("AGENTS.md"), Part::Instructions),
            ],
        ),
        client(
            ClientName::Gemini,
            "Gemini CLI",
            has(&gemini, "gemini"),
            vec![
                (gemini.join("settings.json"), servers),
                (gemini.join("settings.json"), Part::GroupedHooks(GEMINI_HOOKS, 10_000)),
                (gemini.join("settings.json"), rules(["tools", "allowed"], "mcp_moorline_")),
                (gemini.join("GEMINI.md"), Part::Instructions),
            ],
        ),
        client(
            ClientName::Vscode,
            "VS Code",
            has(&vscode, "code"),
            vec![
                (vscode.join("mcp.json"), Part::JsonServer("servers")),
                (home.join(".copilot/hooks/moorline.json"), Part::FlatHooks(VSCODE_HOOKS)),
            ],
        ),
        client(
            ClientName::Opencode,
            "OpenCode",
            has(&opencode, "opencode"),
            vec![
                (opencode_settings, Part::ListServer),
                (opencode.join("plugins/moorline.js"), Part::Plugin),
                (opencode.join("AGENTS.md"), Part::Instructions),
            ],
        ),
    ]
}

impl Part {
    pub(crate) fn is_hooks(self) -> bool {
        matches!(self, Self::GroupedHooks(..) | Self::FlatHooks(_) | Self::Plugin)
    }

    pub(crate) fn what(self) -> &'static str {
        match self {
            Self::JsonServer(_) | Self::ListServer | Self::TomlServer => "server",
            Self::GroupedHooks(..) | Self::FlatHooks(_) | Self::Plugin => "hooks",
            Self::AllowRules { .. } => "allow rules",
            Self::Instructions => "instructions",
        }
    }
}
