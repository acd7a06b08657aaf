use std::path::{Path, PathBuf};
use std::sync::Arc;

use moorline_db::Schema;
use moorline_embed::Embedder;

use crate::data::DataFolder;
use crate::{Cache, Checkout, Docs, Files, IndexFile, Selection};

/// Told how many of how many steps are done.
pub type Progress<'a> = &'a dyn Fn(u64, u64);

/// How a tree is walked.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Patterns, written as in `.gitignore`, that no ignore file or named path overrules.
    pub exclude: Vec<String>,
    /// Whether to watch for changes, which pays in a process that answers more than once.
    pub watch: bool,
    /// The user's own git ignore file: see [`user_ignore_file`](crate::user_ignore_file).
    pub user_ignore_file: Option<PathBuf>,
}

/// A working tree and what is kept about it. Clones share everything.
#[derive(Clone)]
pub struct Tree {
    site: Arc<Site>,
    docs: Arc<Docs>,
}

/// What all of a tree's indexes have in common.
pub(crate) struct Site {
    pub(crate) checkout: Checkout,
    pub(crate) data: Arc<DataFolder>,
    options: Options,
}

impl Tree {
    /// Reads and writes nothing yet.
    pub fn open(
        checkout: Checkout,
        data_dir: impl AsRef<Path>,
        options: Options,
        embedder: Embedder,
    ) -> Self {
        let data = Arc::new(DataFolder::new(data_dir.as_ref(), checkout.root(), embedder));
        let site = Arc::new(Site { checkout, data, options });
        Self { docs: Arc::new(Docs::new(Arc::clone(&site))), site }
    }

    /// Which checkout this is.
    pub fn checkout(&self) -> &Checkout {
        &self.site.checkout
    }

    /// Its Markdown.
    pub fn docs(&self) -> &Docs {
        &self.docs
    }

    /// The model that its indexes use.
    pub fn embedder(&self) -> &Embedder {
        &self.site.data.embedder
    }

    /// A new walker over the whole tree.
    pub fn files(&self, selection: Selection) -> Files {
        self.site.files("", selection)
    }

    /// A database for another index of this tree. `revision` names the code that fills it.
    pub fn index_file(&self, name: &'static str, schema: Schema, revision: &str) -> IndexFile {
        IndexFile::new(Arc::clone(&self.site.data), name, schema, revision)
    }

    /// What all trees share by content hash.
    pub fn cache(&self) -> &Cache {
        &self.site.data.cache
    }
}

impl Site {
    pub(crate) fn files(&self, start: &str, selection: Selection) -> Files {
        Files::new(&self.checkout, start, selection, &self.data.home, &self.options)
    }
}
