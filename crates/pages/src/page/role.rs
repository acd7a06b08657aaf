//! What a page is for, by its path.

use moorline_formats::markdown::is_markdown;
use moorline_tree::{file_name, is_client_memory};
use serde::{Deserialize, Serialize};

use super::is_in;

const INSTRUCTIONS: &str = "agents.md agent.md agents.override.md claude.md claude.local.md \
    gemini.md qwen.md copilot-instructions.md .cursorrules .windsurfrules .clinerules";
const AGENTS_FOLDERS: &str = ".agent .agents .amazonq .augment .claude .clinerules .codex .continue \
    .cursor .gemini .junie .kiro .opencode .roo .serena .windsurf memory-bank";
/// Words in the name of a page that tells of the past or of what may come.
const RECORDS: &str = "changelog changelogs changes history news whatsnew plan plans roadmap todo \
    todos backlog proposal postmortem retrospective migrating migration upgrade upgrading \
    deprecations deprecated updates acknowledgements contributions credits thanks announcing announcement";
const RECORD_FOLDERS: &str = "changelog changelogs changelog.d .changeset .changes changes history \
    news newsfragments releases release-notes releasenotes release_notes plan plans .plans planning \
    .planning proposals rfc rfcs archive archived archives blog blogs posts _posts postmortems \
    migration upgrade upgrading versioned_docs previous-versions deprecated legacy rollout_summaries";
/// The first word of a folder such as `migrating-to-2.0`.
const RECORD_OPENINGS: &str = "announce announcements migrating upgrading";
/// Their pages are someone else's, or are input for tests.
const FOREIGN_FOLDERS: &str = "vendor vendored third_party third-party thirdparty deps \
    testdata test_data fixtures __fixtures__ snapshots __snapshots__ .moorline";
const LEGAL: &str = "license licenses licence licences copying notice notices";
const FOR_CONTRIBUTORS: &str = "contributing contribute contributor contributors contribution \
    develop developing development developer developers dev hacking architecture internals design \
    maintainers maintaining maintenance release releasing building github adr adrs decisions howtos";

/// Where a statement stands. Those that agents read unasked come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// `AGENTS.md`, `CLAUDE.md`, a rule or a skill.
    Instructions,
    /// A client's own memory of the project.
    Memory,
    /// One of the project's notes.
    Note,
    /// Any other page.
    Docs,
}

impl Source {
    pub(crate) fn of(path: &str) -> Self {
        let lowercase = path.to_lowercase();
        let name = file_name(&lowercase);
        let is_for_agents = is_in(INSTRUCTIONS, name)
            || [".mdc", "skill.md", ".instructions.md", ".prompt.md", ".agent.md"]
                .iter()
                .any(|it| name.ends_with(it))
            || folders(&lowercase).any(|it| is_in(AGENTS_FOLDERS, it));
        match (is_client_memory(path), is_for_agents) {
            (true, _) => Self::Memory,
            (false, true) => Self::Instructions,
            (false, false) => Self::Docs,
        }
    }
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|it: char| !it.is_alphanumeric())
}

pub(super) fn is_rst(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|it| it.1.eq_ignore_ascii_case("rst"))
}

pub(crate) fn is_page(path: &str) -> bool {
    let name = file_name(path);
    is_markdown(name) || is_rst(name) || (name.starts_with('.') && is_in(INSTRUCTIONS, name))
}

pub(super) fn is_decision(path: &str) -> bool {
    words(&path.to_lowercase()).any(|it| is_in("adr adrs decisions", it))
}

/// Whether it describes the past, a plan or someone else's code.
pub(crate) fn is_left_alone(path: &str) -> bool {
    let lowercase = path.to_lowercase();
    let name = file_name(&lowercase);
    if is_client_memory(path) {
        return name == "raw_memories.md"
            || folders(&lowercase).next() == Some("rollout_summaries");
    }
    let is_dated = |name: &str| {
        let mut parts = name.split(['-', '_']);
        parts.next().is_some_and(|it| it.len() == 4 && it.starts_with("20"))
            && parts.next().is_some_and(|it| it.len() == 2 && it.parse::<u8>().is_ok())
    };
    let is_own = |folder: &str| !is_in(FOREIGN_FOLDERS, folder);
    let is_legal = words(name).next().is_some_and(|it| is_in(LEGAL, it));
    if is_legal || !folders(&lowercase).all(is_own) {
        return true;
    }
    // A skill or a command may be about writing a changelog.
    if Source::of(path) == Source::Instructions {
        return !is_in(INSTRUCTIONS, name)
            && name != "skill.md"
            && (folders(&lowercase).any(|it| is_in("plans specs archive", it))
                || is_in("changelog.md", name));
    }
    let is_record = words(name).any(|it| is_in(RECORDS, it))
        || ["releasenotes", "whatsnew", "releases"]
            .iter()
            .any(|it| words(name).collect::<String>().starts_with(it));
    ((is_record || names_a_release(name) || names_a_proposal(name)) && !is_decision(path))
        || is_dated(name)
        || is_among_records(&lowercase)
        || folders(&lowercase).any(is_dated)
}

/// An enhancement or improvement proposal, such as `pep-0008.rst`, `kip-12.md` or `rfc-7-x.md`.
fn names_a_proposal(name: &str) -> bool {
    let mut words = words(name);
    let is_series =
        |it: &str| it == "rfc" || (it.len() == 3 && (it.ends_with("ep") || it.ends_with("ip")));
    words.next().is_some_and(is_series) && words.next().is_some_and(|it| it.parse::<u32>().is_ok())
}

/// `release-2.1.0.rst` or `v3.0.md`, but not the chapter `2.1-routing.md`.
fn names_a_release(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |it| it.0);
    let version = stem.rsplit(['-', '_']).next().unwrap_or(stem).trim_start_matches('v');
    version.contains('.') && version.split('.').all(|it| it.parse::<u16>().is_ok() || it == "x")
}

/// Whether it lies in a folder of changelogs, announcements or plans.
pub(crate) fn is_among_records(path: &str) -> bool {
    folders(path).any(|folder| {
        is_in(RECORD_FOLDERS, folder)
            || words(folder).next().is_some_and(|it| is_in(RECORD_OPENINGS, it))
    })
}

/// Whether it is about this repository's own files, where a user's manual is about the user's.
pub(crate) fn is_for_contributors(path: &str) -> bool {
    Source::of(path) != Source::Docs
        || words(&path.to_lowercase()).any(|it| is_in(FOR_CONTRIBUTORS, it))
}

/// Whether it lies in a folder of documentation.
pub(crate) fn is_in_manual(path: &str) -> bool {
    folders(path).any(|it| is_in("doc docs documentation guide guides site website www", it))
}

/// The folder of a page that stands beside the code that it is about; otherwise empty.
pub(crate) fn own_folder(page: &str) -> &str {
    if is_in_manual(page) { "" } else { crate::path_index::folder(page) }
}

/// Whether a client that is started in `folder` of the tree reads it before the first prompt.
pub(crate) fn is_loaded_at_start(path: &str, folder: &str) -> bool {
    let lowercase = path.to_lowercase();
    let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
    if is_client_memory(path) {
        return name == "MEMORY.md";
    }
    let is_above = moorline_tree::is_within(folder, parent) || is_in(".claude .github", parent);
    (is_in(INSTRUCTIONS, file_name(&lowercase)) && is_above)
        || (path.starts_with('.') && path.split('/').nth(1) == Some("rules"))
}
