//! The Hugging Face hub and its cache on disk, shared with every other client of that hub.

mod download;
mod layout;
mod repo;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use repo::Repo;

/// Where models come from and where they are kept.
#[derive(Clone)]
pub struct Hub {
    /// The folder that holds the `models--owner--name` folders.
    pub cache_dir: PathBuf,
    /// The hub's base URL.
    pub endpoint: String,
    /// Forbids all use of the network.
    pub offline: bool,
    /// An access token, for private and gated models.
    pub token: Option<String>,
    /// How long a download may stay silent before it is given up.
    pub timeout: Duration,
}

/// How far the download of one file has got.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Progress {
    /// The file's path in the model's repository.
    pub file: String,
    /// Bytes on disk.
    pub done: u64,
    /// The file's size, or 0 while it is unknown.
    pub total: u64,
}

impl Hub {
    /// The public hub, cached in `cache_dir`.
    pub fn new(cache_dir: impl Into<PathBuf>) -> Self {
        Self {
            cache_dir: cache_dir.into(),
            endpoint: "https://huggingface.co".to_owned(),
            offline: false,
            token: None,
            timeout: Duration::from_secs(30),
        }
    }

    /// The hub that the standard variables describe: pass `|name| std::env::var(name).ok()`.
    ///
    /// The cache is the first of `HF_HUB_CACHE`, `HF_HOME`, `XDG_CACHE_HOME` and the home folder.
    /// `HF_ENDPOINT`, `HF_HUB_OFFLINE`, `HF_TOKEN` and `HF_HUB_DOWNLOAD_TIMEOUT` set the rest.
    /// Without `HF_TOKEN`, the token is the one that `hf auth login` has stored.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let get = |name: &str| lookup(name).filter(|value| !value.trim().is_empty());
        let home = PathBuf::from(get("HOME").or_else(|| get("USERPROFILE")).unwrap_or_default());
        let folder = |name: &str| {
            get(name).map(|path| {
                path.strip_prefix("~/").map_or_else(|| PathBuf::from(&path), |rest| home.join(rest))
            })
        };
        let caches = folder("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache"));
        let hub_home = folder("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        let public = Self::new(folder("HF_HUB_CACHE").unwrap_or_else(|| hub_home.join("hub")));
        let token_file = folder("HF_TOKEN_PATH").unwrap_or_else(|| hub_home.join("token"));
        let token = get("HF_TOKEN").or_else(|| std::fs::read_to_string(token_file).ok());
        Self {
            offline: get("HF_HUB_OFFLINE").is_some_and(|value| {
                ["1", "on", "yes", "true"].contains(&value.trim().to_lowercase().as_str())
            }),
            token: token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty()),
            timeout: get("HF_HUB_DOWNLOAD_TIMEOUT")
                .and_then(|seconds| seconds.trim().parse::<u32>().ok())
                .map_or(public.timeout, |seconds| Duration::from_secs(seconds.max(1).into())),
            endpoint: get("HF_ENDPOINT").unwrap_or(public.endpoint),
            cache_dir: public.cache_dir,
        }
    }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub")
            .field("cache_dir", &self.cache_dir)
            .field("endpoint", &crate::http::printable(&self.endpoint))
            .field("offline", &self.offline)
            .finish_non_exhaustive()
    }
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
