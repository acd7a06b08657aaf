//! Every tool's arguments, through the whole path of a call.

use std::cell::RefCell;
use std::collections::BTreeMap;

use moorline_embed::Reranker;
use moorline_formats::document::Worker;
use moorline_memory::project::Claim;
use moorline_store::Org;
use moorline_tools::{Call, Caller, Channel, Entry, Options, Service, StoreLocation, catalog};
use moorline_tree::Checkout;
use serde_json::{Map, Value, json};

use crate::files;
use crate::scratch::{Scratch, unless_refused};

/// A store that only grew would slow the calls down.
const CALLS_PER_STORE: u32 = 2000;
const PROJECT: &str = "\
=== cart.py
class Cart:
    def total(self): return tax(1)
def tax(amount): return amount
=== README.md
# Shop
`Cart.total` adds the tax.
";

thread_local! {
    static SERVER: RefCell<Server> = RefCell::new(Server::new());
}

/// The first line names a tool, and each other is `name=value`, with a value in JSON or plain text.
/// `$NOTE` stands for the id of a note. No call crashes, or fails as an internal error.
pub fn arguments(input: &str) {
    SERVER.with_borrow_mut(|server| {
        if server.calls == CALLS_PER_STORE {
            *server = Server::new();
        }
        let input = input.replace("$NOTE", &server.note_id);
        let mut lines = input.lines();
        let Ok(tool) = catalog::find(lines.next().unwrap_or_default()) else { return };
        let argument = |(name, value): (&str, &str)| {
            (name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into()))
        };
        let given = lines.filter_map(|line| line.split_once('=')).map(argument).collect();
        let mut call = server.call.clone();
        // A remote caller is refused every path, which keeps the fuzzer off this machine's files.
        if may_name_a_path(tool, &given) {
            call.caller.channel = Channel::Remote { project: Claim::named("shop") };
        }
        server.calls += 1;
        let result = unless_refused(call.invoke(tool.spec.name, given.into()).into_result());
        assert!(result.is_none_or(|result| result.is_object()));
    });
}

fn may_name_a_path(tool: &Entry, given: &Map<String, Value>) -> bool {
    let mut fields = tool.signature().fields.iter();
    tool.spec.name == "m3_call"
        || fields.any(|field| field.shape.is_local() && given.contains_key(&field.name))
}

struct Server {
    call: Call,
    note_id: String,
    calls: u32,
    _scratch: Scratch,
}

impl Server {
    fn new() -> Self {
        let scratch = Scratch::new();
        files::write(PROJECT.as_bytes(), &scratch.path("shop"));
        let service = Service::new(Options {
            home: scratch.path("home"),
            user_home: None,
            document_reader: Worker::new(scratch.path("absent"), &[]),
            checkout: Some(Checkout::discover(scratch.path("shop"))),
            store: StoreLocation::Sqlite(scratch.path("store.db")),
            stores: BTreeMap::new(),
            embedder: scratch.embedder(),
            model_setting: Box::new(|| None),
            reranker: Reranker::new("absent/absent", scratch.hub()),
            tree: moorline_tree::Options::default(),
            redact: true,
            allow_destructive: Box::new(|| true),
            login: Box::new(|_, _| Ok(None)),
        });
        let call = Call::new(service, Caller::local(Org::local()));
        let note = json!({ "title": "Tax", "content": "`Cart.total` adds it.", "kind": "fact" });
        let saved = call.invoke("remember_note", note).into_result().unwrap();
        let note_id = saved["item"]["item_id"].as_str().unwrap().to_owned();
        Self { call, note_id, calls: 0, _scratch: scratch }
    }
}
