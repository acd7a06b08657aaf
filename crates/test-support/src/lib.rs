//! What the tests of several crates share: a scratch working tree, and databases on either back end.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

pub mod transcript;

mod databases;

use std::fs;
use std::path::{Path, PathBuf};

pub use databases::{administer, database_at, postgres_server, runs_on_postgres, skip};
use moorline_embed::{Config, Embedder, Hub};
use moorline_tree::{Checkout, Options, Tree, canonical};

/// A temporary folder that holds a project, `shop`, and the data folders of its indexes.
pub struct Sandbox {
    _guard: tempfile::TempDir,
    /// The temporary folder.
    pub dir: PathBuf,
    /// The project.
    pub root: PathBuf,
}

impl Sandbox {
    /// A plain folder with these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let guard = tempfile::tempdir().unwrap();
        let dir = canonical(guard.path()).unwrap();
        let sandbox = Self { _guard: guard, root: dir.join("shop"), dir };
        fs::create_dir(&sandbox.root).unwrap();
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    /// A git repository with one empty commit.
    pub fn repository() -> Self {
        let sandbox = Self::with(&[]);
        git(&sandbox.root, "init -q -b main");
        git(&sandbox.root, "commit -q --allow-empty -m first");
        sandbox
    }

    /// A path of the project.
    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// Writes a file of the project, and makes its folders.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// Removes a file of the project.
    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Moves a file of the project.
    pub fn rename(&self, from: &str, to: &str) {
        self.write(to, fs::read(self.path(from)).unwrap());
        self.remove(from);
    }

    /// The project's tree as a new process would open it, with no model.
    pub fn tree(&self, options: Options) -> Tree {
        self.tree_at("", "data", options)
    }

    /// The same for a folder of the project, with its indexes in `data` below [`Sandbox::dir`].
    pub fn tree_at(&self, folder: &str, data: &str, options: Options) -> Tree {
        let hub = Hub { offline: true, ..Hub::new(self.dir.join("models")) };
        let checkout = Checkout::discover(self.path(folder));
        Tree::open(checkout, self.dir.join(data), options, Embedder::new(Config::new(hub)))
    }
}

/// What a git command prints. It must succeed.
pub fn git(dir: &Path, arguments: &str) -> String {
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
