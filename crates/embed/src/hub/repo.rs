//! One model on the hub: finds its files in the cache, and downloads those that are not there.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::download::{self, Download};
use super::layout::{self, Layout};
use super::{Hub, Progress, is_hex};
use crate::known::{self, Pin};
use crate::lazy::Report;
use crate::{Error, Result, http};

pub(crate) struct Repo<'a> {
    hub: &'a Hub,
    report: Report<'a>,
    model: &'a str,
    revision: &'a str,
    pin: Option<&'static Pin>,
    layout: Layout,
    /// Every file comes from this commit, even if the branch moves meanwhile.
    commit: OnceLock<String>,
    agent: OnceLock<ureq::Agent>,
}

impl<'a> Repo<'a> {
    /// Opens `owner/model` or `owner/model@revision`, without touching the network.
    pub(crate) fn new(name: &'a str, hub: &'a Hub, report: Report<'a>) -> Result<Self> {
        let pin = known::pin(name);
        let (model, revision) =
            name.split_once('@').unwrap_or((name, pin.map_or("main", |pin| pin.commit)));
        if model.split('/').count() > 2 || !model.split('/').chain([revision]).all(is_plain_name) {
            return Err(Error::InvalidName(name.to_owned()));
        }
        let layout = Layout::new(&hub.cache_dir, model);
        let commit = if is_hex(revision, 40) {
            Some(revision.to_owned())
        } else {
            layout.commit_of(revision)
        };
        Ok(Self {
            hub,
            report,
            model,
            revision,
            pin,
            layout,
            commit: commit.map_or_else(OnceLock::new, OnceLock::from),
            agent: OnceLock::new(),
        })
    }

    pub(crate) fn is_offline(&self) -> bool {
        self.hub.offline
    }

    /// The file's path if it is in the cache.
    pub(crate) fn cached(&self, file: &str) -> Option<PathBuf> {
        Some(self.layout.snapshot(self.commit.get()?, file)).filter(|path| path.is_file())
    }

    /// The file's path, downloaded if need be, or `None` if the model has no such file.
    pub(crate) fn find(&self, file: &str) -> Result<Option<PathBuf>> {
        if self.pin.is_some_and(|pin| !pin.has(file)) {
            return Ok(None);
        }
        if let Some(path) = self.cached(file) {
            return Ok(Some(path));
        }
        if self
            .commit
            .get()
            .is_some_and(|commit| self.layout.no_exist_marker(commit, file).exists())
        {
            return Ok(None);
        }
        self.download(file, false)
    }

    /// Checks a cached file against its pinned hash, or the hash that names its blob. Hashing takes
    /// longer than loading, so a file is hashed again only when it has been written to.
    pub(crate) fn verify(&self, file: &str, path: &Path) -> Result<()> {
        let blob_name = || Some(fs::read_link(path).ok()?.file_name()?.to_str()?.to_owned());
        let Some(expected) =
            self.pinned_hash(file).or_else(|| blob_name().filter(|name| is_hex(name, 64)))
        else {
            return Ok(());
        };
        let metadata = fs::metadata(path).map_err(Error::io(path))?;
        let stamp = format!("{} {:?}", metadata.len(), metadata.modified().ok());
        let record = self.layout.verified(&expected);
        if fs::read_to_string(&record).is_ok_and(|recorded| recorded == stamp) {
            return Ok(());
        }
        if download::sha256(path).map_err(Error::io(path))? != expected {
            return Err(Error::damaged(path, format!("its SHA-256 is not {expected}")));
        }
        // A read-only cache is merely slower.
        let _ = layout::replace_file(&record, |path| fs::write(path, &stamp));
        Ok(())
    }

    /// Downloads a file, replacing the cached copy if that is `damaged`.
    pub(crate) fn download(&self, file: &str, damaged: bool) -> Result<Option<PathBuf>> {
        if self.hub.offline {
            return Err(Error::Offline {
                model: self.model.to_owned(),
                cache: self.hub.cache_dir.clone(),
            });
        }
        let report =
            |done, total| (self.report)(Some(Progress { file: file.to_owned(), done, total }));
        report(0, 0);
        let agent = self.agent.get_or_init(|| http::agent(&self.hub.endpoint, self.hub.timeout));
        let revision = self.commit.get().map_or(self.revision, String::as_str);
        let download =
            Download::new(self.hub, agent, &format!("{}/resolve/{revision}/{file}", self.model));
        let Some(mut remote) = download.remote_file()? else {
            // A pinned model has the file, so this is a mirror's gap and must not be remembered.
            return match (self.pin, self.commit.get()) {
                (Some(_), _) => Err(Error::Missing {
                    model: format!("{} at {}", self.model, http::printable(&self.hub.endpoint)),
                    file: file.to_owned(),
                }),
                (None, Some(commit)) if self.cached("config.json").is_some() => {
                    layout::replace_file(&self.layout.no_exist_marker(commit, file), |path| {
                        fs::write(path, "")
                    })?;
                    Ok(None)
                }
                (None, _) => Ok(None),
            };
        };
        remote.sha256 = self.pinned_hash(file).or(remote.sha256);
        let commit = self.settle_commit(remote.commit.as_deref())?;
        let total = remote.size.unwrap_or(0);
        download.store(&self.layout, &remote, damaged, &|done| report(done, total))?;
        self.layout.link(commit, file, &remote.etag)?;
        Ok(Some(self.layout.snapshot(commit, file)))
    }

    /// Tells those who wait that the rest of the work needs no network.
    pub(crate) fn finish_downloads(&self) {
        (self.report)(None);
    }

    fn pinned_hash(&self, file: &str) -> Option<String> {
        self.pin?.sha256(file).map(str::to_owned)
    }

    fn settle_commit(&self, served: Option<&str>) -> Result<&str> {
        if let Some(commit) = self.commit.get() {
            return Ok(commit);
        }
        let commit = served.ok_or_else(|| Error::Download {
            url: http::printable(&self.hub.endpoint),
            reason: format!(
                "it did not say which commit `{}` is, so it is not a model hub",
                self.revision
            ),
        })?;
        self.layout.set_commit(self.revision, commit)?;
        Ok(self.commit.get_or_init(|| commit.to_owned()))
    }
}

/// Whether `part` is safe as one segment of both a URL and a path.
fn is_plain_name(part: &str) -> bool {
    !part.is_empty()
        && !part.starts_with('.')
        && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}
