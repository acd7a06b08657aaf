//! What the environment says about where things are.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use moorline_tree::{Checkout, ClientFolders, canonical};

use crate::failure::{Failure, Result};

/// A variable's value. An empty one counts as unset, as it does for most programs.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| expand(Path::new(&value)))
}

/// Clients pass paths from their JSON files, where no shell has expanded `~`.
pub(crate) fn expand(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// Where Claude Code and Codex keep their memories, if those are `wanted`.
pub(crate) fn client_folders(wanted: bool) -> ClientFolders {
    let folder = |variable, usual| {
        let folder = path_variable(variable).or_else(|| Some(std::env::home_dir()?.join(usual)));
        std::path::absolute(folder?).ok().filter(|_| wanted)
    };
    ClientFolders {
        claude: folder("CLAUDE_CONFIG_DIR", ".claude"),
        codex: folder("CODEX_HOME", ".codex"),
    }
}

/// Where a shell would find a program.
pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let mut places = folders
        .iter()
        .flat_map(|it| endings.iter().map(move |end| it.join(format!("{program}{end}"))));
    places.find(|place| place.is_absolute() && place.is_file())
}

/// This program, to run again. Linux still finds it after an upgrade has replaced the file.
pub(crate) fn own_program() -> PathBuf {
    let running = Some(PathBuf::from("/proc/self/exe")).filter(|link| link.exists());
    running.or_else(|| std::env::current_exe().ok()).unwrap_or_else(|| "moorline".into())
}

/// The folder of the settings and all data.
pub(crate) fn data_home() -> Result<PathBuf> {
    let platform = || {
        Some(etcetera::base_strategy::choose_native_strategy().ok()?.data_dir().join("moorline"))
    };
    let home = path_variable("MOORLINE_HOME").or_else(platform);
    home.and_then(|home| std::path::absolute(home).ok()).ok_or_else(|| {
        Failure::unavailable("there is no home folder to keep data in", "Set MOORLINE_HOME.")
    })
}

/// Whether a client has passed on a variable, such as `${workspaceFolder}`, in place of its value.
pub(crate) fn is_unexpanded(folder: &Path) -> bool {
    folder.to_string_lossy().contains("${") && !folder.is_dir()
}

/// The project's working tree. The home folder and the root are no project.
pub(crate) fn project(flag: Option<&Path>) -> Result<Option<Checkout>> {
    let variables =
        ["MOORLINE_PROJECT", "CLAUDE_PROJECT_DIR"].into_iter().filter_map(path_variable);
    let named = flag.map(expand).into_iter().chain(variables).find(|it| !is_unexpanded(it));
    if let Some(folder) = named.as_ref().filter(|folder| !folder.is_dir()) {
        let hint = "Check --project, MOORLINE_PROJECT and CLAUDE_PROJECT_DIR.";
        return Err(Failure::usage(
            format!("the project {} is not a folder", folder.display()),
            hint,
        ));
    }
    let Some(folder) = named.or_else(|| std::env::current_dir().ok()) else { return Ok(None) };
    let home = std::env::home_dir().and_then(|home| canonical(&home).ok());
    let is_project = |root: &Path| root.parent().is_some() && Some(root) != home.as_deref();
    // A repository of dotfiles in the home folder does not take in the folders below it.
    let plain = canonical(&folder).ok().map(Checkout::at);
    Ok([Checkout::discover(folder)].into_iter().chain(plain).find(|it| is_project(it.root())))
}
