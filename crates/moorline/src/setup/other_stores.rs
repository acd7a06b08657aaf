//! The data of other memory products on this machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::environment;

pub(crate) struct OtherStore {
    pub(crate) product: &'static str,
    pub(crate) path: PathBuf,
}

/// Those that are in their usual places.
pub(crate) fn other_stores(home: &Path) -> Vec<OtherStore> {
    let turbo_quant = environment::path_variable("TQMEMORY_HOME")
        .unwrap_or_else(|| home.join(".turbo-quant-memory"));
    // The folder, since M3 keeps its chat in a second database.
    let m3 = Some(home.join(".m3/engine")).filter(|it| it.join("agent_memory.db").exists());
    let places = [
        ("Turbo Quant Memory", Some(turbo_quant)),
        ("M3 Memory", m3),
        ("the reference memory server", environment::path_variable("MEMORY_FILE_PATH")),
    ];
    let found = |(product, path): (_, Option<PathBuf>)| {
        Some(OtherStore { product, path: path.filter(|path| path.exists())? })
    };
    places.into_iter().filter_map(found).collect()
}

impl OtherStore {
    /// Runs `moorline import`, whose report goes to standard error, and says whether all came in.
    pub(crate) fn import(&self) -> bool {
        let mut command = Command::new(environment::own_program());
        command.arg("import").arg(&self.path).stdout(std::io::stderr());
        command.status().is_ok_and(|status| status.success())
    }
}
