//! Reaching the whole catalog through two listed tools.

mod call;
mod index;

use crate::tool::Handler;
use crate::{Entry, Spec};

pub(crate) fn tools() -> Vec<Entry> {
    let spec = Spec::writes("m3_call").listed().not_idempotent();
    vec![
        Entry::new::<call::M3Call>(spec, Handler::Dispatcher(call::dispatch)),
        Entry::of::<index::M3Index>(),
    ]
}
