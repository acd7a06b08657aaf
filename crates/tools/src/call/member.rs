//! Where a tool runs when its project is logged in to a team's server.

use std::time::{Duration, Instant};

use moorline_memory::Memory;
use moorline_store::{Org, Time};
use moorline_team::login::Login;
use serde_json::{Map, Value, json};

use crate::catalog::Keeper;
use crate::{Call, Caller, Code, Effect, Entry, Error, Result, Spec};

/// How long a call spends on the outbox before it does its own work.
const OUTBOX_TURN: Duration = Duration::from_secs(2);
const HOOK_TURN: Duration = Duration::from_secs(2);

/// Where a call of a logged-in project runs.
pub(super) enum Venue {
    /// Here, with no need of the team.
    Here,
    /// Here, once the mirror of the project's notes has caught up.
    Mirror,
    /// On the team's server, whole.
    Server(Login),
}

impl Call {
    /// The team's server of this call. Another store or organisation has none.
    pub fn login(&self) -> Result<Option<Login>> {
        let is_default = self.caller.is_local()
            && self.caller.org == Org::local()
            && *self.store_location() == self.service.options.store;
        if is_default { (self.service.options.login)() } else { Ok(None) }
    }

    pub(super) fn venue(&self, entry: &Entry, arguments: &Map<String, Value>) -> Result<Venue> {
        if entry.keeper == Keeper::Machine {
            return Ok(Venue::Here);
        }
        let Some(login) = self.login()? else { return Ok(Venue::Here) };
        let spec = &entry.spec;
        // A tool that reads this machine's disk cannot be forwarded.
        if entry.keeper == Keeper::Server && !spec.rooted && !spec.local_only {
            return Ok(Venue::Server(login));
        }
        // The gate that decides is that of whoever holds the note.
        if let (Effect::Erases, Some(Value::String(id))) = (spec.effect, arguments.get("note_id")) {
            let memory = self.memory()?;
            if memory.is_mirrored(id)? || memory.note(id).is_err() {
                return Ok(Venue::Server(login));
            }
        }
        Ok(Venue::Mirror)
    }

    pub(super) fn forward(
        &self,
        login: &Login,
        entry: &Entry,
        arguments: Map<String, Value>,
        dry_run: bool,
    ) -> Result<Value> {
        let spec = &entry.spec;
        // A person's notes that still wait here would be missed, and arrive after their erasure.
        let kept_here = match spec.effect {
            _ if entry.domain != "privacy" || dry_run => Vec::new(),
            Effect::Erases => self.memory()?.send_outbox(|| true)?,
            _ => self.memory()?.send_outbox(|| true).unwrap_or_else(|error| vec![error.message]),
        };
        let mut result = login.call(spec.name, &arguments.into(), dry_run, &self.deadline)?;
        put_first(&mut result, "warnings", kept_here);
        if spec.effect == Effect::Erases && !dry_run {
            // What was erased leaves the mirror at once, or else with the next pull.
            let _ = self.memory().and_then(|memory| self.pull(&memory));
        }
        Ok(result)
    }

    /// Runs `work` on a mirror that has caught up, or says in its result why it has not.
    pub(super) fn on_mirror(
        &self,
        entry: &Entry,
        work: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let (memory, erases) = (self.memory()?, entry.spec.effect == Effect::Erases);
        let catch_up = || match self.catch_up_with_team(&memory) {
            // The diagnostics are how a person finds out what is wrong.
            Err(error) if entry.domain == "diagnostics" || erases => Ok(vec![error.message]),
            outcome => outcome,
        };
        let (caveats, mut result) = if erases {
            // The note may be among those that wait, and must not be sent first. A pull shows
            // whether the server has it already.
            let _ = self.pull(&memory);
            let result = work()?;
            (catch_up()?, result)
        } else {
            (catch_up()?, work()?)
        };
        if entry.spec.effect == Effect::Writes {
            self.follow_logout();
        }
        if entry.domain == "diagnostics"
            && let Some(Login { url, org, project, .. }) = self.login()?
        {
            result["team"] = json!({ "url": url, "org": org, "project": project });
        }
        if !caveats.is_empty() {
            put_first(&mut result, "degraded", caveats);
            self.service.leave_chores(self);
        }
        Ok(result)
    }

