//! `OpenCode`'s plugin, which is a file of Moorline's alone.

use super::Launch;

const SOURCE: &str = include_str!("opencode_plugin.mjs");
const DEFAULT_LAUNCH: &str = r#"{ words: ["moorline"], environment: {} }"#;

/// The plugin for this launch, or with none no text at all.
pub(super) fn set_plugin(text: &str, launch: Option<&Launch>) -> Result<String, String> {
    let is_ours = text.is_empty() || text.starts_with("// Written by `moorline setup`");
    match launch {
        Some(_) if !is_ours => Err("Moorline did not write it".to_owned()),
        Some(launch) => Ok(SOURCE.replacen(DEFAULT_LAUNCH, &launch.to_json().to_string(), 1)),
        None => Ok(if is_ours { String::new() } else { text.to_owned() }),
    }
}
