//! Reaching the whole catalog through two listed tools.

mod call;
pub(crate) mod index;

use crate::tool::Handler;
use crate::{Entry, RunsOn, Spec};

pub(crate) fn tools() -> Vec<Entry> {
    let spec = Spec::writes("m3_call").runs_on(RunsOn::Machine).listed().not_idempotent();
    vec![
        Entry::new::<call::M3Call>(spec, Handler::Dispatcher(call::dispatch)),
        Entry::of::<index::M3Index>(),
    ]
}
