//! One call, and everything that a tool may reach during it.

mod caller;
mod host;
mod member;
mod path;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use caller::{Caller, Channel, Role};
use moorline_memory::{Memory, Place, quote};
use moorline_store::Deadline;
use moorline_tree::Checkout;
pub use path::Reply;

use crate::arguments::CallOptions;
use crate::{Error, Result, Service, StoreLocation, Workspace};

/// Hears how far a long call has come: what it is doing, how much is done, and of how much.
pub type Progress = Arc<dyn Fn(&str, u64, u64) + Send + Sync>;

/// The context of one call. Making one opens nothing.
#[derive(Clone)]
pub struct Call {
    /// The process's stores, trees and model.
    pub service: Arc<Service>,
    /// Who calls.
    pub caller: Caller,
    /// When the work must stop.
    pub deadline: Deadline,
    /// Hears how far it has come.
    pub progress: Progress,
    /// The store to use, if not the main one.
    pub(crate) store: Option<StoreLocation>,
    /// The worktree to use, if not the process's own.
    pub(crate) root: Option<Checkout>,
}

impl Call {
    /// A call without a time limit, on the main store.
    pub fn new(service: Arc<Service>, caller: Caller) -> Self {
        let progress: Progress = Arc::new(|_, _, _| {});
        Self { service, caller, deadline: Deadline::none(), progress, store: None, root: None }
    }

    /// The store, as this caller sees it. The first use opens it, or creates it.
    pub fn memory(&self) -> Result<Memory> {
        let place = match (&self.caller.channel, self.checkout()) {
            (Channel::Remote { project }, _) => Place::Named(project.clone()),
            (Channel::Local, Some(checkout)) => Place::Checkout(checkout.clone()),
            (Channel::Local, None) => Place::Nowhere,
        };
        let login = self.login()?;
        Ok(Memory {
            store: self.service.store(self.store_location())?,
            org: self.caller.org.clone(),
            place,
            author: login.as_ref().map_or(&self.caller.author, |it| &it.author).clone(),
            deadline: self.deadline.clone(),
            redact: self.service.options.redact,
            team: login.map(|login| Arc::new(login) as _),
        })
    }

    /// Where the store of this call is.
    pub fn store_location(&self) -> &StoreLocation {
        self.store.as_ref().unwrap_or(&self.service.options.store)
    }

    /// The caller's working tree, if it has one on this machine.
    pub fn checkout(&self) -> Option<&Checkout> {
        let checkout = self.root.as_ref().or(self.service.options.checkout.as_ref());
        checkout.filter(|_| self.caller.is_local())
    }

    /// The indexes of the caller's working tree, if it has one on this machine.
    pub fn workspace(&self) -> Option<Arc<Workspace>> {
        self.checkout().map(|checkout| self.service.workspace(checkout))
    }

    /// The same, for a tool that cannot do without.
    pub fn require_workspace(&self) -> Result<Arc<Workspace>> {
        self.workspace().ok_or_else(|| {
            Error::invalid("there is no working tree here: the home folder and / are no project")
                .with_hint("Give `root`, or start Moorline in a project or with --project DIR.")
        })
    }

    /// Reports progress under the name of a stage.
    pub fn reporter<'a>(&'a self, stage: &'a str) -> impl Fn(u64, u64) + Sync + 'a {
        move |done, total| (self.progress)(stage, done, total)
    }

    /// This call, on the store and worktree and within the time that `options` name.
    pub(crate) fn with_options(&self, options: &CallOptions) -> Result<Self> {
        let mut call = self.clone();
        call.store = match (&options.store, &options.database) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("give `store` or `database`, not both"));
            }
            (Some(name), None) => Some(self.service.named_store(name)?),
            (None, Some(file)) => Some(self.service.database_file(file)?),
            (None, None) => call.store,
        };
        if let Some(root) = &options.root {
            call.root = Some(self.other_worktree(root)?);
        }
        let seconds = options.timeout.filter(|seconds| *seconds > 0.0);
        if let Some(limit) = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()) {
            call.deadline = call.deadline.within(limit);
        }
        Ok(call)
    }

    fn other_worktree(&self, root: &str) -> Result<Checkout> {
        let own = self.service.options.checkout.as_ref();
        let folder = own.map_or(Path::new(""), Checkout::root).join(root);
        if !folder.is_dir() {
            return Err(Error::invalid(format!("`root` {} is not a folder", quote(root))));
        }
        let other = Checkout::discover(folder);
        let belongs = own.map_or(other.is_git(), |own| {
            own.root() == other.root()
                || (own.is_git() && own.common_dir() == other.common_dir())
                || own.origin().is_some_and(|origin| other.origin() == Some(origin))
        });
        if !belongs {
            let message = format!("`root` {} is not a worktree of this project", quote(root));
            return Err(Error::invalid(message).with_hint("`git worktree list` shows them."));
        }
        Ok(other)
    }
}
