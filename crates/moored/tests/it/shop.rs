use std::ops::Deref;
use std::sync::Arc;

use moorline_anchors::{AnchorCache, TreeView};
use moorline_embed::{Config, Embedder, Hub};
use moorline_graph::Graph;
use moorline_memory::notes::{Draft, Kind, NoteText, Scope};
use moorline_memory::{Memory, Place};
use moorline_moored::{Freshness, MooredNotes, State};
use moorline_store::{Deadline, Store};
use moorline_test_support::{Sandbox, git};
use moorline_tree::{Checkout, Options};

pub(crate) const CART: &str = "\
class Cart:
    def total(self, items):
        amount = sum(item.price for item in items)
        return round(amount, 2) * self.tax

    def clear(self):
        self.items = []
";
pub(crate) const ROUNDING: &str = "`Cart.total` rounds before tax, on purpose.";
pub(crate) const TOTAL: &str = "cart.py::Cart.total";

/// A repository with `cart.py`, and a store beside it.
pub(crate) struct Shop {
    files: Sandbox,
    store: Store,
    cache: Arc<AnchorCache>,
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
        let embedder = Embedder::new(Config::new(hub));
        let database = moorline_test_support::database_at(
            &files.dir.join("store.db"),
            &moorline_store::SCHEMA,
        );
        let store = Store::new(database, embedder);
        let cache = AnchorCache::new(Graph::new(files.tree(Options::default())), true);
        let shop = Self { files, store, cache };
        shop.commit();
        shop
    }

    /// With one note on `Cart.total`, which has changed since.
    pub(crate) fn with_stale_note() -> (Self, String) {
        let shop = Self::new();
        let id = shop.remember(ROUNDING, &[]);
        shop.round_to(3);
        (shop, id)
    }

    pub(crate) fn commit(&self) {
        git(&self.root, "add -A");
        git(&self.root, "commit -q -m work");
    }

    pub(crate) fn round_to(&self, digits: u8) {
        self.write("cart.py", CART.replace(", 2", &format!(", {digits}")));
    }

    pub(crate) fn remove_total(&self) {
        self.write("cart.py", "class Cart:\n    def clear(self):\n        self.items = []\n");
    }

    pub(crate) fn memory_at(&self, place: Place) -> Memory {
        Memory::local(self.store.clone(), place)
    }

    pub(crate) fn memory(&self) -> Memory {
        self.memory_at(Place::Checkout(Checkout::discover(&self.root)))
    }

    pub(crate) fn tree_view(&self) -> Arc<TreeView> {
        Arc::new(self.cache.tree_view(&Deadline::none()))
    }

    /// As a new call sees them.
    pub(crate) fn notes(&self) -> MooredNotes {
        MooredNotes::new(self.memory(), Some(self.tree_view()))
    }

    pub(crate) fn remember(&self, content: &str, anchors: &[&str]) -> String {
        self.save(draft(content, Kind::Fact, Scope::Project), anchors)
    }

    pub(crate) fn save(&self, draft: Draft, anchors: &[&str]) -> String {
        self.notes().remember(draft, &strings(anchors)).unwrap().0.note.id
    }

    pub(crate) fn freshness(&self, id: &str) -> Option<Freshness> {
        self.notes().freshness(&self.memory().notes().get(id).unwrap())
    }

    #[track_caller]
    pub(crate) fn state(&self, id: &str) -> State {
        self.freshness(id).unwrap().state
    }

    pub(crate) fn references(&self, id: &str) -> Vec<String> {
        self.freshness(id).into_iter().flat_map(|it| it.anchors).map(|it| it.reference).collect()
    }
}

pub(crate) fn draft(content: &str, kind: Kind, scope: Scope) -> Draft {
    Draft::new(NoteText::new("A note".to_owned(), content.to_owned(), kind), scope)
}

pub(crate) fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&it| it.to_owned()).collect()
}
