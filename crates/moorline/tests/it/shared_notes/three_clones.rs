//! Three clones add, confirm and edit notes at random, and join their work in each of git's ways.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{FOLDER, shared, verdict};
use crate::support::{Client, Sandbox, fact, with};

const MODULES: usize = 8;
const STEPS_BETWEEN_COMPARISONS: usize = 125;

/// What a clone's notes should be: for each, its module and the code that it accepts.
type Accepted = BTreeMap<String, (usize, BTreeSet<String>)>;

struct Member {
    sandbox: Sandbox,
    client: Client,
    accepted: Accepted,
}

#[derive(Debug, Default)]
struct Tally {
    adds: usize,
    confirmations: usize,
    edits: usize,
    joins: [usize; 3],
    conflicts: usize,
    verdicts: BTreeMap<String, usize>,
    other_severity_when_shallow: usize,
}

fn module(number: usize, limit: usize, level: usize) -> String {
    format!(
        "def run_{number}(job):\n    log.debug('start', {level}00)\n    queue = open_queue(job)\n    \
         queue.prepare()\n    for attempt in range({limit}):\n        queue.send(job)\n    return queue\n"
    )
}

impl Member {
    /// What a git command prints, if it succeeds.
    fn try_git(&self, arguments: &str) -> Option<String> {
        let mut git = self.sandbox.program("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "core.editor=true",
        ]);
        let output = git.args(arguments.split(' ')).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    fn git(&self, arguments: &str) -> String {
        self.try_git(arguments).unwrap_or_else(|| panic!("git {arguments}"))
    }

    fn code(&self, number: usize) -> String {
        self.sandbox.read(&format!("m{number}.py"))
    }

    /// Takes one side of each conflict. Only the files of notes in `rewritten` may have any.
    fn resolve(&self, rewritten: &BTreeMap<String, usize>, tally: &mut Tally) {
        let unmerged = self.git("diff --name-only --diff-filter=U");
        assert!(!unmerged.is_empty(), "{}", self.git("status"));
        for path in unmerged.lines() {
            if path.starts_with(FOLDER) {
                assert!(
                    rewritten.iter().any(|(id, count)| *count > 1 && path.contains(id)),
                    "{path} is in conflict"
                );
                tally.conflicts += 1;
            }
            self.try_git(&format!("checkout --theirs {path}"));
        }
        self.git("add -A");
    }

    /// Brings its work and the hub's together by a merge, a rebase or a squash, and pushes that.
    fn join(&self, way: usize, rewritten: &BTreeMap<String, usize>, tally: &mut Tally) {
        self.git("fetch -q");
        if way == 1 {
            let mut is_done = self.try_git("rebase -q origin/main").is_some();
            while !is_done {
                self.resolve(rewritten, tally);
                is_done = self.try_git("rebase --continue").is_some();
            }
        } else {
            let work = self.git("rev-parse HEAD");
            self.git("reset -q --hard origin/main");
            let how = if way == 0 { "--no-commit" } else { "--squash" };
            if self.try_git(&format!("merge -q {how} {}", work.trim())).is_none() {
                self.resolve(rewritten, tally);
            }
            self.git("commit -q --allow-empty -m join");
        }
        self.git("push -q origin HEAD:main");
        tally.joins[way] += 1;
    }

    fn compare_with_fresh_clones(
        &mut self,
        rewritten: &BTreeMap<String, usize>,
        tally: &mut Tally,
    ) {
        let ours = all_notes(&mut self.client);
        assert!(ours.keys().eq(self.accepted.keys()));
        let [whole, shallow] =
            [&[][..], &["--depth=1"]].map(|it| all_notes(&mut self.sandbox.cloned(it).serve()));
        let state = |note: &Value| note["freshness"]["state"].clone();
        for (id, (number, code)) in &self.accepted {
            let expected = if code.contains(&self.code(*number)) { "fresh" } else { "changed" };
            assert!(rewritten.contains_key(id) || state(&ours[id]) == expected, "{}", ours[id]);
            assert_eq!(verdict(&whole[id]), verdict(&ours[id]), "{}\n{}", whole[id], ours[id]);
            assert_eq!(state(&shallow[id]), state(&ours[id]), "{}", shallow[id]);
            tally.other_severity_when_shallow +=
                usize::from(verdict(&shallow[id]) != verdict(&ours[id]));
            *tally.verdicts.entry(verdict(&ours[id])).or_default() += 1;
        }
    }
}

