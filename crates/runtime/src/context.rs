//! Everything that one caller may reach.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use moorline_anchors::TreeView;
use moorline_memory::notes::Seen;
use moorline_memory::notes::shared::WorkingCopy;
use moorline_memory::{Error, Memory, Place, ProjectCache, Result, quote};
use moorline_moored::{MooredNotes, TreeAndPast, no_working_tree};
use moorline_pages::Pages;
use moorline_store::notes::private::PrivateSnapshots;
use moorline_store::{Deadline, Org};
use moorline_team::login::Login;
use moorline_tree::Checkout;

use crate::{Caller, Channel, Service, StoreLocation, Workspace};

const FILES_NAMED: usize = 5;

/// Hears how far a long call has come: what it is doing, how much is done, and of how much.
pub type Progress = Arc<dyn Fn(&str, u64, u64) + Send + Sync>;

/// A caller, with the store and working tree that it uses. Making one opens nothing.
#[derive(Clone)]
pub struct Context {
    /// The process's stores, trees and model.
    pub service: Arc<Service>,
    /// Who calls.
    pub caller: Caller,
    /// When the work must stop.
    pub deadline: Deadline,
    /// Hears how far it has come.
    pub progress: Progress,
    /// A note that may be changed only while it is as the caller saw it.
    pub seen: Option<Seen>,
    /// The store to use, if not the main one.
    pub(crate) store: Option<StoreLocation>,
    /// The worktree to use, if not the process's own.
    pub(crate) root: Option<Checkout>,
    /// The worktree that the caller has moved to, which stands in for the process's own.
    pub(crate) moved_to: Option<Checkout>,
    /// What has been looked up since [`Context::pinned`].
    pub(crate) pinned: Option<Arc<Pinned>>,
}

pub(crate) struct Pinned {
    projects: ProjectCache,
    login: OnceLock<Result<Option<Login>>>,
    tree_view: OnceLock<Option<Arc<TreeView>>>,
    working_copy: OnceLock<Option<Arc<WorkingCopy>>>,
}

impl Context {
    /// A context without a time limit, on the main store.
    pub fn new(service: Arc<Service>, caller: Caller) -> Self {
        let progress: Progress = Arc::new(|_, _, _| {});
        Self {
            service,
            caller,
            deadline: Deadline::none(),
            progress,
            seen: None,
            store: None,
            root: None,
            moved_to: None,
            pinned: None,
        }
    }

    /// For one answer: the login, the project and the view of the tree are each looked up once,
    /// so that the answer agrees with itself.
    pub fn pinned(self) -> Self {
        let (login, tree_view, working_copy) = Default::default();
        let pinned = Pinned { projects: ProjectCache::enabled(), login, tree_view, working_copy };
        Self { pinned: Some(Arc::new(pinned)), ..self }
    }

    /// This context as it looks everything up anew each time.
    pub fn unpinned(&self) -> Self {
        Self { pinned: None, ..self.clone() }
    }

    /// Whether it is this machine's user on the main store.
    fn is_default(&self) -> bool {
        self.caller.is_local()
            && self.caller.org == Org::local()
            && *self.store_location() == self.service.options.store
    }

    /// The team's server of this call. Another store or organisation has none.
    pub fn login(&self) -> Result<Option<Login>> {
        let memory = || self.memory_in(self.store_location(), None);
        let find = || (self.service.options.login)(self.checkout(), &memory);
        let read = || if self.is_default() { find() } else { Ok(None) };
        self.pinned.as_ref().map_or_else(read, |it| it.login.get_or_init(read).clone())
    }

    /// The store, as this caller sees it. The first use opens it, or creates it.
    pub fn memory(&self) -> Result<Memory> {
        self.memory_in(self.store_location(), self.login()?)
    }

    fn memory_in(&self, store: &StoreLocation, login: Option<Login>) -> Result<Memory> {
        let place = match (&self.caller.channel, self.checkout()) {
            (Channel::Remote { project }, _) => Place::Member(project.clone()),
            (Channel::Local, Some(checkout)) => Place::Checkout(checkout.clone()),
            (Channel::Local, None) => Place::Nowhere,
        };
        Ok(Memory {
            store: self.service.store(store)?,
            org: self.caller.org.clone(),
            place,
            author: login.as_ref().map_or(&self.caller.author, |it| &it.author).clone(),
            deadline: self.deadline.clone(),
            redact: self.service.options.redact,
            team: login.map(|login| Arc::new(login) as _),
            private_snapshots: Some(PrivateSnapshots::in_home(&self.service.options.home)),
            working_copy: self.working_copy(),
            project_cache: self.pinned.as_ref().map(|it| it.projects.clone()).unwrap_or_default(),
            seen: self.seen.clone(),
        })
    }

    /// Where the store of this call is.
    pub fn store_location(&self) -> &StoreLocation {
        self.store.as_ref().unwrap_or(&self.service.options.store)
    }

    /// The caller's working tree, if it has one on this machine.
    pub fn checkout(&self) -> Option<&Checkout> {
        let checkout = self.root.as_ref().or(self.usual_checkout());
        checkout.filter(|_| self.caller.is_local())
    }

    fn usual_checkout(&self) -> Option<&Checkout> {
        self.moved_to.as_ref().or(self.service.options.checkout.as_ref())
    }

    /// From now on the caller works in `checkout`, unless a call says otherwise.
    pub fn move_to(&mut self, checkout: Checkout) {
        // The process's own remembers what git has told of it.
        let is_elsewhere = |it: &Checkout| {
            self.service.options.checkout.as_ref().is_none_or(|own| own.root() != it.root())
        };
        self.moved_to = Some(checkout).filter(is_elsewhere);
    }

