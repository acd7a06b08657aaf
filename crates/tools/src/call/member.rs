//! A call of a project that is logged in to a team's server. Its tool's [`RunsOn`] says where it runs.

use moorline_memory::notes::team::TeamCopy;
use moorline_runtime::sync_for_a_turn;
use moorline_store::Time;
use moorline_team::login::Login;
use serde_json::{Value, json};

use super::path::Request;
use crate::{Call, Code, Effect, Error, Result, RunsOn, Spec};

/// A call, with its way to the team.
pub(super) struct Member<'a> {
    pub(super) call: &'a Call,
    login: &'a Login,
    copy: TeamCopy<'a>,
}

impl Call {
    /// Brings a login's copy up to date, as a tool does before it reads notes. Gives what the
    /// caller should know if that was not possible.
    pub fn catch_up_with_team(&self) -> Result<Vec<String>> {
        let Some(login) = self.login()? else { return Ok(Vec::new()) };
        let memory = self.memory()?;
        let Some(copy) = memory.team_copy()? else { return Ok(Vec::new()) };
        Member { call: self, login: &login, copy }.catch_up()
    }

    pub(super) fn run_logged_in(&self, login: &Login, request: &Request) -> Result<Value> {
        let memory = self.memory()?;
        let Some(copy) = memory.team_copy()? else {
            // `MOORLINE_URL` outside any project: there is no copy, and the server has the rest.
            return match request.spec.runs_on {
                RunsOn::Machine | RunsOn::Copy | RunsOn::CopyWithStatus => self.run_here(request),
                _ => request.send(login, self),
            };
        };
        let member = Member { call: self, login, copy };
        let mut result = member.run(request)?;
        if !request.dry_run {
            // The work is done, so a failure to read these must not hide its result.
            put_first(&mut result, "warnings", member.copy.take_notices().unwrap_or_default());
        }
        Ok(result)
    }
}

