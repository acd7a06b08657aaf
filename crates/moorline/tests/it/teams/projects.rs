//! Which project a login holds for, here and on the server.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, Server, column, fact};

const SHOP: &str = "https://example.com/acme/shop";

struct Team {
    server: Server,
    host: Sandbox,
}

impl Team {
    fn new() -> Self {
        let host = Sandbox::offline();
        Self { server: host.serve_http(&[]), host }
    }

    /// Gives the warnings.
    fn log_in(&self, laptop: &Sandbox, role: &str, folder: &Path) -> String {
        let token = self.host.member(&self.server, "acme", role).token;
        let mut login = laptop.command(&["login", &self.server.url]);
        let output = login.env("MOORLINE_TOKEN", token).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Another machine, with a history of its own and a note on the server.
    fn laptop(&self, role: &str, title: &str) -> Sandbox {
        let laptop = Sandbox::offline();
        laptop.commit(title);
        self.log_in(&laptop, role, &laptop.project);
        laptop.serve().remember(fact(title, "marker"));
        laptop
    }

    /// The number of notes in each project of the server.
    fn projects(&self) -> Value {
        let listed = self.host.json(&["project", "list", "--org", "acme"]);
        let projects = listed["projects"].as_array().unwrap().iter();
        projects.map(|it| (it["name"].as_str().unwrap(), it["notes"].clone())).collect()
    }
}

fn found(laptop: &Sandbox, folder: &Path) -> Vec<String> {
    let mut titles = laptop.serve_in(folder).search("marker");
    titles.sort();
    titles
}

#[test]
fn an_unrelated_repository_in_the_folder_sends_nothing() {
    let team = Team::new();
    let laptop = team.laptop("member", "first");
    std::fs::remove_dir_all(&laptop.project).unwrap();
    laptop.repository("shop");
    laptop.commit("another history");
    laptop.serve().remember(fact("second", "marker"));
    assert_eq!(found(&laptop, &laptop.project), ["second"]);
    assert_eq!(team.projects(), json!({ "shop": 1 }));
}

#[test]
fn a_login_before_the_remote_shares_a_memory_with_a_later_clone() {
    let team = Team::new();
    let (first, second) = (team.laptop("member", "first"), Sandbox::offline());
    first.git(&["remote", "add", "origin", SHOP]);
    let clone = second.path("store");
    first.git(&["clone", "-q", ".", clone.to_str().unwrap()]);
    second.git_in(&clone, &["remote", "set-url", "origin", "git@example.com:Acme/Shop.git"]);
    team.log_in(&second, "member", &clone);
    second.serve_in(&clone).remember(fact("second", "marker"));
    assert_eq!(found(&first, &first.project), ["first", "second"]);
    assert_eq!(team.projects(), json!({ "shop": 2 }));
}

#[test]
fn a_login_of_the_first_release_holds_for_its_project() {
    let team = Team::new();
    let laptop = team.laptop("member", "first");
    let file = laptop.home.join("logins.json");
    let mut logins: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let written_then = ["folder", "origin", "url", "token", "project", "org", "author"];
    logins[0].as_object_mut().unwrap().retain(|key, _| written_then.contains(&key.as_str()));
    std::fs::write(&file, logins.to_string()).unwrap();
    laptop.serve().remember(fact("second", "marker"));
    assert_eq!(team.projects(), json!({ "shop": 2 }));
}

#[test]
fn a_login_outlasts_the_local_store() {
    let team = Team::new();
    let (laptop, new) = (team.laptop("member", "first"), Sandbox::offline());
    std::fs::create_dir_all(&new.home).unwrap();
    std::fs::copy(laptop.home.join("logins.json"), new.home.join("logins.json")).unwrap();
    assert_eq!(found(&new, &laptop.project), ["first"]);
}

#[test]
fn an_admin_merges_on_the_server_and_both_members_follow() {
    let team = Team::new();
    let (admin, member) = (team.laptop("admin", "first"), team.laptop("member", "second"));
    member.serve().call("task_create", json!({ "title": "Ship", "created_by": "agent" }));
    assert_eq!(team.projects(), json!({ "shop": 1, "shop-2": 1 }));
    let merge = ["project", "merge", "shop-2", "shop", "--server"];
    assert!(String::from_utf8_lossy(&member.run(&merge).stderr).contains("admin"));
    assert_eq!(admin.json(&merge)["moved"]["tasks"], 1);

    member.serve().remember(fact("third", "marker"));
    assert_eq!(team.projects(), json!({ "shop": 3 }));
    for laptop in [&admin, &member] {
        assert_eq!(found(laptop, &laptop.project), ["first", "second", "third"]);
        assert_eq!(
            column(&laptop.serve().call("task_list", json!({}))["tasks"], "title"),
            ["Ship"]
        );
    }
}

#[test]
fn a_merge_does_not_widen_a_partner_link() {
    let team = Team::new();
    let _laptops = (team.laptop("member", "first"), team.laptop("member", "second"));
    team.host.text(&["link", "invite", "--org", "acme", "--domain", "shop"]);
    let refused = team.host.run(&["project", "merge", "shop-2", "shop", "--org", "acme"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("partner link"), "{refused:?}");
    assert_eq!(team.projects(), json!({ "shop": 1, "shop-2": 1 }));
}

#[test]
fn another_history_under_one_remote_is_kept_apart_and_told_of() {
    let (team, first, second) = (Team::new(), Sandbox::offline(), Sandbox::offline());
    let warnings = [(&first, "first"), (&second, "rewritten")].map(|(laptop, history)| {
        laptop.commit(history);
        laptop.git(&["remote", "add", "origin", SHOP]);
        team.log_in(laptop, "member", &laptop.project)
    });
    let told = "the same remote, and another history";
    assert_eq!(warnings.map(|it| it.contains(told)), [false, true]);
    assert_eq!(team.projects(), json!({ "shop": 0, "shop-2": 0 }));
}
