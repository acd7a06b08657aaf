use std::path::Path;

use crate::support::{Sandbox, fact, skip};

fn save(sandbox: &Sandbox, folder: &Path, title: &str) {
    sandbox.serve_in(folder).remember(fact(title, "marker"));
}

fn found(sandbox: &Sandbox, folder: &Path) -> Vec<String> {
    let mut titles = sandbox.serve_in(folder).search("marker");
    titles.sort();
    titles
}

#[test]
fn subfolders_and_worktrees_share_a_project_and_other_repositories_do_not() {
    let sandbox = Sandbox::offline();
    sandbox.write("apps/site/x", "");
    sandbox.commit("start");
    save(&sandbox, &sandbox.project.join("apps/site"), "site");
    let fix = sandbox.path("shop-fix");
    sandbox.git(&["worktree", "add", "-q", "-b", "fix", fix.to_str().unwrap()]);
    save(&sandbox, &fix, "fix");
    assert_eq!(found(&sandbox, &sandbox.project), ["fix", "site"]);
    sandbox.git(&["worktree", "remove", fix.to_str().unwrap()]);
    assert_eq!(found(&sandbox, &sandbox.project), ["fix", "site"]);
    assert!(found(&sandbox, &sandbox.repository("other/shop")).is_empty());
    let site = sandbox.repository("blog").join("apps/site");
    std::fs::create_dir_all(&site).unwrap();
    assert!(found(&sandbox, &site).is_empty());
}

#[test]
fn moving_the_folder_keeps_the_notes_with_or_without_a_remote() {
    for sign in ["remote", "first commit", "birthmark"] {
        let sandbox = Sandbox::offline();
        let (old, new) = (sandbox.repository("old/shop"), sandbox.path("new/store"));
        match sign {
            "remote" => {
                sandbox.git_in(&old, &["remote", "add", "origin", "git@example.com:acme/shop.git"]);
            }
            "first commit" => {
                sandbox.git_in(&old, &["commit", "-q", "--allow-empty", "-m", "start"]);
            }
            _ if moorline_tree::folder_id(&old).is_none() => continue,
            _ => {}
        }
        save(&sandbox, &old, "before");
        std::fs::create_dir(sandbox.path("new")).unwrap();
        if sign == "birthmark" {
            std::fs::rename(&old, &new).unwrap();
        } else {
            // As to another disk, where the folder is a new one.
            std::fs::create_dir(&new).unwrap();
            std::fs::rename(old.join(".git"), new.join(".git")).unwrap();
            std::fs::remove_dir(&old).unwrap();
        }
        assert!(found(&sandbox, &sandbox.repository("new/blog")).is_empty(), "{sign}");
        assert_eq!(found(&sandbox, &new), ["before"], "{sign}");
        save(&sandbox, &new, "after");
        assert_eq!(found(&sandbox, &new), ["after", "before"], "{sign}");
    }
}

#[test]
fn taking_a_known_remote_joins_its_project_and_orphans_nothing() {
    let sandbox = Sandbox::offline();
    let clone = sandbox.repository("clone");
    sandbox.git_in(&clone, &["remote", "add", "origin", "https://example.com/acme/shop"]);
    save(&sandbox, &clone, "theirs");
    save(&sandbox, &sandbox.project, "ours");
    sandbox.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    assert_eq!(found(&sandbox, &sandbox.project), ["ours", "theirs"]);
    sandbox.git_in(&clone, &["remote", "set-url", "origin", "https://example.com/acme/renamed"]);
    assert_eq!(found(&sandbox, &clone), ["ours", "theirs"]);
}

#[test]
fn an_unrelated_repository_in_the_same_folder_starts_empty() {
    let sandbox = Sandbox::offline();
    for (name, url) in
        [("shop", "https://example.com/acme/shop"), ("blog", "https://example.com/acme/blog")]
    {
        std::fs::remove_dir_all(&sandbox.project).unwrap();
        sandbox.repository("shop");
        sandbox.commit(name);
        sandbox.git(&["remote", "add", "origin", url]);
        save(&sandbox, &sandbox.project, name);
        assert_eq!(found(&sandbox, &sandbox.project), [name]);
    }
}

