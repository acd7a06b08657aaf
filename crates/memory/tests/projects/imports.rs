//! Projects that another store describes.

use moorline_memory::Place;
use moorline_memory::project::{Description, Identity};

use crate::machine::{BLOG, Machine, NOTHING, SHOP, save};

/// Another machine's project with the history of `folder`.
fn theirs(machine: &Machine, folder: &str, name: &str, origin: &str) -> Description {
    let first_commits = machine.describe(folder).identity.first_commits;
    let origins = Vec::from_iter(moorline_tree::normalise_origin(origin));
    let identity = Identity { origins, first_commits };
    Description { id: name.to_owned(), name: name.to_owned(), identity, ..Description::default() }
}

/// Imports the projects in `folder`, each with a note of its name.
fn import(machine: &Machine, folder: &str, projects: &[Description]) {
    let adopted = machine.memory(folder).registry().adopt_projects(projects, &[], false).unwrap();
    for (theirs, ours) in projects.iter().zip(adopted) {
        let memory = machine.at(Place::Named("elsewhere".to_owned()));
        let mut note = memory.notes().get(&save(&memory, &theirs.name)).unwrap();
        note.project = ours.project.id;
        memory.write(|tx| Ok(moorline_store::notes::put(tx, &[&note])?)).unwrap();
    }
}

#[test]
fn a_fork_that_has_no_project_yet_finds_an_import() {
    let machine = Machine::new();
    machine.repository("fork", BLOG);
    import(&machine, "fork", &[theirs(&machine, "fork", "upstream", SHOP)]);
    assert_eq!(machine.found("fork"), ["upstream"]);
}

#[test]
fn a_fork_reads_an_import_and_stays_apart_from_its_upstream() {
    let machine = Machine::new();
    machine.repository("fork", BLOG);
    machine.save("fork", "fork");
    import(&machine, "fork", &[theirs(&machine, "fork", "upstream", SHOP)]);
    machine.clone("fork", "shop", SHOP);
    machine.save("shop", "later");
    assert_eq!(machine.found("fork"), ["fork", "upstream"]);
    assert_eq!(machine.found("shop"), ["later", "upstream"]);
}

#[test]
fn an_export_of_a_fork_and_its_upstream_keeps_them_apart() {
    let machine = Machine::new();
    machine.repository("fork", BLOG);
    machine.save("fork", "fork");
    let both = [theirs(&machine, "fork", "upstream", SHOP), theirs(&machine, "fork", "same", BLOG)];
    import(&machine, "fork", &both);
    assert_eq!(machine.found("fork"), ["fork", "same"]);
}

#[test]
fn another_history_at_the_same_path_is_not_this_project() {
    let machine = Machine::new();
    machine.repository("app", "");
    machine.repository("other", "");
    machine.save("app", "app");
    let folders = machine.describe("app").folders;
    import(&machine, "app", &[Description { folders, ..theirs(&machine, "other", "other", "") }]);
    assert_eq!(machine.found("app"), ["app"]);
}

#[test]
fn here_claims_what_an_earlier_import_left_out_of_sight() {
    let machine = Machine::new();
    machine.repository("app", BLOG);
    machine.repository("other", "");
    let project = theirs(&machine, "other", "left", SHOP);
    import(&machine, "app", std::slice::from_ref(&project));
    assert_eq!(machine.found("app"), NOTHING);
    machine.memory("app").registry().claim_imported(&project).unwrap();
    assert_eq!(machine.found("app"), ["left"]);
}
