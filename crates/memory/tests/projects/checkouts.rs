//! A folder that is replaced, moved, restored or cloned again.

use crate::machine::{BLOG, Machine, NOTHING, SHOP, STARTER, found};

/// `app` with a note and a login, made by `make`, gives way to what `replace` makes.
#[track_caller]
fn assert_passes_nothing_on(make: fn(&Machine), replace: fn(&Machine)) {
    let machine = Machine::new();
    if !machine.has_folder_ids() {
        return;
    }
    make(&machine);
    machine.save("app", "first");
    machine.log_in("app");
    replace(&machine);
    assert_eq!(machine.found("app"), NOTHING);
    machine.save("app", "second");
    assert_eq!(machine.found("app"), ["second"]);
    assert!(!machine.is_logged_in("app"));
}

fn put_unrelated(machine: &Machine, origin: &str) {
    machine.remove("app");
    machine.repository("app", origin);
}

#[test]
fn another_repository_with_another_remote_is_new() {
    assert_passes_nothing_on(|it| it.repository("app", SHOP), |it| put_unrelated(it, BLOG));
}

#[test]
fn another_repository_with_the_same_remote_is_new() {
    assert_passes_nothing_on(|it| it.repository("app", SHOP), |it| put_unrelated(it, SHOP));
}

#[test]
fn another_repository_is_new_when_neither_has_a_remote() {
    assert_passes_nothing_on(|it| it.repository("app", ""), |it| put_unrelated(it, ""));
}

#[test]
fn another_repository_is_new_when_the_first_had_no_commit() {
    assert_passes_nothing_on(|it| it.init("app"), |it| put_unrelated(it, BLOG));
}

#[test]
fn another_repository_is_new_before_its_first_commit() {
    assert_passes_nothing_on(
        |it| it.repository("app", SHOP),
        |it| {
            it.remove("app/.git");
            it.init("app");
        },
    );
}

#[test]
fn another_history_in_the_same_git_folder_is_new_with_its_remote() {
    assert_passes_nothing_on(
        |it| it.repository("app", SHOP),
        |it| {
            it.repository("blog", BLOG);
            it.git("app", "fetch -q ../blog main");
            it.git("app", "reset -q --hard FETCH_HEAD");
            it.set_origin("app", BLOG);
        },
    );
}

#[test]
fn a_fork_that_is_cloned_into_the_folder_is_new() {
    assert_passes_nothing_on(
        |it| it.repository("app", SHOP),
        |it| {
            it.clone("app", "fork", BLOG);
            it.remove("app");
            it.rename("fork", "app");
        },
    );
}

#[test]
fn a_shallow_clone_of_another_repository_is_new() {
    assert_passes_nothing_on(
        |it| it.repository("app", ""),
        |it| {
            it.repository("blog", "");
            it.commit("blog");
            it.remove("app");
            it.git("", &format!("clone -q --depth 1 file://{} app", it.path("blog").display()));
        },
    );
}

#[test]
fn a_plain_folder_with_other_files_is_new() {
    assert_passes_nothing_on(
        |it| it.write("app/cart.py"),
        |it| {
            it.remove("app");
            it.write("app/post.md");
        },
    );
}

#[test]
fn a_starter_is_new_where_an_earlier_clone_of_it_was_worked_on() {
    assert_passes_nothing_on(
        |it| {
            it.repository("starter", STARTER);
            it.clone("starter", "app", "");
            it.commit("app");
        },
        |it| {
            it.remove("app");
            it.clone("starter", "app", STARTER);
        },
    );
}

#[test]
fn a_repository_that_is_put_back_has_its_notes_again() {
    let machine = Machine::new();
    machine.repository("app", "");
    machine.save("app", "first");
    machine.rename("app", "aside");
    machine.repository("app", "");
    machine.save("app", "second");
    machine.rename("app", "other");
    machine.rename("aside", "app");
    assert_eq!(machine.found("app"), ["first"]);
    assert_eq!(machine.found("other"), ["second"]);
}

