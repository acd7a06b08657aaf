//! A store without a model, and a folder of files beside it.

use std::path::{Path, PathBuf};

use moorline_embed::{Config, Embedder, Hub};
use moorline_memory::notes::{Draft, Kind, NoteText, Scope};
use moorline_memory::{Memory, Place, Result};
use moorline_store::Store;
use moorline_transfer::{Options, Report, Selection, export_lines, import};
use serde_json::Value;

pub(crate) struct Site {
    pub(crate) memory: Memory,
    folder: tempfile::TempDir,
}

impl Site {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let hub = Hub { offline: true, ..Hub::new(folder.path().join("models")) };
        let database = moorline_test_support::database_at(
            &folder.path().join("store.db"),
            &moorline_store::SCHEMA,
        );
        let store = Store::new(database, Embedder::new(Config::new(hub)));
        let memory = Memory::local(store, Place::Named("example.com/acme/shop".to_owned()));
        Self { memory, folder }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn remember(&self, title: &str, content: &str) -> String {
        let text = NoteText::new(title.to_owned(), content.to_owned(), Kind::Fact);
        self.memory.notes().remember(Draft::new(text, Scope::Project)).unwrap().note.id
    }

    pub(crate) fn try_import(&self, path: &Path, options: &Options) -> Result<Report> {
        import(&self.memory, path, options, &|_, _| {})
    }

    /// Imports what has no faults, and checks that a dry run before and a repeat after change nothing.
    pub(crate) fn import(&self, path: &Path) -> Report {
        let before = self.export();
        self.try_import(path, &Options { dry_run: true, ..Options::default() }).unwrap();
        assert_eq!(self.export(), before, "the dry run wrote");
        let report = self.try_import(path, &Options::default()).unwrap();
        assert_eq!(report.problems, []);
        let once = self.export();
        let repeat = self.try_import(path, &Options::default()).unwrap();
        assert!(repeat.counts.values().all(|it| it.added + it.updated == 0), "{repeat:?}");
        assert_eq!(self.export(), once, "the repeat wrote");
        report
    }

    /// Each problem of an import, as `place: reason`.
    pub(crate) fn problems(&self, name: &str, content: impl AsRef<[u8]>) -> Vec<String> {
        let report = self.try_import(&self.file(name, content), &Options::default()).unwrap();
        report.problems.iter().map(|it| format!("{}: {}", it.at, it.reason)).collect()
    }

    pub(crate) fn export(&self) -> String {
        let mut out = Vec::new();
        export_lines(&self.memory, &Selection::Everything, &mut out, &|_, _| {}).unwrap();
        String::from_utf8(out).unwrap()
    }

    /// The exported records of one kind.
    pub(crate) fn records(&self, kind: &str) -> Vec<Value> {
        let export = self.export();
        let all = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        all.filter(|record| record["record"] == kind).collect()
    }

    /// The exported note with this title.
    pub(crate) fn note(&self, title: &str) -> Value {
        self.records("note").into_iter().find(|note| note["text"]["title"] == title).unwrap()
    }
}

/// The ways in which editors and shells save one text.
pub(crate) fn savings(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{windows}");
    vec![
        text.into(),
        marked.clone().into(),
        text.replace('\n', "\r").into(),
        format!("\n\n{text}\n\n").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

pub(crate) fn assert_begin(found: &[String], expected: &[&str]) {
    let agree = found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(agree && found.len() == expected.len(), "{found:#?}");
}
