//! A call of every tool and of the main commands. It notes their results' keys, and fills a store.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, fact, with};

/// Keys that come and go with timing, ranking or advice.
pub(super) const VARYING_KEYS: &[&str] = &["degraded", "warnings", "similar_notes", "hint"];

const PRICE: &str = "RATE = 2\n\ndef net(amount):\n    return amount * RATE\n\ndef set_rate(rate):\n    global RATE\n    RATE = rate\n";
const CART: &str = "import price\n\nclass Cart:\n    def total(self):\n        return price.net(1)\n\nclass Gift(Cart):\n    pass\n";

/// One anchor in each language, so that a release's fingerprints are judged by every later one.
const ANCHORED: [(&str, &str, &str); 7] = [
    ("Oven.java", "class Oven {\n    int heat(int by) { return by + 1; }\n}\n", "::Oven.heat"),
    ("fan.go", "package fan\n\nfunc Spin(by int) int { return by + 1 }\n", "::Spin"),
    ("lamp.rs", "fn glow(by: u8) -> u8 {\n    by + 1\n}\n", "::glow"),
    ("tap.ts", "export function pour(by: number) { return by + 1; }\n", "::pour"),
    ("bell.js", "function ring(by) { return `${by}`; }\n", "::ring"),
    ("shop.toml", "[db]\nport = 7100\n", "::db.port"),
    ("steps.txt", "first\nsecond\nthird\n", ":2-3"),
];

/// A new clone of the project that the tour works in.
pub(super) fn project() -> Sandbox {
    let sandbox = Sandbox::with_model();
    sandbox.git(&["remote", "add", "origin", "https://example.com/team/shop.git"]);
    for (path, text, _) in ANCHORED {
        sandbox.write(path, text);
    }
    sandbox.write("price.py", PRICE);
    sandbox.write("cart.py", CART);
    sandbox
        .write("test_cart.py", "from cart import Cart\n\ndef test_total():\n    Cart().total()\n");
    sandbox.write(
        "docs/guide.md",
        "# Guide\n\n`net` is before [tax](gone.md).\n\n# Returns\n\nA month.\n",
    );
    // The same first commit each time: another history would be another project.
    sandbox.git(&["add", "-A"]);
    let mut git = sandbox.program("git");
    git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|it| (it, "2026-01-01T00:00:00Z")));
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
    assert!(git.args(["commit", "-qm", "first"]).status().unwrap().success());
    sandbox
}

pub(super) struct Tour {
    server: Client,
    pub(super) sandbox: Sandbox,
    pub(super) results: BTreeMap<String, BTreeSet<String>>,
    /// Calls that read back what was stored.
    pub(super) questions: Vec<(&'static str, Value)>,
    /// A token of the organisation `birch`, and its link to `local`.
    pub(super) token: String,
    pub(super) link: String,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn add_keys(path: &str, value: &Value, keys: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            for item in items {
                add_keys(&format!("{path}[]"), item, keys);
            }
            "list"
        }
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|it| !VARYING_KEYS.contains(&it.0.as_str()))
            {
                add_keys(&format!("{path}.{key}"), member, keys);
            }
            return;
        }
    };
    keys.insert(format!("{path}: {kind}"));
}

impl Tour {
    pub(super) fn take() -> Self {
        let sandbox = project();
        let (results, questions, token, link) = Default::default();
        let mut tour = Self { server: sandbox.serve(), sandbox, results, questions, token, link };
        tour.command(&["config", "set", "index.exclude", "vendor/"]);
        tour.sandbox.open_gate();
        tour.server.settle();
        tour.other_products();
        tour.notes();
        tour.namespaces_and_files();
        tour.chat();
        tour.tasks();
        tour.partners();
        tour.code();
        tour.erasure();
        for tool in ["health", "list_scopes", "self_test", "server_info", "index_paths", "m3_index"]
        {
            tour.call(tool, json!({}));
        }
        tour.call("m3_call", json!({ "tool": "health" }));
        tour.call("m3_call", json!({ "batch": [{ "tool": "helth" }] }));
        let error = tour.server.refused("hydrate", json!({ "item_id": "none" }), "not_found");
        tour.note_keys("an error", &error);
        tour.commands();
        tour
    }

