//! A server and three members under random back-ups, restores, outages, logins and erasures.
//!
//! The model is only a record of what users were told: which words were stored, which notes were
//! erased, and which words each retirement saw. `MOORLINE_MODEL_SEEDS=FROM..TO` runs other seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;
use moorline_memory::notes::team::Authority;
use moorline_memory::notes::{NoteFilter, NoteWithHistory, ReadScope, Search, Status};
use moorline_memory::{Code, Memory, Result};
use moorline_store::Deadline;

use crate::support::{Fate, Server, Token, all, draft, edit, sync, upload};

const STEPS: usize = 70;
const ADMIN: usize = 0;

/// A note's id, and something that it has said.
type Words = (String, String);

struct Member {
    laptop: Memory,
    token: Token,
    is_logged_in: bool,
    /// All that its store had after the last step.
    held: BTreeSet<Words>,
    notices: Vec<String>,
}

impl Member {
    fn memory(&self) -> Memory {
        if self.is_logged_in { self.token.log_in(&self.laptop) } else { self.laptop.clone() }
    }
}

struct World {
    rng: Rng,
    server: Server,
    members: Vec<Member>,
    may_rebuild: bool,
    stored: BTreeSet<Words>,
    retired: BTreeSet<Words>,
    /// The notes that someone tried to erase, and whether a member knows that they were.
    erased: BTreeMap<String, bool>,
    log: Vec<String>,
}

fn words(notes: &[NoteWithHistory]) -> BTreeSet<Words> {
    let states = notes.iter().flat_map(NoteWithHistory::states);
    states.map(|state| (state.id.clone(), state.text.content.clone())).collect()
}

/// A write may be refused for these reasons, and then promises nothing.
fn acknowledged<T>(outcome: Result<T>) -> Option<T> {
    let expected = [Code::Unavailable, Code::Conflict, Code::NotFound, Code::InvalidArgs];
    outcome.inspect_err(|error| assert!(expected.contains(&error.code), "{error}")).ok()
}

impl World {
    fn new(seed: u64, may_rebuild: bool) -> Self {
        let server = Server::new();
        let member = |(name, authority)| Member {
            laptop: server.laptop(),
            token: server.token(name, authority),
            is_logged_in: true,
            held: BTreeSet::new(),
            notices: Vec::new(),
        };
        let roles =
            [("admin", Authority::Erase), ("one", Authority::Write), ("two", Authority::Write)];
        let members = Vec::from(roles.map(member));
        for member in &members {
            sync(&member.memory());
        }
        let (stored, retired, erased, log) = Default::default();
        let rng = Rng::with_seed(seed);
        let world = Self { rng, server, members, may_rebuild, stored, retired, erased, log };
        // Otherwise restoring an early back-up would be making the server anew.
        crate::support::save(&world.members[ADMIN].memory(), "first");
        world
    }

    fn step(&mut self, number: usize) {
        match self.rng.usize(..20) {
            0 | 1 => {
                self.log.push("back-up".to_owned());
                self.server.disks().back_up();
            }
            2 if self.may_rebuild && self.rng.bool() => {
                self.log.push("rebuild".to_owned());
                self.server.disks().rebuild();
            }
            2 | 3 => {
                let which = self.rng.usize(..100);
                self.log.push(format!("restore {which}"));
                self.server.disks().restore(which);
            }
            4..=6 => self.change_network(),
            7 => self.log_in_or_out(),
            _ => self.call(&format!("word{number}")),
        }
        for member in &mut self.members {
            let held = words(&all(&member.laptop));
            let lost = member.held.difference(&held).find(|(id, _)| !self.erased.contains_key(id));
            assert_eq!(lost, None, "only an erasure erases");
            member.held = held;
        }
    }

    fn change_network(&mut self) {
        let (kind, mut rng) = (self.rng.usize(..5), self.rng.fork());
        self.log.push(format!("network {}", ["down", "flaky", "flaky", "up", "up"][kind]));
        self.server.set_network(move |disks| match (kind, rng.usize(..16)) {
            (0, _) | (1 | 2, 0..=2) => Fate::NeverArrives,
            (1 | 2, 3..=5) => Fate::AnswerIsLost,
            // Between two requests of one call.
            (1 | 2, 6) => {
                disks.restore(rng.usize(..100));
                Fate::Answered
            }
            _ => Fate::Answered,
        });
    }

    fn log_in_or_out(&mut self) {
        let who = self.rng.usize(..3);
        let member = &mut self.members[who];
        member.is_logged_in = !member.is_logged_in;
        self.log.push(format!("{who} is logged in: {}", member.is_logged_in));
        if let Some(copy) = member.memory().team_copy().unwrap()
            && acknowledged(copy.pull()).is_some()
            && self.rng.bool()
        {
            copy.queue_unshared().unwrap();
        }
    }

