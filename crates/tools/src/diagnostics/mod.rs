//! The tools that say how the server is doing.

mod about;
mod health;
mod self_test;

use serde::Serialize;

use crate::{Call, Entry, VERSION};

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<health::Health>(),
        Entry::of::<about::ServerInfo>(),
        Entry::of::<about::ListScopes>(),
        Entry::of::<self_test::SelfTest>(),
    ]
}

/// Who answers. Every diagnostic says so.
#[derive(Serialize)]
struct Identity {
    server_id: &'static str,
    package_name: &'static str,
    version: &'static str,
    transport: &'static str,
}

impl Identity {
    fn of(call: &Call) -> Self {
        let transport = if call.caller.is_local() { "stdio" } else { "http" };
        Self { server_id: "moorline", package_name: "moorline", version: VERSION, transport }
    }
}
