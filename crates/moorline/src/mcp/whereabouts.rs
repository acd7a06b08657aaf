//! Which working tree a call comes from, since an agent moves while its server stays.
//!
//! A hook knows best: it runs just before the call, in the folder of the very agent or subagent
//! that makes it. Failing that, the client is asked for its roots. Nothing is carried from one call
//! to the next, so two agents never take each other's.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use moorline_tools::{Call, Entry, Error, Reply};
use moorline_tree::{Checkout, ContentHash};
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use crate::environment;
use crate::workers::Queue;

/// Where Claude Code and Codex put the id that their hooks give a call.
const CALL_IDS: [&str; 2] = ["claudecode/toolUseId", "callId"];
const TIME_FOR_ROOTS: Duration = Duration::from_secs(2);

/// Where a call is to be judged.
pub(super) enum Whereabouts {
    /// Where the server started.
    Unmoved,
    In(Checkout),
    /// It cannot be told, for this reason.
    Unknown(String),
}

/// Follows the agents of one client.
pub(crate) struct Follower {
    home: PathBuf,
    own: Option<Checkout>,
    /// A client that left the question unanswered is not asked again.
    answers_roots: AtomicBool,
    /// The project's folder as it was given, if the client left a variable in it.
    unexpanded: Option<String>,
}

impl Follower {
    /// Nothing if the user has named the project, which then stays.
    pub(crate) fn new(home: &Path, own: Option<&Checkout>, flag: Option<&Path>) -> Option<Self> {
        let named =
            flag.map(Path::to_owned).or_else(|| environment::path_variable("MOORLINE_PROJECT"));
        named.as_deref().is_none_or(environment::is_unexpanded).then(|| Self {
            home: home.to_owned(),
            own: own.cloned(),
            answers_roots: AtomicBool::new(true),
            unexpanded: named.map(|it| it.display().to_string()),
        })
    }

    pub(super) async fn locate(&self, context: &RequestContext<RoleServer>) -> Whereabouts {
        let id = CALL_IDS.iter().find_map(|key| context.meta.get(*key)?.as_str());
        let announced = id.and_then(|id| take_announcement(&self.home, id));
        match announced.map(|folder| self.choose(&[folder])) {
            Some(found @ Whereabouts::In(_)) => found,
            _ => self.choose(&self.roots(context).await),
        }
    }

    /// A server that has a project keeps to that project's worktrees.
    fn choose(&self, folders: &[PathBuf]) -> Whereabouts {
        let mut trees: Vec<Checkout> = Vec::new();
        for tree in folders.iter().filter_map(|it| environment::project(Some(it)).ok()?) {
            let is_eligible = self.own.as_ref().is_none_or(|own| own.is_same_clone(&tree));
            if is_eligible && trees.iter().all(|it| it.root() != tree.root()) {
                trees.push(tree);
            }
        }
        match (&self.own, &trees[..], &self.unexpanded) {
            (Some(_), [first, ..], _) | (None, [first], _) => Whereabouts::In(first.clone()),
            (Some(_), [], _) | (None, [], None) => Whereabouts::Unmoved,
            (None, [], Some(named)) => {
                Whereabouts::Unknown(format!("the client gave it as {named}"))
            }
            (None, several, _) => {
                let roots: Vec<_> = several.iter().map(|it| it.root().to_string_lossy()).collect();
                Whereabouts::Unknown(format!("the client has these open: {}", roots.join(", ")))
            }
        }
    }

    #[allow(deprecated, reason = "clients of the revisions before 2026 have no other way to tell")]
    async fn roots(&self, context: &RequestContext<RoleServer>) -> Vec<PathBuf> {
        let offers = context.peer.peer_info().is_some_and(|it| {
            it.capabilities.roots.is_some() && it.protocol_version.as_str() < "2026"
        });
        if !offers || !self.answers_roots.load(Ordering::Relaxed) {
            return Vec::new();
        }
        let answer = tokio::time::timeout(TIME_FOR_ROOTS, context.peer.list_roots()).await;
        self.answers_roots.store(answer.is_ok(), Ordering::Relaxed);
        let roots = answer.into_iter().flatten().flat_map(|it| it.roots);
        roots.filter_map(|it| url::Url::parse(&it.uri).ok()?.to_file_path().ok()).collect()
    }
}

/// A call whose project cannot be told. Unless it names its place, it may only read, and says so.
pub(super) fn call_in_doubt(call: &Call, entry: &Entry, arguments: Value, reason: &str) -> Reply {
    let doubt = format!("Moorline cannot tell which project you work in: {reason}");
    let hint = "Give `root`, the folder of the project.";
    let own = if entry.spec.name == "m3_call" { &arguments["args"] } else { &arguments };
    if own["root"].is_string() || own["scope"] == "global" {
        return call.invoke(entry.spec.name, arguments);
    }
    if !matches!(Queue::of(entry, &arguments), Queue::Reads) {
        return Err(Error::invalid(format!("{doubt}. Nothing was changed")).with_hint(hint)).into();
    }
    let mut reply = call.invoke(entry.spec.name, arguments);
    if let Some(body) = reply.body.as_object_mut()
        && let Value::Array(warnings) = body.entry("warnings").or_insert_with(|| json!([]))
    {
        warnings.insert(0, format!("{doubt}. {hint}").into());
    }
    reply
}

/// Tells the server that will get a call which folder it comes from.
pub(crate) fn announce(home: &Path, call: &str, folder: &Path) {
    let path = announcement(home, call);
    let write = || std::fs::write(&path, folder.to_string_lossy().as_bytes());
    let _ = path.parent().map(std::fs::create_dir_all).map(|made| made.and_then(|()| write()));
}

fn take_announcement(home: &Path, call: &str) -> Option<PathBuf> {
    let path = announcement(home, call);
    let folder = std::fs::read_to_string(&path).ok()?;
    let _ = std::fs::remove_file(path);
    Some(folder.into())
}

/// Among the hooks' records, which are cleared away if no server comes for them.
fn announcement(home: &Path, call: &str) -> PathBuf {
    home.join("hooks").join(ContentHash::of(["call", call, ""]).hex(16))
}
