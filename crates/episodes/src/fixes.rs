//! Pairing a command that failed with the run that passed, and what was done between them.

use moorline_memory::episodes::{Failure, Fix, Place};
use moorline_tree::ContentHash;
use serde::{Deserialize, Serialize};

use crate::action::{Outcome, Status};
use crate::command::Command;
use crate::failure::FailedCommand;
use crate::text::{add_once, excerpt};

const COMMAND_CHARS: usize = 300;
const MOST_OPEN: usize = 8;
const MOST_DEEDS: usize = 6;
const MOST_SIGNATURES: usize = 6;
/// Another program stands in for one that failed only if it follows within this many commands.
const STAND_IN_WITHIN: u32 = 2;

/// The commands that have failed, and not yet passed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attempts {
    open: Vec<Attempt>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Attempt {
    /// Hashes of its program and of its operands.
    purpose: (String, Option<String>),
    fix: Fix,
    latest: Failure,
    commands_since: u32,
}

impl Attempts {
    pub(crate) fn edited(&mut self, place: &Place) {
        for attempt in &mut self.open {
            add_once(&mut attempt.fix.edited, place.clone(), MOST_DEEDS);
        }
    }

    /// Takes in a command that has ended, and gives the fix that it completes.
    pub(crate) fn ran(&mut self, line: &str, outcome: &Outcome, redact: bool) -> Option<Fix> {
        let command = Command::parse(line);
        if outcome.status == Status::Unfinished || !command.prepares() {
            return None;
        }
        let line = excerpt(line, COMMAND_CHARS, redact);
        if let Some(failed) = FailedCommand::of(&command, outcome, redact) {
            self.failed(line, &failed);
            return None;
        }
        if outcome.status == Status::Failed || command.rehearses() {
            return None;
        }
        let purpose = command.purpose().map(|it| hashes(&it));
        let is_same = |it: &Attempt| Some(&it.purpose) == purpose.as_ref();
        let stands_in = |it: &Attempt| {
            let has_operands =
                |own: &(String, Option<String>)| own.1.is_some() && own.1 == it.purpose.1;
            it.commands_since < STAND_IN_WITHIN
                && purpose.as_ref().is_some_and(has_operands)
                && may_stand_in(&command)
        };
        let is_retried = |it: &Attempt| {
            it.commands_since < STAND_IN_WITHIN && adds_options(&it.latest.command, &line)
        };
        let position = (self.open.iter().position(is_same))
            .or_else(|| self.open.iter().position(|it| stands_in(it) || is_retried(it)));
        let passed = position.map(|position| self.open.remove(position).fix);
        for attempt in &mut self.open {
            attempt.commands_since += 1;
            // A script that is given in full is an experiment, and what came last counts most.
            let is_rerun = purpose.as_ref().is_some_and(|it| it.0 == attempt.purpose.0)
                && command.runs_files();
            if !is_rerun && !line.contains('\n') && !attempt.fix.ran.contains(&line) {
                attempt.fix.ran.push(line.clone());
                attempt.fix.ran.drain(..attempt.fix.ran.len().saturating_sub(MOST_DEEDS));
            }
        }
        let mut fix = passed?;
        fix.passed_as = Some(line).filter(|it| *it != fix.failure.command);
        (fix.passed_as.is_some() || !fix.ran.is_empty() || !fix.edited.is_empty()).then_some(fix)
    }

    /// The last failure of the command that failed last.
    pub(crate) fn failing(&self) -> Option<Failure> {
        self.open.last().map(|it| it.latest.clone())
    }

    fn failed(&mut self, command: String, failed: &FailedCommand) {
        let (purpose, latest) =
            (hashes(&failed.purpose), Failure { command, error: failed.error.clone() });
        let known = self.open.iter().position(|it| it.purpose == purpose);
        let mut fix = known.map_or_else(
            || Fix { failure: latest.clone(), ..Fix::default() },
            |position| self.open.remove(position).fix,
        );
        fix.attempts += 1;
        // What has been tried so far has not helped.
        if fix.failure.error == latest.error {
            (fix.ran, fix.edited) = Default::default();
        }
        for signature in [failed.command_signature()].into_iter().chain(failed.error_signature()) {
            add_once(&mut fix.signatures, signature, MOST_SIGNATURES);
        }
        self.open.push(Attempt { purpose, fix, latest, commands_since: 0 });
        self.open.drain(..self.open.len().saturating_sub(MOST_OPEN));
    }
}

/// Whether a command is the failed one with further options and their values. Those of a test runner
/// may only leave the failing test out.
fn adds_options(failed: &str, passed: &str) -> bool {
    let mut old = failed.split_whitespace().peekable();
    let mut follows_flag = false;
    let is_explained = |word: &str| {
        let is_kept = old.next_if_eq(&word).is_some();
        let is_flag = !is_kept && word.starts_with('-');
        std::mem::replace(&mut follows_flag, is_flag) || is_kept || is_flag
    };
    !failed.contains("test") && passed.split_whitespace().all(is_explained) && old.next().is_none()
}

/// `rm x.py` has the operands of `python x.py`, and is no way of running it.
fn may_stand_in(command: &Command) -> bool {
    let handles_files =
        |it: &String| crate::text::is_in("chmod chown cp git mkdir mv rm touch", it);
    !command.purpose().is_some_and(|it| it.first().is_some_and(handles_files))
}

fn hashes(purpose: &[String]) -> (String, Option<String>) {
    let (program, operands) = purpose.split_at(purpose.len().min(1));
    (
        ContentHash::of(program).hex(6),
        (!operands.is_empty()).then(|| ContentHash::of(operands).hex(6)),
    )
}
