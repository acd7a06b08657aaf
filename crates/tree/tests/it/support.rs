use std::fs;
use std::path::{Path, PathBuf};

use moorline_embed::{Config, Embedder, Hub};
use moorline_tree::{Checkout, Options, Tree, canonical};

/// A temporary folder that holds a git repository, `shop`, with one commit.
pub(crate) struct Sandbox {
    _guard: tempfile::TempDir,
    pub(crate) dir: PathBuf,
    pub(crate) root: PathBuf,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let dir = canonical(guard.path()).unwrap();
        let root = dir.join("shop");
        fs::create_dir(&root).unwrap();
        git(&root, "init -q -b main");
        git(&root, "commit -q --allow-empty -m first");
        Self { _guard: guard, dir, root }
    }

    /// The tree as a new process would open it, with no model.
    pub(crate) fn tree(&self, options: Options) -> Tree {
        self.tree_with_data(&self.dir.join("data"), options)
    }

    pub(crate) fn tree_with_data(&self, data: &Path, options: Options) -> Tree {
        let hub = Hub { offline: true, ..Hub::new(self.dir.join("models")) };
        Tree::open(Checkout::discover(&self.root), data, options, Embedder::new(Config::new(hub)))
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

pub(crate) fn git(dir: &Path, arguments: &str) -> String {
    let settings = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c protocol.file.allow=always";
    let mut command = Checkout::discover(dir).git_command();
    let output = command
        .current_dir(dir)
        .args(settings.split(' '))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "git {arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
