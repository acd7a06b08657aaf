//! A clock that has gone back. What it leaves behind is dates in the future, so these plant them.

use std::time::Duration;

use moorline_sql::{Deadline, Org, Tx};
use moorline_store::{Time, notes, partners};
use serde_json::json;

use crate::support::{Sandbox, column, fact};

const DAY: Duration = Duration::from_hours(24);

fn next_year() -> Time {
    Time::now().plus(365 * DAY)
}

fn rewrite<T>(
    sandbox: &Sandbox,
    org: &str,
    change: impl FnOnce(&Tx<'_>) -> moorline_sql::Result<T>,
) -> T {
    sandbox.database().write(&Org::new(org), &Deadline::none(), change).unwrap()
}

fn date_ahead(sandbox: &Sandbox, id: &str) {
    rewrite(sandbox, "local", |tx| {
        let mut note = notes::get(tx, id)?.unwrap();
        let then = next_year();
        (note.created_at, note.updated_at, note.change.at) = (then, then, then);
        notes::put(tx, &[&note])
    });
}

#[test]
fn versions_keep_their_order_and_today_is_the_present() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let id = server.remember(fact("Port", "staging uses port 7100"));
    date_ahead(&sandbox, &id);
    for port in [7200, 7300] {
        let content = format!("staging uses port {port}");
        server.call("update_note", json!({ "note_id": id, "content": content }));
    }
    let history = server.call("note_history", json!({ "note_id": id }));
    let mut believed = |as_of: &str| {
        let found = server.call("semantic_search", json!({ "query": "port", "as_of": as_of }));
        column(&found["items"], "compressed_summary").concat()
    };
    for (at, content) in
        column(&history["versions"], "at").into_iter().zip(["7100", "7200", "7300"])
    {
        assert_eq!(believed(at), format!("staging uses port {content}"));
    }
    let today = || Time::now().timestamp().strftime("%F").to_string();
    let (asked, answer) = (today(), believed(&today()));
    assert!(answer.ends_with("7300") || asked != today(), "{answer}");
}

#[test]
fn neither_a_lease_nor_a_spent_budget_waits_for_a_date_in_the_future() {
    let sandbox = Sandbox::offline();
    sandbox.text(&["org", "create", "birch"]);
    let made = sandbox.json(&["link", "invite", "--domain", "namespace:faq", "--budget", "1"]);
    let [link, invite] = ["link_id", "invite"].map(|key| made[key].as_str().unwrap());
    sandbox.text(&["link", "redeem", "--org", "birch", invite]);
    sandbox.text(&["link", "accept", link]);
    let question = json!({ "sentence": "Anything?", "link_id": link }).to_string();
    let ask = || sandbox.json(&["call", "search_partner_memory", &question, "--org", "birch"]);

    rewrite(&sandbox, "birch", |tx| partners::take_lease(tx, "crashed", 365 * DAY));
    assert_eq!(ask()["status"], "ok");

    let move_reads_by = |days: i64| {
        rewrite(&sandbox, "local", |tx| {
            let mut grant = partners::grant(tx, link)?.unwrap();
            grant.spent.0 += days;
            partners::put_grant(tx, &grant)
        });
    };
    move_reads_by(365);
    assert_eq!(ask()["reason"], "budget_exceeded", "going back refills nothing");
    move_reads_by(-1);
    assert_eq!(ask()["status"], "ok", "the next day does");
}

#[test]
fn an_embedding_lease_from_the_future_holds_nobody_up() {
    let sandbox = Sandbox::with_model();
    sandbox.json(&["remember", "First", "Invoices are due in thirty days."]);
    sandbox.serve_by_keyword().remember(fact("Queued", "A kitten naps on the sofa."));
    let in_the_year_2255 = "UPDATE index_state SET lease_until = 9000000000000000 WHERE org = :org";
    assert_eq!(sandbox.tamper(in_the_year_2255), 1);
    let mut server = sandbox.serve();
    server.settle();
    assert_eq!(server.search("sleepy cat")[0], "Queued");
}
