//! What the page needs besides the catalog. These routes change with the page, and promise
//! nothing to any other client.

mod about;
mod episodes;
mod notes;
mod pages;

use std::sync::Arc;

use axum::Router;
use moorline_tools::{Call, Result};
use serde::Deserialize;

use crate::http::{App, answer};
use crate::workers::Queue::{Reads, Writes};

/// Asks about one thing.
#[derive(Deserialize)]
struct Named {
    id: String,
}

#[derive(Deserialize)]
struct Nothing {}

pub(crate) fn routes() -> Router<Arc<App>> {
    let routes = [
        ("about", answer(Reads, |call, Nothing {}| about::about(&one_answer(call)))),
        ("clients", answer(Reads, |call, Nothing {}| Ok(about::clients(call)))),
        ("queue", answer(Reads, |call, Nothing {}| notes::queue(&one_answer(call)))),
        ("unmoored", answer(Reads, |call, page| notes::unmoored(&one_answer(call), &page))),
        ("note", answer(Reads, |call, Named { id }| notes::show(call, &id))),
        ("change", answer(Writes, notes::change)),
        ("findings", answer(Reads, |call, asked| pages::findings(&one_answer(call), &asked))),
        ("settle-finding", answer(Writes, |call, asked| pages::settle(call, &asked))),
        ("unsettle-finding", answer(Writes, |call, Named { id }| pages::take_back(call, &id))),
        ("source", answer(Reads, |call, Named { id }| one_answer(call).source(&id))),
        ("neighbours", answer(Reads, |call, Named { id }| call.neighbours(&id))),
        ("episodes", answer(Reads, |call, asked| episodes::list(call, &asked))),
        ("episode", answer(Reads, |call, Named { id }| call.memory()?.episodes().get(&id))),
        ("erase-episodes", answer(Writes, episodes::erase)),
    ];
    routes.into_iter().fold(Router::new(), |router, (name, route)| {
        router.route(&format!("/console/api/{name}"), route)
    })
}

fn one_answer(call: &Call) -> Call {
    call.clone().pinned()
}

/// Refuses a caller on a team's server, who has no working tree.
fn root_of(call: &Call) -> Result<std::path::PathBuf> {
    Ok(call.require_workspace()?.tree.checkout().root().to_owned())
}
