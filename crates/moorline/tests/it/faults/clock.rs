//! What a process left behind before the clock was set back.

use crate::support::{Sandbox, fact};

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