    fn note_keys(&mut self, owner: &str, result: &Value) {
        add_keys("", result, self.results.entry(owner.to_owned()).or_default());
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.server.call(tool, arguments);
        self.note_keys(tool, &result);
        result
    }

    /// A call whose answer a later release must give too.
    fn ask(&mut self, tool: &'static str, arguments: Value) -> Value {
        self.server.settle();
        self.questions.push((tool, arguments.clone()));
        self.call(tool, arguments)
    }

    fn command(&mut self, words: &[&str]) -> Value {
        let result = self.sandbox.json(words);
        let is_group = ["config", "org", "token", "link"].contains(&words[0]);
        self.note_keys(&format!("moorline {}", words[..=usize::from(is_group)].join(" ")), &result);
        result
    }

    fn remember(&mut self, title: &str, content: &str, more: Value) -> String {
        let id =
            text(&self.call("remember_note", with(fact(title, content), more))["item"]["item_id"]);
        self.ask("hydrate", json!({ "item_id": id }));
        id
    }

    fn notes(&mut self) {
        let anchors = ANCHORED.map(|(path, _, part)| format!("{path}{part}"));
        self.remember(
            "Appliances",
            "Each adds one.",
            json!({ "anchors": anchors, "kind": "pattern" }),
        );
        let more = json!({ "tags": ["tax"], "source_refs": ["docs/"], "kind": "decision", "user_id": "u1" });
        let net = self.remember("Net", "`net` leaves the tax out.", more);
        let pet =
            self.remember("Pet", "A kitten naps on the sofa.", json!({ "kind": "preference" }));
        let cache =
            self.remember("缓存", "缓存每天凌晨清理 \"it's\" 🙂", json!({ "kind": "lesson" }));
        self.remember("Stopped", "The tests are next.", json!({ "kind": "handoff" }));
        let old = self.remember("Port", "Staging uses port 7100.", json!({}));
        let new = self.remember("Port", "Staging uses port 7200.", json!({ "supersedes": [old] }));
        let retired = self.remember("Fax", "Orders come by fax.", json!({}));
        self.call(
            "memory_write",
            json!({ "type": "observation", "content": "Builds run nightly." }),
        );
        self.call("update_note", json!({ "note_id": new, "content": "Staging uses port 7300." }));
        self.call("restore_note", json!({ "note_id": new, "version": 1 }));
        self.call("deprecate_note", json!({ "note_id": retired, "reason": "No fax is left." }));
        self.call("pin_note", json!({ "note_id": pet }));
        self.call("promote_note", json!({ "note_id": cache }));
        let uri = format!("note://{net}");
        let link = |relation| json!({ "source_uri": uri, "target_uri": "file://cart.py", "relation_type": relation });
        self.call("link_entities", link("explains"));
        self.call("link_entities", link("blocks"));
        self.call("unlink_entities", link("blocks"));
        self.ask("get_related_entities", json!({ "uri": uri }));
        self.ask("note_history", json!({ "note_id": new }));
        self.ask("list_notes", json!({ "scope": "hybrid" }));
        self.ask("list_notes", json!({ "status": "superseded" }));
        for query in ["sleepy cat", "7200", "清理"] {
            let search =
                json!({ "query": query, "scope": "hybrid", "source_filter": "notes", "limit": 1 });
            self.ask("semantic_search", search);
        }
        self.call("recent_context", json!({}));
        let found = self.call(
            "semantic_search",
            json!({ "query": "returns", "source_filter": "markdown", "explain": true }),
        );
        self.call("hydrate", json!({ "item_id": found["items"][0]["item_id"], "mode": "related" }));
    }

