//! One call of a tool.

mod host;
mod join;
mod member;
mod path;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use moorline_runtime::Context;
pub use path::Reply;

use crate::arguments::CallOptions;
use crate::{Caller, Error, Result, Service};

/// A caller's [`Context`], with the catalog within its reach. Making one opens nothing.
#[derive(Clone)]
pub struct Call(Context);

impl Deref for Call {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.0
    }
}

impl DerefMut for Call {
    fn deref_mut(&mut self) -> &mut Context {
        &mut self.0
    }
}

impl Call {
    /// A call without a time limit, on the main store.
    pub fn new(service: Arc<Service>, caller: Caller) -> Self {
        Self(Context::new(service, caller))
    }

    /// For one answer: see [`Context::pinned`].
    pub fn pinned(self) -> Self {
        Self(self.0.pinned())
    }

    /// Masks the credentials in text from the file at `path`, before it is shown.
    pub(crate) fn mask_source(&self, path: &str, text: &mut String) {
        moorline_secrets::Redactor::new(self.service.options.redact).mask_source(path, text);
    }

    /// This call, on the store and worktree and within the time that `options` name.
    pub(crate) fn with_options(&self, options: &CallOptions) -> Result<Self> {
        let mut context = self.0.clone();
        context = match (&options.store, &options.database) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("give `store` or `database`, not both"));
            }
            (Some(name), None) => context.on_store(self.service.named_store(name)?),
            (None, Some(file)) => context.on_store(self.service.database_file(file)?),
            (None, None) => context,
        };
        if let Some(root) = &options.root {
            context = context.in_worktree(root)?;
        }
        let seconds = options.timeout.filter(|seconds| *seconds > 0.0);
        if let Some(limit) = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()) {
            context.deadline = context.deadline.within(limit);
        }
        Ok(Self(context.pinned()))
    }
}
