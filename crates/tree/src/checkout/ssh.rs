//! The host behind an alias in the user's SSH configuration.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use moorline_identity::normalise_origin;

/// A `Match exec` line can run for any time.
const PATIENCE: Duration = Duration::from_secs(1);

/// The origin of an SSH remote, with the host that `ssh` would connect to.
pub(super) fn behind_alias(url: &str) -> Option<String> {
    let is_ssh = url.split_once("://").is_none_or(|(scheme, _)| scheme.contains("ssh"));
    let origin = normalise_origin(url).filter(|_| is_ssh)?;
    let (host, path) = origin.split_once('/')?;
    // An alias is matched in the case that it was written in.
    let mut words = url.split(['/', '@', ':']);
    let host = words.find(|word| word.eq_ignore_ascii_case(host))?;
    // The configuration may hand the name to a shell.
    let is_plain = host.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it));
    let real = is_plain.then(|| host_name(host))??;
    Some(format!("{}/{path}", real.to_lowercase()))
}

/// `ssh -G` prints the configuration for a host, and connects to nothing.
fn host_name(host: &str) -> Option<String> {
    let config = Some(std::env::home_dir()?.join(".ssh/config")).filter(|it| it.is_file())?;
    let mut ssh = Command::new("ssh");
    ssh.args(["-G", "-o", "CanonicalizeHostname=no", "-F"]).arg(&config).args(["--", host]);
    ssh.stdin(Stdio::null());
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(ssh.output())).ok()?;
    let printed = String::from_utf8(receiver.recv_timeout(PATIENCE).ok()?.ok()?.stdout).ok()?;
    printed.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_owned)
}
