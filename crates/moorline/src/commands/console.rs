//! `console`.

use std::io::IsTerminal;
use std::process::{Command, Stdio};
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use crate::console::{self, LocalAccess};
use crate::failure::Result;
use crate::http::{App, Listener};
use crate::session::Session;
use crate::terminal;

#[derive(Args)]
pub(super) struct Console {
    /// The port on loopback [default: a free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

impl Console {
    pub(super) fn run(self, session: Session) -> Result<()> {
        let listener = Listener::bind(&self.port.to_string())?;
        let access = LocalAccess::new(session.caller.clone())?;
        let (origin, json, tickets) = (listener.url(), session.json, Arc::clone(&access));
        let announce = move || -> Result<String> {
            // After `#`, so that it reaches neither a log nor another site.
            let url = format!("{origin}/console/#token={}", tickets.issue_ticket()?);
            terminal::show(json, &json!({ "url": url }), |_| url.clone()).map(|()| url)
        };
        let url = announce()?;
        if std::io::stdin().is_terminal() {
            terminal::tell(
                "hint",
                "This address works once. Press Enter for another, or Ctrl-C to stop.",
            );
            if !self.no_open {
                open_browser(url);
            }
            std::thread::spawn(move || {
                std::io::stdin()
                    .lines()
                    .map_while(std::io::Result::ok)
                    .try_for_each(|_| announce().map(drop))
            });
        }
        session.service.start_background(vec![session.caller]);
        listener.serve(App::for_this_user(session.service, access).router(console::routes()))
    }
}

/// The address is printed too, so a machine without a browser loses nothing.
fn open_browser(url: String) {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut command = Command::new(opener);
    command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || command.status());
}
