//! One file from the hub into a blob: locked across processes, resumed after a kill, and checked
//! before it gets its name.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use ureq::http::{Response, StatusCode};
use ureq::{Body, RequestBuilder, typestate::WithoutBody};

use super::layout::{Layout, create_parent};
use super::{Hub, is_hex};
use crate::{Error, Result, http};

/// Attempts at one file. Each after the first resumes where the last broke off.
const ATTEMPTS: usize = 3;
const MAX_REDIRECTS: usize = 5;
/// How often a request is made again when the hub says that there are too many.
const RETRIES_WHEN_LIMITED: u32 = 4;

/// What the hub says of a file before it is downloaded.
pub(super) struct RemoteFile {
    pub commit: Option<String>,
    /// The blob's name: a SHA-256 for large files, a git object id for small ones.
    pub etag: String,
    pub size: Option<u64>,
    pub sha256: Option<String>,
}

pub(super) struct Download<'a> {
    hub: &'a Hub,
    agent: &'a ureq::Agent,
    url: String,
}

impl<'a> Download<'a> {
    pub(super) fn new(hub: &'a Hub, agent: &'a ureq::Agent, path: &str) -> Self {
        let url = format!("{}/{path}", hub.endpoint.trim().trim_end_matches('/'));
        Self { hub, agent, url }
    }

    /// Asks about the file, which may not exist.
    pub(super) fn remote_file(&self) -> Result<Option<RemoteFile>> {
        let mut url = self.url.clone();
        for _ in 0..MAX_REDIRECTS {
            let response = self.call(|| self.agent.head(&url).config().max_redirects(0).build())?;
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            let status = response.status();
            if status == StatusCode::NOT_FOUND {
                return Ok(None);
            }
            // A redirect within the hub leads to the facts; one to its storage carries them.
            if let Some(path) =
                header("location").filter(|to| status.is_redirection() && to.starts_with('/'))
            {
                let origin: Vec<&str> = self.url.splitn(4, '/').take(3).collect();
                url = origin.join("/") + path;
                continue;
            }
            if !status.is_success() && !status.is_redirection() {
                return Err(self.refused(status));
            }
            let etag = header("x-linked-etag")
                .or_else(|| header("etag"))
                .map(|etag| etag.trim_start_matches("W/").trim_matches('"').to_lowercase())
                .filter(|etag| is_hex(etag, 40) || is_hex(etag, 64));
            return Ok(Some(RemoteFile {
                commit: header("x-repo-commit")
                    .filter(|commit| is_hex(commit, 40))
                    .map(str::to_owned),
                size: header("x-linked-size")
                    .or_else(|| header("content-length").filter(|_| status.is_success()))
                    .and_then(|size| size.parse().ok()),
                sha256: etag.clone().filter(|etag| etag.len() == 64),
                // A plain file server has no such tags, so the URL names the blob.
                etag: etag.unwrap_or_else(|| hex::encode(&Sha256::digest(&self.url)[..20])),
            }));
        }
        Err(self.failed("too many redirects"))
    }

    /// Leaves a sound copy of the file in its blob, whoever downloads it.
    pub(super) fn store(
        &self,
        layout: &Layout,
        remote: &RemoteFile,
        distrust: bool,
        progress: &dyn Fn(u64),
    ) -> Result<()> {
        let (blob, partial) = (layout.blob(&remote.etag), layout.partial_blob(&remote.etag));
        create_parent(&blob)?;
        let _lock = self.lock(&layout.lock(&remote.etag), &partial, progress)?;
        // Only a hash can clear a blob that has already failed to load.
        if (!distrust || remote.sha256.is_some()) && check(&blob, remote).is_ok() {
            return Ok(());
        }
        let mut attempt = 1;
        loop {
            let outcome = self.append(&partial, remote.size, progress).and_then(|()| {
                check(&partial, remote).map_err(|reason| {
                    let _ = fs::remove_file(&partial);
                    self.failed(reason)
                })
            });
            match outcome {
                Ok(()) => return fs::rename(&partial, &blob).map_err(Error::io(&blob)),
                Err(Error::Download { .. }) if attempt < ATTEMPTS => attempt += 1,
                Err(error) => return Err(error),
            }
        }
    }