fn all_notes(client: &mut Client) -> BTreeMap<String, Value> {
    let (mut notes, mut cursor) = (BTreeMap::new(), Value::Null);
    loop {
        let mut page = client.call("list_notes", json!({ "limit": 200, "cursor": cursor }));
        assert!(page["warnings"].is_null(), "{}", page["warnings"]);
        for item in page["items"].as_array().unwrap() {
            assert!(
                notes.insert(item["item_id"].as_str().unwrap().to_owned(), item.clone()).is_none()
            );
        }
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            return notes;
        }
    }
}

/// `MOORLINE_TEST_STEPS` adds, confirmations and joins; changes of code and text come on top.
#[test]
fn merges_are_quiet_and_verdicts_are_those_of_a_fresh_clone() {
    let number = |name: &str, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(number("MOORLINE_TEST_SEED", 21) as u64);
    let hub = Sandbox::offline();
    (0..MODULES).for_each(|it| hub.write(&format!("m{it}.py"), module(it, 3, 1)));
    hub.commit("Start");
    hub.git(&["config", "receive.denyCurrentBranch", "ignore"]);
    let mut members = [(); 3].map(|()| {
        let sandbox = hub.cloned(&[]);
        Member { client: sandbox.serve(), sandbox, accepted: Accepted::new() }
    });
    let (mut joined, mut rewritten, mut tally) =
        (Accepted::new(), BTreeMap::new(), Tally::default());
    for step in 1..=number("MOORLINE_TEST_STEPS", 250_usize) {
        let member = &mut members[random.usize(..3)];
        let limit = |code: &str| {
            code.split(['(', ')'])
                .skip_while(|it| !it.ends_with("range"))
                .nth(1)
                .unwrap()
                .to_owned()
        };
        let words = |number: usize, code: &str| {
            format!("`run_{number}` makes {} attempts (case {step}).", limit(code))
        };
        // The first few notes get most of the attention, so that clones often meet on one.
        let most = if random.bool() { 4 } else { usize::MAX };
        let known =
            member.accepted.iter().nth(random.usize(..member.accepted.len().clamp(1, most)));
        match (random.usize(..10), known.map(|it| (it.0.clone(), it.1.0))) {
            (0..4, Some((id, number))) => {
                let kept = limit(&member.code(number)).parse().unwrap();
                let limit = if random.bool() { kept } else { random.usize(2..9) };
                let code = module(number, limit, random.usize(1..9));
                member.sandbox.write(&format!("m{number}.py"), &code);
                member.client.call("confirm_note", json!({ "note_id": id }));
                if random.usize(..12) == 0 {
                    member.client.call(
                        "update_note",
                        json!({ "note_id": id, "content": words(number, &code) }),
                    );
                    *rewritten.entry(id.clone()).or_default() += 1;
                    tally.edits += 1;
                }
                member.accepted.get_mut(&id).unwrap().1.insert(code);
                tally.confirmations += 1;
                member.sandbox.commit("Confirm");
            }
            (0..7, _) => {
                let number = random.usize(..MODULES);
                let (code, anchor) = (member.code(number), format!("m{number}.py::run_{number}"));
                let note =
                    with(fact("Attempts", &words(number, &code)), json!({ "anchors": [anchor] }));
                member
                    .accepted
                    .insert(member.client.remember(shared(note)), (number, [code].into()));
                tally.adds += 1;
                member.sandbox.commit("Add");
            }
            _ => {
                member.join(random.usize(..3), &rewritten, &mut tally);
                for (id, (number, code)) in std::mem::take(&mut member.accepted) {
                    joined.entry(id).or_insert((number, BTreeSet::new())).1.extend(code);
                }
                member.accepted.clone_from(&joined);
            }
        }
        if step % STEPS_BETWEEN_COMPARISONS == 0 {
            member.compare_with_fresh_clones(&rewritten, &mut tally);
        }
    }
    println!("{tally:?}");
    assert!(tally.joins.iter().all(|it| *it > 0) && tally.verdicts.len() > 2, "{tally:?}");
}
