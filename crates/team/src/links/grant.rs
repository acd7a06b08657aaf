//! The rules of a link's life, which are the same whichever side acts.

use std::time::Duration;

use moorline_store::Time;
use moorline_store::partners::{AuditEvent, Grant, Side, Standing, State};

use super::{Reason, Refusal, Step};

const DAY: i64 = 86_400_000_000;
const INVITE_TERM: Duration = Duration::from_hours(24);

pub(super) fn invite_end(now: Time) -> Time {
    now.plus(INVITE_TERM)
}

pub(super) fn state(grant: &Grant, now: Time) -> State {
    let invite_has_lapsed =
        grant.reader.is_none() && !grant.invite_expires_at.is_pending(now, INVITE_TERM);
    if grant.revoked {
        State::Revoked
    } else if invite_has_lapsed || grant.terms.expires_at.is_some_and(|end| end <= now) {
        State::Expired
    } else if grant.reader.is_none() {
        State::Invited
    } else if !grant.accepted {
        State::Pending
    } else if !grant.suspended_by.is_empty() {
        State::Suspended
    } else if grant.agreed_version != grant.terms.version {
        State::Amended
    } else {
        State::Active
    }
}

pub(super) fn standing(grant: &Grant, now: Time) -> Standing {
    Standing { state: state(grant, now), terms: grant.terms.clone() }
}

/// Takes a step for one side, and gives its line of the audit.
pub(super) fn take(
    grant: &mut Grant,
    side: Side,
    step: Step,
    now: Time,
) -> Result<AuditEvent, Refusal> {
    let present = state(grant, now);
    if let Some(over) = Refusal::of(present)
        && matches!(present, State::Revoked | State::Expired)
        && step != Step::Revoke
    {
        return Err(over);
    }
    let refuse = |detail| Err(Refusal::new(Reason::LinkNotActive, detail));
    let action = match step {
        Step::Accept if present == State::Invited => {
            return refuse("the invite is not redeemed yet");
        }
        Step::Accept => {
            match side {
                Side::Provider => grant.accepted = true,
                Side::Reader => grant.agreed_version = grant.terms.version,
            }
            "accept"
        }
        Step::Suspend => {
            grant.suspended_by.retain(|other| *other != side);
            grant.suspended_by.push(side);
            "suspend"
        }
        Step::Resume if !grant.suspended_by.is_empty() && !grant.suspended_by.contains(&side) => {
            return refuse("the other side suspended the link, and only it can resume");
        }
        Step::Resume => {
            grant.suspended_by.retain(|other| *other != side);
            "resume"
        }
        Step::Revoke => {
            grant.revoked = true;
            "revoke"
        }
    };
    Ok(event(grant, side, action, now))
}

/// Starts a new day's count. Reads dated after today were made before the clock went back: they
/// count as today's, so that going back neither refills the budget nor holds it spent for longer.
pub(super) fn count_for_today(grant: &mut Grant, now: Time) {
    let (today, (day, reads)) = (now.0.div_euclid(DAY), grant.spent);
    grant.spent = (today, if day < today { 0 } else { reads });
}

/// Counts one read, if the link allows it now.
pub(super) fn spend(grant: &mut Grant, now: Time) -> Result<(), Refusal> {
    Refusal::of(state(grant, now)).map_or(Ok(()), Err)?;
    count_for_today(grant, now);
    let (today, reads) = grant.spent;
    if let Some(budget) = grant.terms.budget.filter(|budget| reads >= *budget) {
        let detail = format!("the link's budget of {budget} reads a day is spent");
        return Err(Refusal::new(Reason::BudgetExceeded, detail));
    }
    grant.spent = (today, reads.saturating_add(1));
    Ok(())
}

pub(super) fn event(grant: &Grant, by: Side, action: &str, at: Time) -> AuditEvent {
    let (link_id, action) = (grant.id.clone(), action.to_owned());
    AuditEvent { at, link_id, by, action, asked: None, returned: Vec::new(), refused: None }
}

#[cfg(test)]
mod tests {
    use moorline_store::partners::Terms;

    use super::*;

    fn invited() -> Grant {
        let terms =
            Terms { version: 1, domains: vec![], tags: vec![], expires_at: None, budget: Some(1) };
        Grant {
            id: String::new(),
            terms,
            secret_digest: String::new(),
            invite_expires_at: invite_end(Time(0)),
            reader: None,
            agreed_version: 1,
            accepted: false,
            suspended_by: vec![],
            revoked: false,
            spent: (0, 0),
        }
    }

    #[test]
    fn an_invite_lasts_a_day_and_a_redeemed_link_outlives_it() {
        assert_eq!(state(&invited(), Time(DAY - 1)), State::Invited);
        assert_eq!(state(&invited(), Time(DAY)), State::Expired);
        assert_eq!(
            state(&Grant { reader: Some("b".into()), ..invited() }, Time(DAY)),
            State::Pending
        );
    }

    #[test]
    fn an_invite_from_a_clock_that_ran_ahead_does_not_last_until_that_date() {
        assert_eq!(state(&invited(), Time(-DAY / 24)), State::Invited);
        assert_eq!(state(&invited(), Time(-365 * DAY)), State::Expired);
    }

    #[test]
    fn the_budget_starts_again_each_day() {
        let mut grant = Grant { reader: Some("b".into()), accepted: true, ..invited() };
        assert!(spend(&mut grant, Time(1)).is_ok());
        assert_eq!(spend(&mut grant, Time(DAY - 1)).unwrap_err().reason, Reason::BudgetExceeded);
        assert!(spend(&mut grant, Time(DAY)).is_ok());
    }
}