#[test]
fn a_plain_folder_keeps_its_project_through_init_commit_and_remote() {
    let machine = Machine::new();
    machine.write("app/cart.py");
    let server = machine.memory("app");
    machine.save("app", "plain");
    machine.log_in("app");
    machine.init("app");
    machine.save("app", "unborn");
    machine.commit("app");
    machine.set_origin("app", SHOP);
    machine.clone("app", "clone", SHOP);
    assert_eq!(machine.found("clone"), ["plain", "unborn"]);
    assert!(machine.is_logged_in("clone"));
    assert_eq!(found(&machine.at(server.place)), ["plain", "unborn"]);
}

#[test]
fn a_plain_folder_that_is_restored_keeps_its_notes() {
    let machine = Machine::new();
    machine.write("app/cart.py");
    machine.save("app", "note");
    machine.remove("app");
    machine.write("app/cart.py");
    assert_eq!(machine.found("app"), ["note"]);
}

#[test]
fn a_repository_without_a_remote_is_found_on_another_disk() {
    let machine = Machine::new();
    machine.repository("app", "");
    machine.commit("app");
    machine.save("app", "note");
    machine.clone("app", "moved", "");
    machine.remove("app");
    assert_eq!(machine.found("moved"), ["note"]);
}

#[test]
fn a_new_clone_in_the_same_folder_keeps_notes_and_login() {
    let machine = Machine::new();
    machine.repository("forge", "");
    machine.clone("forge", "app", SHOP);
    machine.save("app", "note");
    machine.log_in("app");
    machine.remove("app");
    machine.clone("forge", "app", SHOP);
    assert_eq!(machine.found("app"), ["note"]);
    assert!(machine.is_logged_in("app"));
}

#[test]
fn an_amended_first_commit_changes_nothing_here_or_in_later_clones() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    machine.save("app", "note");
    machine.git("app", "commit -q --amend --allow-empty -m again");
    machine.git("", &format!("clone -q file://{} clone", machine.path("app").display()));
    machine.set_origin("clone", SHOP);
    assert_eq!(machine.found("clone"), ["note"]);
    assert_eq!(machine.found("app"), ["note"]);
}

#[test]
fn a_worktree_on_an_orphan_branch_is_the_same_project() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    machine.git("app", "worktree add -q ../pages");
    machine.git("pages", "checkout -q --orphan site");
    machine.commit("pages");
    machine.save("pages", "note");
    machine.git("", "clone -q --single-branch --no-local app clone");
    machine.set_origin("clone", SHOP);
    assert_eq!(machine.found("app"), ["note"]);
    assert_eq!(machine.found("clone"), ["note"]);
}

#[test]
fn shallow_clones_are_their_remotes_project_before_and_after_deepening() {
    let machine = Machine::new();
    machine.repository("forge", "");
    machine.commit("forge");
    let url = format!("file://{}", machine.path("forge").display());
    machine.git("", &format!("clone -q --depth 1 {url} shallow"));
    machine.save("shallow", "note");
    machine.git("", &format!("clone -q {url} whole"));
    assert_eq!(machine.found("whole"), ["note"]);
    machine.git("shallow", "fetch -q --unshallow");
    assert_eq!(machine.found("shallow"), ["note"]);
}

#[test]
fn a_jj_workspace_is_its_repositorys_project() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    machine.add_jj_workspace("app", "second");
    machine.write("second/src/cart.py");
    machine.save("app", "main");
    machine.save("second/src", "workspace");
    assert_eq!(machine.found("app"), ["main", "workspace"]);
}

#[test]
fn a_server_that_outlives_its_folder_still_reads() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    machine.save("app", "note");
    let place = machine.memory("app").place;
    machine.remove("app");
    assert_eq!(found(&machine.at(place)), ["note"]);
}
