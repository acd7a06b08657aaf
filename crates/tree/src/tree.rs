use std::path::{Path, PathBuf};
use std::sync::Arc;

use moorline_embed::Embedder;
use moorline_sql::Schema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::data::DataFolder;
use crate::files::Watches;
use crate::packing::{pack, unpack};
use crate::{Cache, Checkout, ClientFolders, Docs, Files, IndexFile, Selection};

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
    /// Where clients keep memories of their own, which are read with the tree's Markdown.
    pub clients: ClientFolders,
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
    pub(crate) options: Options,
    watches: Watches,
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
        let site = Arc::new(Site { checkout, data, options, watches: Watches::default() });
        Self { docs: Arc::new(Docs::new(Arc::clone(&site))), site }
    }

    /// Another checkout that is walked by the same rules, for a short while.
    pub fn sibling(&self, checkout: Checkout, data_dir: impl AsRef<Path>) -> Self {
        let clients = ClientFolders::default();
        let options = Options { watch: false, clients, ..self.site.options.clone() };
        Self::open(checkout, data_dir, options, self.embedder().clone())
    }

    /// Which checkout this is.
    pub fn checkout(&self) -> &Checkout {
        &self.site.checkout
    }

    /// Moorline's data folder.
    pub fn home(&self) -> &Path {
        &self.site.data.home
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

    /// Keeps a value that can be made again, for this tree's other processes. A failure is only a miss.
    pub fn save(&self, name: &str, value: &impl Serialize) {
        let data = &self.site.data;
        if let Err(error) = data.prepare().and_then(|()| data.replace_file(name, &pack(value)?)) {
            tracing::debug!(%error, name, "not saved");
        }
    }

    /// The path of a file in this tree's data folder, for what another program writes.
    pub fn data_file(&self, name: &str) -> crate::Result<PathBuf> {
        self.site.data.prepare().map(|()| self.site.data.folder.join(name))
    }

    /// What was saved under a name, unless it is damaged.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        unpack(&std::fs::read(self.site.data.folder.join(name)).ok()?).ok()
    }

    /// What all trees share by content hash.
    pub fn cache(&self) -> &Cache {
        &self.site.data.cache
    }
}

impl Site {
    pub(crate) fn files(&self, start: &str, selection: Selection) -> Files {
        Files::sharing(
            &self.checkout,
            start,
            selection,
            &self.data.home,
            &self.options,
            &self.watches,
        )
    }
}
