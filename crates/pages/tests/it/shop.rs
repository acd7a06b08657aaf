use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use moorline_anchors::AnchorCache;
use moorline_graph::Graph;
use moorline_pages::{Finding, PageCache, Pages, Query, Report};
use moorline_store::Deadline;
use moorline_test_support::{Sandbox, git};
use moorline_tree::{Checkout, ClientFolders, Options, Tree};

pub(crate) const BILLING: &str = "\
import os

MAX_RETRIES = 3


def net_price(amount, discount):
    reduced = amount - amount * discount
    return round(reduced * currency_factor(amount), 2)


def is_debug():
    return os.environ.get(\"SHOP_DEBUG\")


class Cart:
    def total(self, items):
        return sum(item.price for item in items)

    def clear(self):
        self.items = []
";

/// A repository with `src/billing.py` and `src/app.py`.
pub(crate) struct Shop(Sandbox);

impl Deref for Shop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Shop {
    /// With these files besides, all committed.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let shop = Self(Sandbox::repository());
        let code = [("src/billing.py", BILLING), ("src/app.py", "print('the shop is open')\n")];
        for (path, text) in code.iter().chain(files) {
            shop.write(path, text);
        }
        shop.commit("start");
        shop
    }

    pub(crate) fn saying(text: &str) -> Self {
        Self::with(&[("AGENTS.md", text)])
    }

    pub(crate) fn commit(&self, subject: &str) {
        self.git("add -A");
        self.git(&format!("commit -q --allow-empty -m {subject}"));
    }

    /// A commit whose time lies ahead, so that a file which is written now is older.
    pub(crate) fn commit_later(&self, subject: &str, by: Duration) {
        let time = (SystemTime::now() + by).duration_since(UNIX_EPOCH).unwrap().as_secs();
        let mut command = Checkout::discover(&self.root).git_command();
        command.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        command
            .args(["commit", "-qam", subject])
            .env("GIT_COMMITTER_DATE", format!("@{time} +0000"));
        assert!(command.status().unwrap().success());
    }

    pub(crate) fn git(&self, arguments: &str) -> String {
        git(&self.root, arguments)
    }

    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old));
        self.write(path, self.read(path).replace(old, new));
    }

    pub(crate) fn pages(&self) -> Pages {
        let clients = ClientFolders { claude: Some(self.dir.join("claude")), codex: None };
        pages_of(self.tree(Options { clients, ..Options::default() }))
    }

    /// As a new process finds it, which must be the same with what the last has saved and without.
    pub(crate) fn check(&self, query: Query<'_>) -> Report {
        let clients = ClientFolders { claude: Some(self.dir.join("claude")), codex: None };
        let cold = pages_of(self.tree_at("", "cold", Options { clients, ..Options::default() }))
            .check(query)
            .unwrap();
        let _ = std::fs::remove_dir_all(self.dir.join("cold"));
        let report = self.pages().check(query).unwrap();
        assert_eq!(report.findings, cold.findings);
        report
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.check(Query::default()).findings
    }

    pub(crate) fn found(&self) -> Vec<String> {
        brief(&self.check(Query::default()))
    }

    pub(crate) fn fix(&self) {
        for (_, repair) in moorline_pages::fix::repairs(&self.root, &self.findings()) {
            repair.unwrap().apply(&self.root).unwrap();
        }
    }
}

pub(crate) fn pages_of(tree: Tree) -> Pages {
    let view = AnchorCache::new(Graph::new(tree.clone()), true).tree_view(&Deadline::none());
    Pages::new(PageCache::new(true), tree, Arc::new(view), Deadline::none())
}

/// `gone src/a.py`, or `moved src/a.py to lib/a.py`.
pub(crate) fn brief(report: &Report) -> Vec<String> {
    let line = |it: &Finding| {
        let place = it.moved_to.as_ref().map(|it| format!(" to {it}")).unwrap_or_default();
        format!("{} {}{place}", it.label(), it.reference)
    };
    report.findings.iter().map(line).collect()
}

pub(crate) const NOTHING: [&str; 0] = [];