    fn namespaces_and_files(&mut self) {
        let entry = json!({ "namespace": "faq", "id": "ship", "text": "We ship daily.", "metadata": { "n": 1 } });
        self.call("memory_upsert", entry);
        self.call(
            "memory_upsert_bulk",
            json!({ "namespace": "faq", "entries": [{ "text": "The logo is green." }] }),
        );
        self.ask("memory_search", json!({ "namespace": "faq", "query": "deliveries", "top_k": 1 }));
        self.ask("memory_get", json!({ "namespace": "faq", "id": "ship" }));
        self.ask("memory_list", json!({ "namespace": "faq" }));
        self.ask("memory_namespaces", json!({}));
        self.call("search_memory", json!({ "query": "ship" }));

        self.call("files_ingest", json!({ "path": "docs", "corpus": "manuals" }));
        let found = self
            .ask("files_search", json!({ "query": "returns", "corpus": "manuals", "limit": 1 }));
        self.ask("files_get", json!({ "uuid": found["results"][0]["file_node_uuid"] }));
        self.ask("files_stats", json!({}));
        self.call("files_staleness_review", json!({ "corpus": "manuals" }));
    }

    fn chat(&mut self) {
        let turn = |id: &str, content: &str| json!({ "id": id, "content": content, "role": "user", "conversation_id": "c1", "speaker": "buyer" });
        self.call("chatlog_write", turn("t1", "Is the blue kettle in stock?"));
        self.call("chatlog_write_bulk", json!({ "items": [turn("t2", "And the toaster?")] }));
        self.call("chatlog_promote", json!({ "id": "t2" }));
        self.ask("chatlog_search", json!({ "query": "kettle", "k": 1 }));
        self.ask("chatlog_get", json!({ "id": "t1" }));
        self.ask("chatlog_list_conversations", json!({}));
    }

    fn tasks(&mut self) {
        let task = json!({ "title": "Restock", "created_by": "planner" });
        let root = self.call("task_create", task.clone())["task"]["id"].take();
        let part = self.call("task_create", with(task, json!({ "parent_task_id": root })))["task"]
            ["id"]
            .take();
        self.call("task_assign", json!({ "task_id": root, "owner_agent": "planner" }));
        self.call("task_claim", json!({ "task_id": part, "owner_agent": "packer" }));
        self.call("task_update", json!({ "task_id": part, "state": "completed" }));
        self.ask("task_get", json!({ "task_id": part }));
        self.ask("task_list", json!({}));
        self.ask("task_tree", json!({ "root_task_id": root }));
        for task in ["Count the boxes", "Label the boxes"] {
            self.call(
                "memory_handoff",
                json!({ "from_agent": "planner", "to_agent": "packer", "task": task }),
            );
        }
        let inbox = self.ask("memory_inbox", json!({ "agent_id": "packer" }));
        self.call("memory_inbox_ack", json!({ "memory_id": inbox["items"][0]["id"] }));
    }

    fn other_products(&mut self) {
        let id = self.call("save_memory", json!({ "summary": "Crates hold twelve." }))["event_id"]
            .take();
        let next = self
            .call("memory_supersede", json!({ "old_id": id, "content": "Crates hold ten." }))["id"]
            .take();
        self.call("memory_update", json!({ "id": next, "title": "Crates" }));
        self.call("memory_pin", json!({ "id": next }));
        self.call("memory_unpin", json!({ "id": next }));
        self.call("memory_link", json!({ "from_id": next, "to_id": id }));
        self.call("memory_graph", json!({ "memory_id": id }));
        self.call("memory_history", json!({ "memory_id": next }));
        self.call("memory_export", json!({}));
        self.call("files_corpus_list", json!({}));
        self.call("m3_help_capabilities", json!({ "query": "task_delete" }));
        let task =
            self.call("task_create", json!({ "title": "Count", "created_by": "planner" }))["task"]
                ["id"]
                .take();
        self.call("task_set_result", json!({ "task_id": task, "result_memory_id": next }));
        self.call("task_delete", json!({ "task_id": task }));
    }