impl Member<'_> {
    fn run(&self, request: &Request) -> Result<Value> {
        let call = self.call;
        match request.spec.runs_on {
            RunsOn::Machine => call.run_here(request),
            RunsOn::Copy if request.bind()?.is_local(call)? => call.run_here(request),
            RunsOn::Copy | RunsOn::CopyWithStatus if request.dry_run => {
                self.check_role(&request.spec).and_then(|()| call.run_here(request))
            }
            RunsOn::Copy => self.on_copy(request, self.catch_up()?),
            RunsOn::CopyWithStatus => self.with_status(request),
            RunsOn::Holder => self.on_holder(request),
            RunsOn::Server => self.forward(request),
            RunsOn::ServerElseMachine => {
                self.forward(request).or_else(|refusal| self.fall_back(request, refusal))
            }
            RunsOn::Both(join) => self.on_both(request, join),
        }
    }

    /// Runs the tool on the server, whose roles and gate decide.
    pub(super) fn forward(&self, request: &Request) -> Result<Value> {
        // A tool may take minutes and a pull may not, so the pull finds out if the server is silent.
        // Before an erasure it also shows what the server has, and sends nothing that is to go.
        let _ = self.copy.pull();
        let result = self.copy.ask(|| request.send(self.login, self.call));
        // The copy keeps what was written, and loses what was erased.
        if request.spec.effect != Effect::Reads && result.is_ok() {
            let _ = self.copy.pull();
        }
        self.leave_the_rest();
        result
    }

    /// Runs here what the server has just allowed there.
    pub(super) fn follow_server(&self, request: &Request) -> Result<Value> {
        let mut allowed = self.call.clone();
        allowed.caller.confirmed_destructive = true;
        let result = allowed.run_here(request);
        if request.spec.effect == Effect::Erases {
            let _ = sync_for_a_turn(&self.copy);
        }
        result
    }

    fn fall_back(&self, request: &Request, refusal: Error) -> Result<Value> {
        let is_missing = refusal.code == Code::NotFound;
        // A tool that adds a record must not add it here because the server is away.
        let is_away = matches!(refusal.code, Code::Unavailable | Code::Forbidden);
        if !(is_missing || (is_away && request.spec.idempotent)) {
            return Err(refusal);
        }
        match self.call.run_here(request) {
            Err(error) if error.code == Code::NotFound => Err(refusal),
            Ok(mut result) if is_away => {
                put_first(&mut result, "degraded", vec![only_here(&refusal)]);
                Ok(result)
            }
            here => here,
        }
    }

    fn on_holder(&self, request: &Request) -> Result<Value> {
        // The server may have a note that waits here, if only its answer was lost.
        let _ = self.copy.pull();
        if request.bind()?.is_local(self.call)? {
            let mut result = self.call.run_here(request)?;
            let caveats = self.catch_up().unwrap_or_else(|error| vec![error.message]);
            put_first(&mut result, "degraded", caveats);
            self.leave_the_rest();
            return Ok(result);
        }
        // A restored server may lack it until the outbox is sent.
        let _ = self.copy.sync(|| true);
        let mut result = self.forward(request)?;
        // For a copy that no pull has reached since, and for a file that the note has here.
        if let Ok(here) = self.follow_server(request) {
            let warnings =
                here["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str);
            put_first(&mut result, "warnings", warnings.map(String::from).collect());
        }
        Ok(result)
    }

    fn on_copy(&self, request: &Request, mut caveats: Vec<String>) -> Result<Value> {
        let result = self.call.run_here(request);
        self.leave_the_rest();
        let (mut result, waiting) = (result?, self.copy.count_waiting().unwrap_or(0));
        caveats.extend(
            (waiting > 0).then(|| format!("notes that wait to be sent to the team: {waiting}")),
        );
        put_first(&mut result, "degraded", caveats);
        Ok(result)
    }

    fn with_status(&self, request: &Request) -> Result<Value> {
        let mut caveats = self.catch_up().unwrap_or_else(|error| vec![error.message]);
        let refused = self.copy.refused()?.len();
        caveats.extend((refused > 0).then(|| {
            format!("notes that the team's server refused: {refused}; `moorline doctor` names them")
        }));
        let mut result = self.on_copy(request, caveats)?;
        let Login { url, org, project, .. } = self.login;
        result["team"] = json!({ "url": url, "org": org, "project": project });
        Ok(result)
    }

    /// Pulls and sends the outbox. Gives what a caller should know if that was not possible.
    fn catch_up(&self) -> Result<Vec<String>> {
        match sync_for_a_turn(&self.copy) {
            Ok(unsent) => Ok(Vec::from_iter(
                unsent.map(|error| format!("the outbox could not be sent: {error}")),
            )),
            Err(Error { code: Code::Unavailable, message, .. }) => {
                let none = || "there is no copy of its notes yet".to_owned();
                Ok(vec![format!("{message}; {}", self.copy.pulled_at()?.map_or_else(none, age))])
            }
            Err(error) => Err(error),
        }
    }

    fn leave_the_rest(&self) {
        let is_done =
            || Ok::<_, Error>(self.copy.is_outbox_empty()? && !self.copy.is_server_silent()?);
        if !is_done().unwrap_or(true) {
            self.call.service.leave_chores(self.call);
        }
    }

    /// A dry run of a write passes only if the team's server would allow the role.
    fn check_role(&self, spec: &Spec) -> Result<()> {
        if spec.effect != Effect::Writes {
            return Ok(());
        }
        match self.copy.ask(|| self.login.role(&self.call.deadline)) {
            Ok(role) => {
                let mut member = self.call.clone();
                member.caller.role = role;
                member.authorise(spec)
            }
            Err(error) if error.code == Code::Unavailable => Ok(()),
            Err(error) => Err(error),
        }
    }
}

impl Request {
    fn send(&self, login: &Login, call: &Call) -> Result<Value> {
        login.call(self.spec.name, &self.fields, self.dry_run, &call.deadline)
    }
}

pub(super) fn only_here(cause: &Error) -> String {
    format!("{cause}; this is only what is on this machine")
}

/// Adds remarks to the start of a result's list.
pub(super) fn put_first(result: &mut Value, list: &str, remarks: Vec<String>) {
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