    /// Waits for any other process that is downloading this blob, for as long as it gets on.
    fn lock(&self, path: &Path, partial: &Path, progress: &dyn Fn(u64)) -> Result<File> {
        create_parent(path)?;
        let lock = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(path)
            .map_err(Error::io(path))?;
        let (mut done, mut since) = (0, Instant::now());
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(error)) => return Err(Error::io(path)(error)),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(25)),
            }
            let length = fs::metadata(partial).map_or(done, |metadata| metadata.len());
            if length != done {
                (done, since) = (length, Instant::now());
                progress(done);
            } else if since.elapsed() > self.hub.timeout.saturating_mul(ATTEMPTS as u32 + 1) {
                return Err(self.failed(format!("a stalled process holds {}", path.display())));
            }
        }
    }

    /// Downloads whatever `partial` lacks.
    fn append(&self, partial: &Path, size: Option<u64>, progress: &dyn Fn(u64)) -> Result<()> {
        let io_error = Error::io(partial);
        let mut file = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(partial)
            .map_err(&io_error)?;
        let mut done = file.seek(io::SeekFrom::End(0)).map_err(&io_error)?;
        let resumes = done > 0 && size.is_some_and(|size| done < size);
        let response = self.call(|| {
            let request = self.agent.get(&self.url);
            if resumes { request.header("Range", format!("bytes={done}-")) } else { request }
        })?;
        if !response.status().is_success() {
            return Err(self.refused(response.status()));
        }
        if response.status() != StatusCode::PARTIAL_CONTENT {
            file.set_len(0).and_then(|()| file.rewind()).map_err(&io_error)?;
            done = 0;
        }
        // One byte too many is enough to fail the check, and an endless body must not fill the disk.
        let limit =
            size.map_or(u64::from(u32::MAX), |size| size.saturating_sub(done).saturating_add(1));
        let mut body = response.into_body().into_reader().take(limit);
        let mut buffer = vec![0; 1 << 16];
        loop {
            let read = body.read(&mut buffer).map_err(|error| self.failed(error))?;
            if read == 0 {
                return file.sync_all().map_err(&io_error);
            }
            file.write_all(&buffer[..read]).map_err(&io_error)?;
            done += read as u64;
            progress(done);
        }
    }

    /// Waits out a 429 for as long as the hub asks, unless that is longer than its timeout.
    fn call(&self, request: impl Fn() -> RequestBuilder<WithoutBody>) -> Result<Response<Body>> {
        let mut retries = 0;
        loop {
            let mut request = request();
            if let Some(token) = &self.hub.token {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|error| self.failed(error))?;
            let asked =
                response.headers().get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
            let pause = Duration::from_secs(asked.unwrap_or(1 << retries));
            let is_limited = response.status() == StatusCode::TOO_MANY_REQUESTS;
            if !is_limited || retries == RETRIES_WHEN_LIMITED || pause > self.hub.timeout {
                return Ok(response);
            }
            std::thread::sleep(pause);
            retries += 1;
        }
    }

    fn refused(&self, status: StatusCode) -> Error {
        let hint = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                " (check the model's name; a private or gated model needs HF_TOKEN or `hf auth login`)"
            }
            _ => "",
        };
        self.failed(format!("the hub answered {status}{hint}"))
    }

    fn failed(&self, reason: impl std::fmt::Display) -> Error {
        Error::Download { url: http::printable(&self.url), reason: reason.to_string() }
    }
}

/// Compares a file with what the hub promised, and says how it differs.
fn check(path: &Path, remote: &RemoteFile) -> Result<(), String> {
    let length = fs::metadata(path).map_err(|error| error.to_string())?.len();
    match (remote.size, &remote.sha256) {
        (Some(size), _) if size != length => Err(format!("got {length} bytes instead of {size}")),
        (_, Some(expected)) if sha256(path).map_err(|error| error.to_string())? != *expected => {
            Err(format!("its SHA-256 is not {expected}"))
        }
        _ => Ok(()),
    }
}

pub(super) fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            read => hasher.update(&buffer[..read]),
        }
    }
}
