//! Sixteen processes write, edit, search and index one store while they are killed at random.
//! `MOORLINE_STRESS_KILLS` and `MOORLINE_STRESS_SEED` make a longer or another run.

mod audit;
mod worker;
mod write;

use std::collections::BTreeMap;

use serde_json::json;

use self::audit::audit;
use self::worker::Worker;
use self::write::{Fate, Kind};
use crate::support::{Sandbox, fact};

const PROCESSES: u64 = 16;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |it| it.parse().unwrap())
}

#[test]
fn no_kill_loses_an_acknowledged_write_or_tears_another() {
    let kills_each = setting("MOORLINE_STRESS_KILLS", 48).div_ceil(PROCESSES);
    let seed = setting("MOORLINE_STRESS_SEED", 1);
    let sandbox = &Sandbox::with_model();
    let shared_note = &sandbox.serve().remember(fact("Shared", "first"));
    let workers: Vec<Worker<'_>> = std::thread::scope(|scope| {
        let work = |number| {
            let worker = Worker::new(sandbox, shared_note, number, seed * PROCESSES + number);
            scope.spawn(move || worker.until_killed(kills_each))
        };
        let threads: Vec<_> = (0..PROCESSES).map(work).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let report = audit(sandbox, shared_note, &workers);
    assert_eq!(report.faults, [""; 0]);

    let writes = || workers.iter().flat_map(|worker| &worker.ledger);
    let count = |fate| writes().filter(|write| write.fate == fate).count();
    let slowest = workers.iter().map(|worker| worker.slowest_answer).max().unwrap();
    let figures = BTreeMap::from([
        ("kills in mid-call", (kills_each * PROCESSES) as usize),
        ("kills in all", workers.iter().map(|worker| worker.lives).sum()),
        ("slowest answer, ms", slowest.as_millis() as usize),
        ("writes acknowledged", count(Fate::Acknowledged)),
        ("writes cut off", count(Fate::CutOff)),
        ("writes cut off, yet whole", report.whole_though_cut_off),
    ]);
    println!("{:#}", json!(figures));

    // The audit must notice a loss. These are planted behind the servers' backs.
    let victim =
        |kind| &writes().find(|it| it.kind == kind && it.fate == Fate::Acknowledged).unwrap().word;
    let (bulk, note, edit) = (victim(Kind::Bulk), victim(Kind::Note), victim(Kind::Edit));
    for plant in [
        format!(
            "DELETE FROM namespace_entries WHERE org = :org
             AND id = (SELECT min(id) FROM namespace_entries WHERE org = :org AND content = '{bulk}')"
        ),
        format!("UPDATE notes SET body = replace(body, ' {note}', '') WHERE org = :org"),
        format!("UPDATE note_history SET body = replace(body, '{edit}', 'other') WHERE org = :org"),
        format!("UPDATE notes SET body = replace(body, '{edit}', 'other') WHERE org = :org"),
    ] {
        sandbox.tamper(&plant);
    }
    let mut noticed = audit(sandbox, shared_note, &workers).faults;
    noticed.sort();
    let expected = [
        format!("Bulk {bulk} has 19 of 20 parts"),
        format!("Edit {edit} has 0 of 1 parts"),
        format!("Note {note} has 1 of 2 parts"),
    ];
    assert_eq!(noticed, expected);
    sandbox.tamper("DELETE FROM index_postings WHERE org = :org AND part % 2 = 0");
    assert_ne!(sandbox.store_faults(), [""; 0]);
}