    /// One call of a member, which first catches up if it can.
    fn call(&mut self, content: &str) {
        let who = self.rng.usize(..3);
        let memory = self.members[who].memory();
        if let Some(copy) = memory.team_copy().unwrap() {
            // A call gives the outbox only so much time.
            let mut turn = 0..self.rng.usize(..6);
            acknowledged(copy.sync(|| turn.next().is_some()));
            self.members[who].notices.extend(copy.take_notices().unwrap());
        }
        // Few notes get most of the changes, so that those collide.
        let mut notes: Vec<_> = all(&memory).into_iter().map(|it| it.note).collect();
        notes.sort_by_key(|note| (note.status != Status::Active, note.created_at));
        let seen = self.rng.choice(notes.into_iter().take(4).collect::<Vec<_>>());
        let action = seen.as_ref().map_or(0, |_| self.rng.usize(..14));
        let (id, old) = seen.map(|it| (it.id, it.text.content)).unwrap_or_default();
        self.log.push(format!("{who} does {action} with {content} to {id} ({old})"));
        let notes = memory.notes();
        let stored = match action {
            0..=2 => notes.remember(draft(content, &[])).map(|it| it.note),
            3..=6 => edit(&memory, &id, content),
            7 | 8 => {
                self.retired.insert((id.clone(), old));
                notes.remember(draft(content, &[&id])).map(|it| it.note)
            }
            9 => {
                // Under a login this acts on the server's latest words, and its answer shows them.
                self.retired.insert((id.clone(), old));
                let retired = notes.deprecate(&id, None, None).map(|it| it.note);
                let now = notes.get(&id).ok().map(|it| (it.id, it.text.content));
                self.retired.extend(now);
                retired
            }
            10 => notes.restore(&id, Some(1)).map(|it| it.note),
            11 => notes.pin(&id, self.rng.bool()).map(|it| it.note),
            _ => return self.erase(who, &id),
        };
        self.stored.extend(acknowledged(stored).map(|note| (note.id, note.text.content)));
    }

    /// As `delete_note` under an admin's login, or else at the server's terminal.
    fn erase(&mut self, who: usize, id: &str) {
        let (member, memory) = (&self.members[who], self.members[who].memory());
        let Some(copy) = memory.team_copy().unwrap() else { return };
        let is_known = self.erased.entry(id.to_owned()).or_default();
        if who != ADMIN {
            let is_erased = acknowledged(self.server.terminal().notes().delete(id)).is_some();
            *is_known |= is_erased && copy.pull().is_ok() && memory.notes().get(id).is_err();
        } else if memory.notes().is_only_here(id).unwrap()
            || member.token.request(&(), |host, ()| host.notes().delete(id)).is_ok()
        {
            let _ = copy.pull();
            acknowledged(memory.notes().delete(id));
            *is_known = true;
        }
    }

    /// Everybody logs in and calls a few times, and then all must be well.
    fn settle(&mut self) {
        self.server.set_fate(Fate::Answered);
        for _ in 0..3 {
            self.rng.shuffle(&mut self.members);
            for member in &mut self.members {
                member.is_logged_in = true;
                member.notices.extend(upload(&member.memory()));
            }
        }
        let notes = all(&self.server.terminal());
        let kept = words(&notes);
        let lost = self.stored.difference(&kept).find(|(id, _)| !self.erased.contains_key(id));
        assert_eq!(lost, None, "all that was acknowledged is on the server");

        // A server that was made anew cannot check the proofs of one whose notes it never got.
        let notices: Vec<_> = self.members.iter().flat_map(|it| &it.notices).collect();
        let is_reported = |id: &str| {
            self.may_rebuild
                && notices.iter().any(|it| it.contains(id) && it.contains("was erased, but"))
        };
        for NoteWithHistory { note, .. } in notes.iter().filter(|it| !is_reported(&it.note.id)) {
            assert_ne!(self.erased.get(&note.id), Some(&true), "{} was revived", note.id);
            let last_words = (note.id.clone(), note.text.content.clone());
            let is_seen = note.status == Status::Active || self.retired.contains(&last_words);
            assert!(is_seen, "{last_words:?} was retired unseen");
        }
        for member in &self.members {
            let memory = member.memory();
            assert!(memory.team_copy().unwrap().unwrap().is_outbox_empty().unwrap());
            let comparable = |notes: &[NoteWithHistory]| {
                let mut notes = notes.to_vec();
                notes.retain(|it| !is_reported(&it.note.id));
                notes
                    .iter_mut()
                    .flat_map(NoteWithHistory::states_mut)
                    .for_each(|it| it.project.clear());
                notes
            };
            let (theirs, ours) = (comparable(&notes), comparable(&all(&memory)));
            let difference = theirs.iter().zip(&ours).find(|(a, b)| a != b);
            assert_eq!((difference, theirs.len()), (None, ours.len()), "each copy is the server's");
            assert_searchable(&memory);
        }
        assert_searchable(&self.server.terminal());
    }
}

/// Each note is found by its present words if it is active, and by no others.
fn assert_searchable(memory: &Memory) {
    assert_eq!(memory.store.check_integrity(&Deadline::none()).unwrap(), [""; 0]);
    for NoteWithHistory { note, .. } in all(memory) {
        let (query, filter) = (&note.text.content, NoteFilter::default());
        let search =
            Search { query, scope: ReadScope::Project, limit: 50, filter, notes: true, docs: None };
        let found = memory.notes().search(&search).unwrap().found;
        let is_found = found.iter().any(|it| it.hit.key == note.id);
        assert_eq!(is_found, note.status == Status::Active, "{query}");
    }
}

impl Drop for World {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || !self.stored.is_empty());
        if std::thread::panicking() {
            println!("{}", self.log.join("\n"));
        }
    }
}

fn run(may_rebuild: bool) {
    let given = std::env::var("MOORLINE_MODEL_SEEDS").ok();
    let range =
        |text: String| text.split_once("..").map(|(a, b)| a.parse().unwrap()..b.parse().unwrap());
    // Each restore makes a database, which takes PostgreSQL far longer.
    let usual = if moorline_test_support::runs_on_postgres() { 36..37 } else { 36..42 };
    let seeds: Range<u64> = given.and_then(range).unwrap_or(usual);
    for seed in seeds {
        let mut world = World::new(seed, may_rebuild);
        world.log.push(format!("seed {seed}"));
        (0..STEPS).for_each(|number| world.step(number));
        world.settle();
    }
}

#[test]
fn restores_lose_nothing_and_revive_nothing() {
    run(false);
}

#[test]
fn nor_do_servers_that_are_made_anew() {
    run(true);
}
