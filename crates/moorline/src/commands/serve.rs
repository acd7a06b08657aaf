//! `serve`.

use clap::Args;
use moorline_tools::catalog;

use crate::failure::Result;
use crate::mcp::{self, Server};
use crate::session::Session;
use crate::settings;

#[derive(Args)]
pub(super) struct Serve {}

impl Serve {
    pub(super) fn run(self, session: Session) -> Result<()> {
        let Self {} = self;
        let listed = catalog::select(&session.settings.list(&settings::TOOLS_LIST))?;
        session.service.start_background(vec![session.caller.clone()]);
        mcp::serve_stdio(Server::new(session.service, session.caller, listed))
    }
}
