//! `config`.

use clap::Subcommand;
use serde_json::{Map, Value, json};

use super::Flags;
use crate::environment;
use crate::failure::Result;
use crate::session::Lifetime;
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
    /// Starts no session, so that a wrong setting can be put right.
    pub(super) fn run(self, flags: &Flags) -> Result<()> {
        let home = environment::data_home()?;
        let (key, words) = match self {
            Self::List => return print_all(&Settings::load(&home)?, flags.json),
            Self::Get { key } => {
                let result = json!({ "key": key, "value": Settings::load(&home)?.get(&key)? });
                return terminal::show(flags.json, &result, |result| bare(&result["value"]));
            }
            Self::Set { key, value } => (key, value),
            Self::Unset { key } => (key, Vec::new()),
        };
        settings::store(&home, &key, &words)?;
        if key == settings::ALLOW_DESTRUCTIVE.name {
            let open = Settings::load(&home)?.flag(&settings::ALLOW_DESTRUCTIVE);
            flags.session(Lifetime::OneCommand)?.service.publish_gate(open)?;
        }
        let now = Settings::load(&home)?.all().into_iter().find(|(name, ..)| *name == key);
        let result = json!({ "status": "ok", "key": key, "value": now.map(|(.., value)| value) });
        terminal::show(flags.json, &result, |result| {
            format!("{} = {}", line(&result["key"]), bare(&result["value"]))
        })
    }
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
