use std::ops::Deref;
use std::path::Path;

use moorline_embed::{Config, Embedder, Hub};
use moorline_episodes::{Capture, Taken};
use moorline_memory::episodes::Episode;
use moorline_memory::{Memory, Place};
use moorline_store::Store;
use moorline_test_support::Sandbox;
use moorline_test_support::transcript::{Format, Transcript};
use moorline_tree::Checkout;

pub(crate) const CART: &str = "\
import math

class Cart:
    def total(self, items):
        amount = sum(item.price for item in items)
        return round(amount, 2)

    def clear(self):
        self.items = []
";
pub(crate) const RULE: &str = "No, use four digits: the ledger rejects fewer.";

pub(crate) fn rounding(digits: u8) -> String {
    format!("        return round(amount, {digits})")
}

/// A repository with `cart.py`, and a store beside it.
pub(crate) struct Shop {
    files: Sandbox,
    pub(crate) checkout: Checkout,
    pub(crate) memory: Memory,
}

impl Deref for Shop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.files
    }
}

impl Shop {
    pub(crate) fn new() -> Self {
        let files = Sandbox::repository();
        files.write("cart.py", CART);
        let hub = Hub { offline: true, ..Hub::new(files.dir.join("models")) };
        let store =
            Store::open_sqlite(&files.dir.join("store.db"), Embedder::new(Config::new(hub)));
        let checkout = Checkout::discover(&files.root);
        let memory = Memory::local(store.unwrap(), Place::Checkout(checkout.clone()));
        Self { files, checkout, memory }
    }

    pub(crate) fn session(&self, format: Format, id: &str) -> Transcript {
        Transcript::new(format, id, &self.root)
    }

    /// Two pieces of work. The first has a correction, and a fix at the third attempt.
    pub(crate) fn corrected(&self, format: Format) -> Transcript {
        let mut session = self.session(format, "one");
        session.user("Make totals more precise").agent("Looking.");
        session.edit("cart.py", &rounding(2), &rounding(3)).agent("Three digits now.");
        session.user(RULE).edit("cart.py", &rounding(3), &rounding(4));
        session.run(
            "pytest -q",
            1,
            "E   ModuleNotFoundError: No module named 'ledger'\n1 failed in 2s",
        );
        session.run("ls", 0, "cart.py").run(
            "pytest",
            1,
            "ModuleNotFoundError: No module named 'ledger'",
        );
        session.run("pip install ledger", 0, "ok").run("python -m pytest -q", 0, "3 passed");
        session.agent("Totals have four digits.").user("Thanks!").agent("You are welcome.");
        session.user("Now empty the cart with a tuple").edit(
            "cart.py",
            "        self.items = []",
            "        self.items = ()",
        );
        session.agent("Done.");
        session
    }

    pub(crate) fn capture(&self) -> Capture<'_> {
        Capture::new(&self.memory, &self.checkout, None)
    }

    pub(crate) fn take_file(&self, path: &Path) -> Taken {
        let mut capture = self.capture();
        capture.take(path).unwrap();
        capture.taken
    }

    /// Takes a session in, and gives every episode in order.
    pub(crate) fn take(&self, session: &Transcript) -> Vec<Episode> {
        self.take_file(&session.save(&self.dir));
        self.episodes()
    }

    pub(crate) fn episodes(&self) -> Vec<Episode> {
        self.memory.episodes().latest(1000).unwrap().into_iter().rev().collect()
    }

    pub(crate) fn store_holds(&self, text: &str) -> bool {
        let holds = |bytes: Vec<u8>| bytes.windows(text.len()).any(|it| it == text.as_bytes());
        ["store.db", "store.db-wal"]
            .iter()
            .any(|it| std::fs::read(self.dir.join(it)).is_ok_and(holds))
    }
}

pub(crate) fn edited(episode: &Episode) -> Vec<String> {
    episode.edits.iter().map(|it| it.place().to_string()).collect()
}

/// Runs a test for each format, under the format's name.
macro_rules! for_each_format {
    ($test:ident) => {
        mod $test {
            $crate::shop::for_each_format!($test: claude Claude, codex Codex, codex_with_items CodexWithItems, gemini Gemini, gemini_document GeminiDocument);
        }
    };
    ($test:ident: $($name:ident $format:ident),+) => {$(
        #[test]
        fn $name() {
            super::$test(moorline_test_support::transcript::Format::$format);
        }
    )+};
}

pub(crate) use for_each_format;
