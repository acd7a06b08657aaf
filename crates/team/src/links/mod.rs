//! Partner links: one organisation reads chosen domains of another, with the consent of both.
//!
//! The provider's [`Grant`](moorline_store::partners::Grant) is the only authority. A reader in the
//! same store and one on another server send the same [`Request`] to the same [`answer`].

mod answer;
mod grant;
mod invite;
mod overview;
mod protocol;
mod provider;
mod reader;
mod transport;

pub use answer::{answer, hits, is_authentic};
pub use moorline_store::partners::{AuditEvent, Side, Standing, State, Terms};
pub use overview::{Overview, spelled_out};
pub use protocol::{Content, Hit, MOST_HITS, PATH, Reason, Refusal, Reply, Request, Step};
pub use provider::{Offer, Provided, Provider};
pub use reader::{Read, Reader, Subscribed};

use moorline_memory::{Code, Error, quote};

fn no_such_link(verb: &str, id: &str) -> Error {
    Error::new(Code::NotFound, format!("this organisation {verb} no link {}", quote(id)))
        .with_hint("`moorline link list --org NAME` shows its links.")
}
