//! `config.toml`: read leniently, written so that comments survive.

mod file;
mod keys;
mod oidc;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use file::place;
pub(crate) use keys::*;
use moorline_embed::{Config, Endpoint, Hub};
use moorline_memory::quote;
use moorline_store::PostgresAddress;
use moorline_tools::{StoreLocation, nearest};
use serde_json::{Value, json};
use toml_edit::TableLike;

use self::values::{expectation, parse_words, read_item};
use crate::environment;
use crate::failure::{Failure, Result};

pub(crate) struct Settings {
    home: PathBuf,
    /// What the file sets, by dotted name, each of its key's kind.
    values: BTreeMap<String, Value>,
    /// Names in the file that this version does not know. A later one may have written them.
    unknown: Vec<String>,
}

impl Settings {
    pub(crate) fn load(home: &Path) -> Result<Self> {
        let mut settings =
            Self { home: home.to_owned(), values: BTreeMap::new(), unknown: Vec::new() };
        settings.absorb("", file::read(home)?.as_table())?;
        Ok(settings)
    }

    fn absorb(&mut self, prefix: &str, table: &dyn TableLike) -> Result<()> {
        for (part, item) in table.iter() {
            let name = format!("{prefix}{part}");
            match (Key::find(&name), item.as_table_like()) {
                (Some(key), _) => {
                    let value = read_item(key.kind, item).ok_or_else(|| {
                        let (file, wanted) = (file::path(&self.home), expectation(key.kind));
                        let message = format!("{}: `{name}` must be {wanted}", file.display());
                        Failure::unavailable(message, "Correct it with `moorline config set`.")
                    })?;
                    self.values.insert(name, value);
                }
                (None, Some(inner)) => self.absorb(&format!("{name}."), inner)?,
                (None, None) => self.unknown.push(name),
            }
        }
        Ok(())
    }

    /// What to tell a person about names in the file that mean nothing.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        self.unknown
            .iter()
            .map(|name| format!("{}: {}", file::path(&self.home).display(), unknown(name)))
    }

    /// A setting's value, or its default.
    pub(crate) fn get(&self, name: &str) -> Result<Value> {
        Ok(self.value(name, key(name)?.kind))
    }

    fn value(&self, name: &str, kind: Kind) -> Value {
        self.values.get(name).cloned().unwrap_or_else(|| match kind {
            Kind::Flag(default) => json!(default),
            Kind::Text(default) => json!(default),
            Kind::Secret | Kind::Url => Value::Null,
            Kind::List(default) => json!(default),
        })
    }

    /// Every setting that has a name, with its key and value. Secrets are hidden.
    pub(crate) fn all(&self) -> Vec<(String, &'static Key, Value)> {
        let fixed = ALL.iter().map(|key| key.name).filter(|name| !name.contains("NAME"));
        let named = self
            .values
            .keys()
            .map(String::as_str)
            .filter(|name| ALL.iter().all(|key| key.name != *name));
        let described = fixed.chain(named).filter_map(|name| {
            let key = Key::find(name)?;
            let value = self.value(name, key.kind);
            let shown = match (key.kind, value.as_str()) {
                (Kind::Secret, Some(_)) => json!("(hidden)"),
                (Kind::Url, Some(url)) => json!(PostgresAddress::without_secrets(url)),
                _ => value,
            };
            Some((name.to_owned(), key, shown))
        });
        described.collect()
    }

    pub(crate) fn flag(&self, key: &Key) -> bool {
        self.value(key.name, key.kind) == true
    }

    /// Whether the file gives it a value.
    pub(crate) fn is_set(&self, key: &Key) -> bool {
        self.values.contains_key(key.name)
    }

    /// Changes a flag for this process alone.
    pub(crate) fn override_flag(&mut self, key: &Key, value: bool) {
        self.values.insert(key.name.to_owned(), value.into());
    }

    pub(crate) fn text(&self, key: &Key) -> Option<String> {
        self.value(key.name, key.kind).as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    pub(crate) fn list(&self, key: &Key) -> Vec<String> {
        serde_json::from_value(self.value(key.name, key.kind)).unwrap_or_default()
    }

    pub(crate) fn reranker(&self) -> moorline_embed::Reranker {
        let model = environment::expand(Path::new(&self.text(&RERANK_MODEL).unwrap_or_default()));
        moorline_embed::Reranker::new(&model.to_string_lossy(), self.embedding().hub)
    }

    pub(crate) fn embedding(&self) -> Config {
        let mut config = Config::new(Hub::from_variables(environment::variable));
        if let Some(model) = self.text(&EMBEDDING_MODEL) {
            config.model = environment::expand(Path::new(&model)).to_string_lossy().into_owned();
        }
        config.endpoint = self.text(&EMBEDDING_URL).map(|url| {
            let mut endpoint = Endpoint::new(url);
            endpoint.api_key = self.text(&EMBEDDING_API_KEY);
            endpoint
        });
        config
    }

    pub(crate) fn main_store(&self) -> StoreLocation {
        let url = environment::variable("MOORLINE_STORE_URL").or_else(|| self.text(&STORE_URL));
        url.map_or_else(|| StoreLocation::Sqlite(self.home.join("store.db")), server_at)
    }

    pub(crate) fn other_stores(&self) -> BTreeMap<String, StoreLocation> {
        let stores = self.values.iter().filter_map(|(name, value)| {
            let ((store, part), value) =
                (name.strip_prefix("stores.")?.split_once('.')?, value.as_str()?);
            let location = match part {
                "path" => {
                    StoreLocation::Sqlite(self.home.join(environment::expand(Path::new(value))))
                }
                "url" => server_at(value.to_owned()),
                _ => return None,
            };
            Some((store.to_owned(), location))
        });
        stores.collect()
    }
}

/// The PostgreSQL store at a URL, completed from the environment as libpq would.
pub(crate) fn server_at(url: String) -> StoreLocation {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    StoreLocation::Postgres(PostgresAddress::new(url).with_environment(variables))
}

/// Sets a setting from the words of a command line, or with none takes it back to its default.
pub(crate) fn store(home: &Path, name: &str, words: &[String]) -> Result<()> {
    let kind = key(name)?.kind;
    let item = (!words.is_empty()).then(|| parse_words(name, kind, words)).transpose()?;
    file::edit(home, |document| Ok(place(document, name, item)?))
}

fn key(name: &str) -> Result<&'static Key> {
    Key::find(name)
        .ok_or_else(|| Failure::usage(unknown(name), "`moorline config list` shows them all."))
}

fn unknown(name: &str) -> String {
    let guess = nearest(name, ALL.iter().map(|key| key.name));
    let guess = guess.first().map(|near| format!("; did you mean `{near}`?"));
    format!("there is no setting {}{}", quote(name), guess.unwrap_or_default())
}