    fn partners(&mut self) {
        self.command(&["org", "create", "birch"]);
        // The recorded stores must admit it for as long as anyone runs these tests.
        let token = ["token", "create", "--org", "birch", "--role", "member", "--expires", "5200w"];
        self.token = text(&self.command(&token)["token"]);
        let invited = self.command(&["link", "invite", "--domain", "faq"]);
        self.link = text(&invited["link_id"]);
        self.command(&["link", "redeem", "--org", "birch", &text(&invited["invite"])]);
        self.command(&["link", "accept", &self.link.clone()]);
        let reader = Client::spawn(&mut self.sandbox.command(&["serve", "--org", "birch"]));
        let provider = std::mem::replace(&mut self.server, reader);
        self.server.initialize("2025-11-25");
        self.call("list_partner_links", json!({}));
        let found = self.call(
            "search_partner_memory",
            json!({ "sentence": "When do we ship?", "link_id": self.link }),
        );
        let wanted = json!({ "link_id": self.link, "event_id": found["hits"][0]["event_id"] });
        self.call("get_partner_memory_content", wanted);
        self.server = provider;
    }

    fn code(&mut self) {
        self.call("tmf_warm", json!({}));
        self.call("explore", json!({ "question": "How is net used?" }));
        self.call("tmf_context", json!({ "question": "How is net used?" }));
        let net =
            self.call("tmf_retrieve", json!({ "query": "net", "limit": 1 }))["claims"][0]["claim_id"].take();
        for (tool, name) in [
            ("tmf_callers", "net"),
            ("tmf_readers", "RATE"),
            ("tmf_writers", "RATE"),
            ("tmf_subtypes", "Cart"),
        ] {
            self.call(tool, json!({ "qualname": name }));
        }
        let walk = json!({ "entry": net, "hop_limit": 1, "relations": ["calls"], "boundary_types": ["function"], "semantic_boundaries": false });
        self.call("tmf_fragment", walk.clone());
        self.call("tmf_explain", json!({ "claim_id": net, "full": true }));

        self.sandbox.write("price.py", PRICE.replace("amount * RATE", "amount / RATE"));
        self.call("tmf_fragment", walk);
        self.call("tmf_stale_slice", json!({ "claim_id": net }));
        self.call("why", json!({ "target": "net" }));
        for tool in ["tmf_status", "lint_knowledge_base", "change_impact", "check_docs"] {
            self.call(tool, json!({}));
        }
        let stale = self.call("stale_notes", json!({}));
        self.command(&["stale"]);
        self.command(&["impact"]);
        self.call("confirm_note", json!({ "note_id": stale["items"][0]["item_id"] }));
        self.sandbox.write("price.py", PRICE);
    }

    fn erasure(&mut self) {
        let doomed = |title| with(fact(title, "To be erased."), json!({ "user_id": "u2" }));
        let id = self.server.remember(doomed("One"));
        self.server.remember(doomed("Two"));
        self.call("delete_note", json!({ "note_id": id }));
        self.call("gdpr_export", json!({ "user_id": "u2" }));
        let plan = self.call("gdpr_forget", json!({ "user_id": "u2" }));
        self.call("gdpr_forget", json!({ "user_id": "u2", "confirm": plan["token"] }));
        self.call("memory_delete", json!({ "namespace": "unused" }));
        self.call(
            "chatlog_write",
            json!({ "content": "Bye.", "role": "user", "conversation_id": "c2" }),
        );
        self.call("chatlog_delete", json!({ "conversation_id": "c2" }));
        self.call("files_ingest", json!({ "path": "steps.txt", "corpus": "drafts" }));
        self.call("files_corpus_delete", json!({ "corpus": "drafts" }));
    }

    fn commands(&mut self) {
        let file = |name| self.sandbox.path(name).display().to_string();
        let (export, backup) = (file("export.jsonl"), file("backup.db"));
        for words in [
            &["remember", "Typed at the terminal."][..],
            &["search", "terminal", "-n", "1"],
            &["recent"],
            &["index", "--no-embed"],
            &["callers", "net"],
            &["export", &export],
            &["import", &export],
            &["backup", &backup],
            &["config", "get", "redact"],
            &["org", "list"],
            &["token", "list", "--org", "birch"],
            &["link", "list"],
            &["link", "audit", &self.link.clone()],
        ] {
            self.command(words);
        }
    }
}