    /// Pulls for a hook, which must not keep its client waiting and makes do with the mirror.
    pub(crate) fn pull_briefly(&self) {
        let deadline = self.deadline.within(HOOK_TURN);
        let _ = self.memory().and_then(|memory| self.pull(&Memory { deadline, ..memory }));
    }

    fn pull(&self, memory: &Memory) -> Result<()> {
        let pulled = memory.pull();
        if memory.team.is_some() {
            self.follow_logout();
        }
        pulled
    }

    /// A pull that was under way during a logout has brought the team's notes back.
    fn follow_logout(&self) {
        if matches!(self.login(), Ok(None))
            && let Err(error) = self.memory().and_then(|memory| memory.leave_team())
        {
            tracing::warn!(%error, "copies of the team's notes remain; run `moorline logout` again");
        }
    }

    /// A dry run of a write passes only if the team's server would allow the role.
    pub(super) fn check_team_role(
        &self,
        spec: &Spec,
        arguments: &Map<String, Value>,
    ) -> Result<()> {
        let is_global = arguments.get("scope").is_some_and(|scope| scope == "global");
        let Some(login) = self.login()?.filter(|_| spec.effect == Effect::Writes && !is_global)
        else {
            return Ok(());
        };
        match login.identify(&self.deadline) {
            Ok(token) => {
                Self { caller: Caller { role: token.role, ..self.caller.clone() }, ..self.clone() }
                    .authorise(spec)
            }
            Err(error) if error.code == Code::Unavailable => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Sends what waits for the team's server, and says whether nothing is left.
    pub(crate) fn empty_outbox(&self) -> bool {
        let emptied = self.try_to_empty_outbox();
        emptied.inspect_err(|error| tracing::debug!(%error, "the outbox waits")).unwrap_or(false)
    }

    fn try_to_empty_outbox(&self) -> Result<bool> {
        if self.login()?.is_none() {
            return Ok(true);
        }
        let memory = self.memory()?;
        if memory.count_waiting()? > 0 {
            for refusal in memory.send_outbox(|| true)? {
                tracing::warn!("{refusal}");
            }
            self.pull(&memory)?;
        }
        Ok(memory.count_waiting()? == 0)
    }

    /// Sends the outbox and pulls. Gives what a caller should know if that was not possible.
    fn catch_up_with_team(&self, memory: &Memory) -> Result<Vec<String>> {
        let started = Instant::now();
        let sent = memory.send_outbox(|| started.elapsed() < OUTBOX_TURN);
        let mut caveats = match self.pull(memory) {
            Ok(()) => sent.unwrap_or_else(|error| vec![error.message]),
            Err(Error { code: Code::Unavailable, message, .. }) => {
                let copy = memory
                    .pulled_at()?
                    .map_or_else(|| "there is no copy of its notes yet".to_owned(), age);
                vec![format!("{message}; {copy}")]
            }
            Err(error) => return Err(error),
        };
        let waiting = memory.count_waiting()?;
        caveats.extend(
            (waiting > 0).then(|| format!("notes that wait to be sent to the team: {waiting}")),
        );
        Ok(caveats)
    }
}

/// Adds remarks to the start of a result's list.
fn put_first(result: &mut Value, list: &str, remarks: Vec<String>) {
    if let Some(result) = result.as_object_mut().filter(|_| !remarks.is_empty()) {
        let own = result.get(list).and_then(Value::as_array).cloned().unwrap_or_default();
        result.insert(list.to_owned(), remarks.into_iter().map(Value::from).chain(own).collect());
    }
}

fn age(pulled_at: Time) -> String {
    let age = match (Time::now().0 - pulled_at.0) / 1_000_000 {
        ..0 => return "the local copy of its notes is of unknown age".to_owned(),
        seconds @ 0..120 => format!("{seconds} s"),
        seconds @ 120..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    };
    format!("the local copy of its notes is {age} old")
}