    /// The indexes of the caller's working tree, if it has one on this machine.
    pub fn workspace(&self) -> Option<Arc<Workspace>> {
        self.checkout().map(|checkout| self.service.workspace(checkout))
    }

    /// The same, for a tool that cannot do without.
    pub fn require_workspace(&self) -> Result<Arc<Workspace>> {
        self.workspace().ok_or_else(no_working_tree)
    }

    /// A look at the caller's working tree, if it has one on this machine.
    pub fn tree_view(&self) -> Option<Arc<TreeView>> {
        let look = || Some(Arc::new(self.workspace()?.anchor_cache.tree_view(&self.deadline)));
        self.pinned.as_ref().map_or_else(look, |it| it.tree_view.get_or_init(look).clone())
    }

    /// The same, for a tool that cannot do without.
    pub fn require_tree_view(&self) -> Result<Arc<TreeView>> {
        self.tree_view().ok_or_else(no_working_tree)
    }

    /// The caller's note files and code. Another store or organisation has none.
    pub(crate) fn working_copy(&self) -> Option<Arc<WorkingCopy>> {
        let open = || {
            let files = Arc::clone(&self.workspace().filter(|_| self.is_default())?.note_files);
            Some(WorkingCopy::new(files, Box::new(TreeAndPast::new(self.tree_view()?))))
        };
        self.pinned.as_ref().map_or_else(open, |it| it.working_copy.get_or_init(open).clone())
    }

    /// A line for each of the first few note files that this answer could not read.
    pub fn note_file_warnings(&self) -> Vec<String> {
        let copy = self.pinned.as_ref().and_then(|it| it.working_copy.get()?.as_ref());
        let problems = copy
            .filter(|it| it.was_read())
            .and_then(|it| it.problems(&self.deadline).ok())
            .unwrap_or_default();
        let named =
            problems.iter().take(FILES_NAMED).map(|it| format!("{}: {}", it.path, it.reason));
        let more = problems.len().checked_sub(FILES_NAMED).filter(|more| *more > 0);
        named
            .chain(more.map(|more| {
                format!("{more} more note files have faults; `moorline doctor` names them")
            }))
            .collect()
    }

    /// The caller's notes beside its working tree.
    pub fn moored_notes(&self) -> Result<MooredNotes> {
        Ok(self.moor(self.memory()?))
    }

    /// The same for a reader, unless there can be none. It makes no store.
    pub fn existing_notes(&self) -> Result<Option<MooredNotes>> {
        if self.has_store() {
            return self.moored_notes().map(Some);
        }
        let memory = || self.memory_in(&self.service.empty_store(), None);
        self.has_note_files().then(|| Ok(self.moor(memory()?))).transpose()
    }

    /// Whether the working tree has a folder of shared notes.
    pub fn has_note_files(&self) -> bool {
        self.is_default() && self.workspace().is_some_and(|it| it.note_files.exist())
    }

    fn moor(&self, memory: Memory) -> MooredNotes {
        let (service, deadline) = (Arc::clone(&self.service), self.deadline.clone());
        let open =
            move |it: &Checkout| Arc::new(service.workspace(it).anchor_cache.tree_view(&deadline));
        let notes = MooredNotes::new(memory, self.tree_view());
        notes.naming_root(self.root.is_some()).with_neighbours(Box::new(open))
    }

    /// The pages of the caller's working tree.
    pub fn pages(&self) -> Result<Pages> {
        let (workspace, view) = (self.require_workspace()?, self.require_tree_view()?);
        let cache = Arc::clone(&workspace.page_cache);
        Ok(Pages::new(cache, workspace.tree.clone(), view, self.deadline.clone()))
    }

    /// Whether there can be any note but the shared ones.
    pub fn has_store(&self) -> bool {
        self.store_location().exists() || self.login().is_ok_and(|login| login.is_some())
    }

    /// Reports progress under the name of a stage.
    pub fn reporter<'a>(&'a self, stage: &'a str) -> impl Fn(u64, u64) + Sync + 'a {
        move |done, total| (self.progress)(stage, done, total)
    }

    /// This context on another store.
    pub fn on_store(self, store: StoreLocation) -> Self {
        Self { store: Some(store), ..self.unpinned() }
    }

    /// This context in another worktree of its project.
    pub fn in_worktree(self, root: &str) -> Result<Self> {
        Ok(Self { root: Some(self.other_worktree(root)?), ..self.unpinned() })
    }

    /// Whether a tree is that of a project inside the process's own, or around it.
    fn nests(&self, other: &Checkout) -> Result<bool> {
        let own = Self { root: None, ..self.unpinned() };
        let neighbours =
            if own.has_store() { own.memory()?.registry().neighbours()? } else { Vec::new() };
        Ok(neighbours.iter().any(|it| it.checkout.root() == other.root()))
    }

    fn other_worktree(&self, root: &str) -> Result<Checkout> {
        let own = self.usual_checkout();
        let folder = own.map_or(Path::new(""), Checkout::root).join(root);
        if !folder.is_dir() {
            return Err(Error::invalid(format!("`root` {} is not a folder", quote(root))));
        }
        let other = Checkout::discover(folder);
        let belongs = match own {
            None => other.is_repository(),
            Some(own) => {
                own.is_same_clone(&other) || own.shares_origin(&other) || self.nests(&other)?
            }
        };
        if !belongs {
            let message = format!("`root` {} is not a worktree of this project", quote(root));
            return Err(Error::invalid(message).with_hint("`git worktree list` shows them."));
        }
        Ok(other)
    }
}
