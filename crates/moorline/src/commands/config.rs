//! `config`.

use std::path::Path;

use clap::Subcommand;
use moorline_store::Deadline;
use moorline_tools::StoreLocation;
use serde_json::{Map, Value, json};

use super::Flags;
use crate::environment;
use crate::failure::Result;
use crate::session::{Lifetime, Session};
use crate::settings::{self, Settings};
use crate::terminal::{self, dim, line, list};

#[derive(Subcommand)]
pub(super) enum Config {
    /// Print a setting's value
    Get {
        /// Such as `tools.list`
        key: String,
    },
    /// Change a setting
    Set {
        /// Such as `tools.list`
        key: String,
        /// Its value; for a list, several, or one with commas
        #[arg(required = true)]
        value: Vec<String>,
    },
    /// Take a setting back to its default
    Unset {
        /// Such as `tools.list`
        key: String,
    },
    /// Print every setting, with what it does
    List,
}

impl Config {
    /// Needs no session, so that a wrong setting can be put right.
    pub(super) fn run(self, flags: &Flags) -> Result<()> {
        let home = environment::data_home()?;
        let (key, words) = match self {
            Self::List => return print_all(&in_force(&home, flags)?, flags.json),
            Self::Get { key } => {
                let is_gate = key == settings::ALLOW_DESTRUCTIVE.name;
                let settings =
                    if is_gate { in_force(&home, flags) } else { Settings::load(&home) }?;
                let result = json!({ "key": key, "value": settings.get(&key)? });
                return terminal::show(flags.json, &result, |result| bare(&result["value"]));
            }
            Self::Set { key, value } if names_model(&key) => {
                (key, value.into_iter().map(from_anywhere).collect())
            }
            Self::Set { key, value } => (key, value),
            Self::Unset { key } => (key, Vec::new()),
        };
        settings::store(&home, &key, &words)?;
        if key == settings::ALLOW_DESTRUCTIVE.name {
            let open = Settings::load(&home)?.flag(&settings::ALLOW_DESTRUCTIVE);
            Session::start_and_warn(flags, Lifetime::OneCommand)?.service.publish_gate(open)?;
        }
        let now = Settings::load(&home)?.all().into_iter().find(|(name, ..)| *name == key);
        let result = json!({ "status": "ok", "key": key, "value": now.map(|(.., value)| value) });
        terminal::show(flags.json, &result, |result| {
            format!("{} = {}", line(&result["key"]), bare(&result["value"]))
        })
    }
}

/// The settings, with the gate as a shared store has it.
fn in_force(home: &Path, flags: &Flags) -> Result<Settings> {
    let mut settings = Settings::load(home)?;
    if matches!(settings.main_store(), StoreLocation::Postgres(_)) {
        let ask = |session: Session| Ok(session.service.gate_is_open(&Deadline::none())?);
        match Session::start_and_warn(flags, Lifetime::OneCommand).and_then(ask) {
            Ok(is_open) => settings.override_flag(&settings::ALLOW_DESTRUCTIVE, is_open),
            Err(_) => terminal::tell(
                "warning",
                "the store is out of reach, so the gate is shown as this machine has it",
            ),
        }
    }
    Ok(settings)
}

fn names_model(key: &str) -> bool {
    [settings::EMBEDDING_MODEL.name, settings::RERANK_MODEL.name].contains(&key)
}

/// A model's name, or its folder by a path that servers find from any other.
fn from_anywhere(model: String) -> String {
    let folder = Some(Path::new(&model)).filter(|it| it.is_relative() && it.is_dir());
    let absolute = folder.and_then(|it| moorline_tree::canonical(it).ok());
    absolute.and_then(|it| it.into_os_string().into_string().ok()).unwrap_or(model)
}

fn print_all(settings: &Settings, json: bool) -> Result<()> {
    settings.warnings().for_each(|warning| terminal::tell("warning", &warning));
    let all = settings.all();
    let values: Map<_, _> =
        all.iter().map(|(name, _, value)| (name.clone(), value.clone())).collect();
    terminal::show(json, &values.into(), |_| {
        let entries = all.iter().map(|(name, key, value)| {
            format!("{} = {}\n    {}", terminal::plain(name), bare(value), dim(key.about))
        });
        entries.collect::<Vec<_>>().join("\n")
    })
}

/// A value as `config set` would take it.
fn bare(value: &Value) -> String {
    if value.is_array() {
        list(value).iter().map(line).collect::<Vec<_>>().join(",")
    } else {
        line(value)
    }
}
