//! Looking at another of this machine's projects than the one that the console was started in.

use std::collections::HashMap;
use std::path::Path;

use moorline_memory::project::Claim;
use moorline_tools::{Call, Caller, Channel, Code, Error, Result, Role};
use moorline_tree::Checkout;
use parking_lot::Mutex;

/// The working trees that have been found, by their project's id.
#[derive(Default)]
pub(crate) struct Visits(Mutex<HashMap<String, Checkout>>);

impl Visits {
    /// The user in a project, with one of its working trees if any is left. Without one, the
    /// project is reached as a team's server reaches it.
    pub(crate) fn enter(&self, call: &Call, id: &str) -> Result<(Caller, Option<Checkout>)> {
        let user = call.caller.clone();
        let known = self.0.lock().get(id).cloned();
        if let Some(checkout) = known.filter(|it| belongs_to(call, it, id)) {
            return Ok((user, Some(checkout)));
        }
        let projects = call.memory()?.registry().list_projects()?;
        let project = (projects.into_iter().find(|it| it.id == id))
            .ok_or_else(|| Error::new(Code::NotFound, "this machine has no such project"))?;
        let folders = project.folders.iter().filter(|it| Path::new(it).is_dir());
        if let Some(checkout) = folders.map(Checkout::discover).find(|it| belongs_to(call, it, id))
        {
            self.0.lock().insert(project.id, checkout.clone());
            return Ok((user, Some(checkout)));
        }
        // A login is found through a working tree, so a change would never reach the team.
        let role = if project.logged_in { Role::Viewer } else { user.role };
        let channel = Channel::Remote { project: Claim::named(&project.name) };
        Ok((Caller { role, channel, ..user }, None))
    }
}

/// A folder may have come to hold another repository.
fn belongs_to(call: &Call, checkout: &Checkout, id: &str) -> bool {
    let mut there = call.clone();
    there.move_to(checkout.clone());
    let projects = || there.memory()?.projects();
    checkout.root().is_dir()
        && projects().is_ok_and(|all| all.first().is_some_and(|it| it.id == id))
}
