//! The commits that give no reason: bots' and vendored drops.

use crate::Message;
use crate::message::{has_any, is_in};

const BOTS: &str = "dependabot dependabot-preview renovate renovatebot greenkeeper greenkeeperio \
    pre-commit-ci github-actions github-action snyk semantic-release release-please mergify imgbot weblate \
    transifex crowdin pyup depfu scala-steward copybara-service jenkins";
/// These hold other people's code wherever they are.
const VENDOR_FOLDERS: &str = "_vendor vendored third_party third-party thirdparty 3rdparty \
    3rd_party node_modules bower_components";
/// These do at the root, with a folder for each library. Elsewhere they are a project's own.
const TOP_VENDOR_FOLDERS: &str = "deps external extern pods";
/// `vendor` does at the root and below these. Elsewhere it may be about sellers.
const ABOVE_VENDOR: &str = "src lib libs internal assets static public js javascripts scripts css";
const UPDATES: &str = "update updates updated upgrade upgrades upgraded bump bumps bumped import \
    imports imported sync synced refresh vendor vendored vendoring revendor";
/// A patch of one's own to vendored code touches fewer files.
const FILES_OF_A_DROP: usize = 10;

pub(crate) fn is_bot(name: &str, email: &str) -> bool {
    let is_compound = name.ends_with("Bot");
    let (name, email) = (name.to_lowercase(), email.to_lowercase());
    let account = email.split('@').next().unwrap_or_default();
    let is_so_named = |it: &str| {
        let mut words = it.split([' ', '-', '_', '.', '+']);
        it.contains("[bot]") || words.next_back().is_some_and(|it| matches!(it, "bot" | "robot"))
    };
    is_compound
        || is_so_named(&name)
        || is_so_named(account)
        || is_in(BOTS, &name.replace(' ', "-"))
}

pub(crate) fn is_vendored(path: &str) -> bool {
    let path = path.to_lowercase();
    let folders: Vec<&str> = path.rsplit_once('/').map_or("", |it| it.0).split('/').collect();
    let is_vendor = |folder: &str| matches!(folder, "vendor" | "vendors");
    folders.iter().any(|folder| is_in(VENDOR_FOLDERS, folder))
        || is_vendor(folders[0])
        || folders.len() > 1 && is_in(TOP_VENDOR_FOLDERS, folders[0])
        || folders.windows(2).any(|it| is_in(ABOVE_VENDOR, it[0]) && is_vendor(it[1]))
}

/// Whether a commit brought in other people's code, judged by one of its files. `count` gives the
/// number of its vendored files.
pub(crate) fn is_drop(
    message: &Message,
    is_vendored: bool,
    is_added: bool,
    count: impl FnOnce() -> usize,
) -> bool {
    let subject = message.subject.to_lowercase();
    let names_version = subject
        .as_bytes()
        .windows(3)
        .any(|it| it[0].is_ascii_digit() && it[1] == b'.' && it[2].is_ascii_digit());
    let is_update = !message.is_fix() && (names_version || has_any(&subject, UPDATES));
    let says_so = subject.starts_with("squashed '")
        || (subject.starts_with("vendor ") || has_any(&subject, "vendored vendoring revendor"))
            && (is_added || names_version)
        || (subject.starts_with("import ") || has_any(&subject, "bundled upstream"))
            && is_update
            && names_version;
    says_so || is_vendored && (is_added || is_update || count() >= FILES_OF_A_DROP)
}