#[test]
fn the_home_folder_is_no_project() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve_in(&sandbox.path("user"));
    let stored = server.call("remember_note", fact("anywhere", "marker"));
    assert!(stored["item"]["scope"] == "global" && stored["warnings"].is_array());
    assert_eq!(server.search("marker"), ["anywhere"]);
}

#[test]
fn a_subfolder_of_a_folder_without_git_is_the_same_project() {
    let sandbox = Sandbox::offline();
    let (top, inner) = (sandbox.path("plain"), sandbox.path("plain/src"));
    std::fs::create_dir_all(&inner).unwrap();
    save(&sandbox, &top, "top");
    save(&sandbox, &inner, "inner");
    assert_eq!(found(&sandbox, &top), ["inner", "top"]);
    assert_eq!(found(&sandbox, &inner), ["inner", "top"]);
}

#[test]
fn a_repository_of_dotfiles_does_not_take_in_the_folders_below_it() {
    let sandbox = Sandbox::offline();
    let folder = sandbox.repository("user").join("plain");
    std::fs::create_dir(&folder).unwrap();
    let stored = sandbox.serve_in(&folder).call("remember_note", fact("here", "marker"));
    assert_eq!(stored["item"]["scope"], "project");
}

#[test]
fn an_ssh_alias_is_read_from_the_users_configuration() {
    let sandbox = Sandbox::offline();
    if sandbox.program("ssh").arg("-V").output().is_err() {
        return skip("ssh");
    }
    std::fs::create_dir(sandbox.path("user/.ssh")).unwrap();
    std::fs::write(sandbox.path("user/.ssh/config"), "Host Job\n HostName example.com\n").unwrap();
    sandbox.git(&["remote", "add", "origin", "https://example.com/acme/shop"]);
    save(&sandbox, &sandbox.project, "note");
    let other = sandbox.repository("other");
    sandbox.git_in(&other, &["remote", "add", "origin", "git@Job:acme/shop.git"]);
    assert_eq!(found(&sandbox, &other), ["note"]);
}

#[test]
fn a_person_sees_a_split_and_mends_it() {
    let sandbox = Sandbox::offline();
    sandbox.commit("start");
    sandbox.git(&["remote", "add", "origin", "https://example.com/acme/shop"]);
    sandbox.git(&["clone", "-q", ".", "../fork"]);
    let fork = sandbox.path("fork");
    sandbox.git_in(&fork, &["remote", "set-url", "origin", "https://example.com/me/shop"]);
    save(&sandbox, &fork, "fork");
    assert_eq!(
        sandbox.text(&["project", "show"]),
        "This folder has no project yet. The first note makes one.\n\
         Kept apart, unless you run `moorline project merge NAME`:\n  \
         fork  1 note; the same first commit, and another remote\n"
    );
    save(&sandbox, &sandbox.project, "shop");
    assert_eq!(
        sandbox.text(&["project", "list"]),
        format!(
            "  fork  1 note  {}\n* shop  1 note  {}\n",
            fork.display(),
            sandbox.project.display()
        )
    );
    let told = "fork into shop: 1 note, 0 links, 0 tasks, 0 chat turns.\n";
    assert_eq!(
        sandbox.text(&["project", "merge", "fork", "--dry-run"]),
        format!("Would merge {told}")
    );
    assert_eq!(found(&sandbox, &sandbox.project), ["shop"]);
    assert_eq!(sandbox.text(&["project", "merge", "fork"]), format!("Merged {told}"));
    assert_eq!(found(&sandbox, &fork), ["fork", "shop"]);
    assert_eq!(sandbox.store_faults(), [""; 0]);
}
