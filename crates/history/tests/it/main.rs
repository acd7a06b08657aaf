//! The rules of history, against real repositories.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod bad_input;
mod cautions;
mod following;
mod reverts;
mod search;

use moorline_history::{Extent, History, Trace};
use moorline_sql::Deadline;
use moorline_test_support::{Sandbox, git};
use moorline_tree::Options;

const CART: &str = "\
import rates


def total(items, region):
    subtotal = sum(item.price for item in items)
    tax = rates.lookup(region) * subtotal
    return round(subtotal + tax, 2)


def empty(items):
    return len(items) == 0
";

struct Repository(Sandbox);

impl Repository {
    /// With `CART` in `cart.py`, from the commit `Add the cart`.
    fn with_cart() -> Self {
        let repository = Self(Sandbox::repository());
        repository.commit("cart.py", CART, "Add the cart");
        repository
    }

    fn git(&self, arguments: &str) -> String {
        git(&self.0.root, arguments)
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.0.path(path)).unwrap()
    }

    fn commit_all(&self, message: &str, options: &str) -> String {
        std::fs::write(self.0.dir.join("message"), message).unwrap();
        self.git("add -A");
        self.git(format!("commit -q -F ../message {options}").trim_end());
        self.git("rev-parse HEAD")
    }

    fn commit(&self, path: &str, text: &str, message: &str) -> String {
        self.0.write(path, text);
        self.commit_all(message, "")
    }

    fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{old} is not in {text}");
        self.0.write(path, text.replace(old, new));
    }

    fn edit(&self, path: &str, old: &str, new: &str, message: &str) -> String {
        self.replace(path, old, new);
        self.commit_all(message, "")
    }

    fn revert(&self, commit: &str, reason: &str) -> String {
        let subject = self.git(&format!("log -1 --format=%s {commit}"));
        self.git(&format!("revert -n {commit}"));
        self.commit_all(
            &format!("Revert \"{subject}\"\n\nThis reverts commit {commit}.\n\n{reason}"),
            "",
        )
    }

    fn history(&self) -> History {
        self.history_at("")
    }

    fn history_at(&self, folder: &str) -> History {
        History::new(self.0.tree_at(folder, "data", Options::default()), true)
    }

    fn trace(&self, path: &str, extent: &Extent) -> Trace {
        self.history().trace(path, extent, &Deadline::none()).unwrap()
    }

    fn symbol(&self, path: &str, qualname: &str) -> Trace {
        let record = moorline_syntax::extract(path, &self.read(path)).unwrap();
        let symbol = record.symbols.iter().find(|it| it.qualname == qualname).unwrap();
        self.trace(path, &Extent::Symbol(symbol.key.clone()))
    }

    /// The history of the one line that holds some text.
    fn line(&self, path: &str, text: &str) -> Trace {
        let line = self.line_of(path, text);
        self.trace(path, &Extent::Lines((line, line)))
    }

    fn line_of(&self, path: &str, text: &str) -> u32 {
        self.read(path).lines().position(|it| it.contains(text)).unwrap() as u32 + 1
    }
}

fn subjects(trace: &Trace) -> Vec<&str> {
    trace.changes.iter().map(|it| it.commit.message.subject.as_str()).collect()
}
