//! The files on disk: which there are, what each says, and writing one.

use std::io;
use std::path::{Path, PathBuf};

use moorline_atomic_file::{Access, Draft};
use moorline_formats::markdown::is_markdown;
use moorline_note_file::{Confirmation, Page, id_in_name, is_confirmation, note_file_name};
use moorline_secrets::Redactor;
use moorline_store::Time;
use moorline_store::masking::Mask;
use moorline_tree::{File, Selection, Snapshot, Version, file_name, files_in};

use super::{NOTES_FOLDER, NoteFiles};
use crate::limits::{LABELS, TextLimit, check_note_text, check_size};
use crate::notes::{Anchor, Note};
use crate::{Code, Error, Result};

/// Room for the longest note and its front matter.
const MOST_BYTES: u64 = 2 << 20;

/// What one file says.
pub(super) enum Content {
    Note(Box<Page>),
    Confirmation(Confirmation),
}

impl Content {
    pub(super) fn note_id(&self) -> &str {
        match self {
            Self::Note(page) => &page.note.id,
            Self::Confirmation(confirmation) => &confirmation.note,
        }
    }

    pub(super) fn read(file: &File) -> (Version, Result<Self, String>) {
        let (version, bytes) = file.read_bytes();
        let parse = |bytes: Vec<u8>| {
            // The text may be written back, so a byte that is no UTF-8 cannot be passed over.
            let text =
                moorline_formats::decode_exactly(&bytes, moorline_formats::Encoding::default());
            let text = text.map_err(|it| it.to_string())?;
            if is_confirmation(file.path()) {
                return Confirmation::read(&text)
                    .map(Self::Confirmation)
                    .map_err(|it| it.to_string());
            }
            let page = Page::read(&text, file.path(), Time(version.modified()));
            let page = page.map_err(|it| it.to_string())?;
            check(&page).map_err(|it| it.message)?;
            Ok(Self::Note(page.into()))
        };
        (version, bytes.map_err(|it| it.to_string()).and_then(parse))
    }
}

fn check(Page { note, anchors, .. }: &Page) -> Result<()> {
    for name in [&note.id]
        .into_iter()
        .chain(&note.superseded_by)
        .chain(&note.origin.user_id)
        .chain(&note.origin.author)
    {
        TextLimit::Name.check("an id or name", name)?;
    }
    note.reason.iter().try_for_each(|it| TextLimit::Query.check("reason", it))?;
    check_size("anchors", anchors.moored.len() + anchors.spelled.len(), LABELS, "items")?;
    check_note_text(&note.text)
}

/// All the files that have one note's id.
pub(super) struct Held {
    pub(super) path: String,
    pub(super) page: Page,
    /// Each with its path, oldest first.
    pub(super) confirmations: Vec<(String, Confirmation)>,
    /// Other notes' files that were copied from it.
    pub(super) copies: Vec<String>,
}

impl Held {
    pub(super) fn of(contents: impl IntoIterator<Item = (String, Content)>) -> Option<Self> {
        let (mut pages, mut confirmations) = (Vec::new(), Vec::new());
        for (path, content) in contents {
            match content {
                Content::Note(page) => pages.push((path, *page)),
                Content::Confirmation(it) => confirmations.push((path, it)),
            }
        }
        confirmations.sort_by(|a, b| (a.1.at, &a.0).cmp(&(b.1.at, &b.0)));
        // The original has the name that Moorline gave it.
        pages.sort_by_cached_key(|(path, Page { note, .. })| {
            let name = file_name(path);
            let is_renamed = name != note_file_name(&note.text.title, &note.id);
            (is_renamed, id_in_name(name).as_ref() != Some(&note.id), path.len(), path.clone())
        });
        let mut pages = pages.into_iter();
        let (path, page) = pages.next()?;
        Some(Self { path, page, confirmations, copies: pages.map(|it| it.0).collect() })
    }

    /// The confirmations of what the note says now.
    pub(super) fn standing(&self) -> Vec<&(String, Confirmation)> {
        let claim = self.confirmations.first().map(|_| self.page.claim());
        self.confirmations.iter().filter(|it| Some(&it.1.claim) == claim.as_ref()).collect()
    }

    /// The note, if it was written with these anchors.
    pub(super) fn note(&self, written: Vec<Anchor>, redact: bool) -> Note {
        let standing: Vec<&Confirmation> = self.standing().into_iter().map(|it| &it.1).collect();
        let mut note = self.page.note.clone();
        note.mask(&mut Redactor::new(redact));
        note.text.anchors = Confirmation::apply(&standing, written);
        note.revision += standing.len() as u32;
        note
    }
}

impl NoteFiles {
    pub(super) fn snapshot(&self) -> moorline_tree::Result<Snapshot> {
        let wants = |name: &str| {
            is_confirmation(name)
                || (is_markdown(name)
                    && !name.starts_with('.')
                    && !name.eq_ignore_ascii_case("readme.md"))
        };
        files_in(self.root(), NOTES_FOLDER, Selection { wants, max_bytes: MOST_BYTES })
            .map_err(|error| moorline_tree::Error::data(Path::new(NOTES_FOLDER), error))
    }

    pub(super) fn find(&self, path: &str) -> Option<File> {
        File::find(self.root(), path, MOST_BYTES)
    }

    /// Those of these files that still have this id.
    pub(super) fn contents(&self, id: &str, paths: Vec<String>) -> Vec<(String, Content)> {
        let read = |path: String| {
            let content = Content::read(&self.find(&path)?).1.ok()?;
            (content.note_id() == id).then_some((path, content))
        };
        paths.into_iter().filter_map(read).collect()
    }

    /// Where a path of the tree is, unless a link on the way could lead a write out of the tree.
    pub(super) fn location(&self, path: &str) -> Result<PathBuf> {
        let is_link = |part: &&Path| self.root().join(part).is_symlink();
        match Path::new(path).ancestors().find(is_link) {
            Some(link) => {
                let message =
                    format!("{} is a symbolic link, which is never followed", link.display());
                Err(Error::new(Code::Conflict, message).with_hint("Remove the link."))
            }
            None => Ok(self.root().join(path)),
        }
    }

    /// Writes a file whole or not at all.
    pub(super) fn write(
        &self,
        path: &str,
        text: &str,
        commit: fn(Draft) -> io::Result<()>,
    ) -> Result<()> {
        let draft = Draft::holding(&self.location(path)?, Access::Usual, text.as_bytes());
        draft.and_then(commit).map_err(|error| unwritable(path, &error))
    }

    pub(super) fn remove(&self, path: &str) -> Result<()> {
        std::fs::remove_file(self.location(path)?).map_err(|error| unwritable(path, &error))
    }
}

fn unwritable(path: &str, error: &io::Error) -> Error {
    Error::new(Code::Unavailable, format!("{path} cannot be written: {error}"))
        .with_hint("Check the folder's permissions, and the free space there.")
}
