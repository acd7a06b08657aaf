use std::fs;

use moorline_sql::Deadline;
use moorline_test_support::{Sandbox, git};
use moorline_tree::{File, Files, Options, Selection, Skip};

const TEXT: Selection =
    Selection { wants: |name| name.starts_with(['a', 'b']) || name == ".env", max_bytes: 100 };

fn walker(sandbox: &Sandbox, watch: bool) -> Files {
    sandbox.tree(Options { watch, ..Options::default() }).files(TEXT)
}

fn paths(files: &Files) -> Vec<String> {
    files.snapshot(&Deadline::none()).unwrap().keys().map(ToString::to_string).collect()
}

#[test]
fn ignore_files_at_every_level_and_the_exclude_setting_are_honoured() {
    let sandbox = Sandbox::repository();
    for path in [
        ".env",
        ".github/a",
        "site/gen/a",
        "core/gen/a",
        "core/a.log",
        "core/b.log",
        "drafts/a",
        "local/a",
        "mine/a",
        "node_modules/a",
        "env/a",
        "env/pyvenv.cfg",
        "home/a",
    ] {
        sandbox.write(path, "");
    }
    sandbox.write("site/.gitignore", "\u{FEFF}/gen/\r\n");
    sandbox.write(".gitignore", "*.log\n[\n!drafts\n");
    sandbox.write("core/.moorlineignore", "!b.log\n");
    sandbox.write(".git/info/exclude", "local\n");
    sandbox.write("../ignore", "mine\n");
    let options = Options {
        exclude: vec!["drafts/**".to_owned()],
        user_ignore_file: Some(sandbox.dir.join("ignore")),
        ..Options::default()
    };
    let files = sandbox.tree_at("", "shop/home", options).files(TEXT);
    assert_eq!(paths(&files), [".env", ".github/a", "core/b.log", "core/gen/a"]);
}

#[test]
fn git_ignores_nothing_that_it_tracks() {
    for watch in [false, true] {
        let sandbox = Sandbox::repository();
        for path in ["lib/a", "lib/deep/a", "a.gen", "vendor/a"] {
            sandbox.write(path, "");
        }
        git(&sandbox.root, "add .");
        sandbox.write(".gitignore", "lib/\n*.gen\n");
        sandbox.write(".moorlineignore", "vendor/\n");
        for path in ["lib/b", "lib/new/b", "b.gen"] {
            sandbox.write(path, "");
        }
        let files = walker(&sandbox, watch);
        assert_eq!(paths(&files), ["a.gen", "lib/a", "lib/deep/a"]);
        git(&sandbox.root, "add -f lib/new/b");
        git(&sandbox.root, "rm -q --cached lib/deep/a a.gen");
        assert_eq!(paths(&files), ["lib/a", "lib/new/b"]);
    }
}

#[test]
fn a_worktree_inside_the_tree_is_not_part_of_it() {
    let sandbox = Sandbox::repository();
    sandbox.write("a", "");
    git(&sandbox.root, "add a");
    git(&sandbox.root, "commit -q -m a");
    let files = walker(&sandbox, true);
    assert_eq!(paths(&files), ["a"]);
    git(&sandbox.root, "worktree add -q .claude/worktrees/fix");
    assert_eq!(paths(&files), ["a"]);
}

#[cfg(unix)]
#[test]
fn links_never_lead_out() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::repository();
    sandbox.write("../outside/a", "secret");
    symlink("../outside", sandbox.root.join("linked")).unwrap();
    symlink("../outside/a", sandbox.root.join("b")).unwrap();
    let files = walker(&sandbox, false).snapshot(&Deadline::none()).unwrap();
    assert_eq!(files.len(), 1);
    assert_eq!(files["b"].read().1, Err(Skip::Link));
    for path in ["linked/a", "../outside/a", sandbox.dir.join("outside/a").to_str().unwrap()] {
        assert!(File::find(&sandbox.root, path, 100).is_none(), "{path}");
    }
}

#[test]
fn the_files_of_a_database_in_use_are_never_opened() {
    let sandbox = Sandbox::with(&[("a.db", "x"), ("a.db-shm", "x")]);
    let read = |path| File::find(&sandbox.root, path, 100).unwrap().read().1;
    assert!(read("a.db").is_err() && read("a.db-shm").is_err());
    sandbox.remove("a.db-shm");
    assert_eq!(read("a.db").unwrap(), "x");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    for watch in [false, true] {
        let sandbox = Sandbox::repository();
        sandbox.write("a", "one");
        let files = walker(&sandbox, watch);
        let version = files.snapshot(&Deadline::none()).unwrap()["a"].read().0;
        let modified = fs::metadata(sandbox.root.join("a")).unwrap().modified().unwrap();
        sandbox.write("a", "two");
        fs::File::options()
            .write(true)
            .open(sandbox.root.join("a"))
            .unwrap()
            .set_modified(modified)
            .unwrap();
        assert!(!files.snapshot(&Deadline::none()).unwrap()["a"].holds(&version));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_watcher_that_lost_events_or_its_root_starts_again() {
    let sandbox = Sandbox::repository();
    let files = walker(&sandbox, true);
    assert_eq!(paths(&files), [""; 0]);
    let mut noisy = ["x", "y"].map(|name| fs::File::create(sandbox.root.join(name)).unwrap());
    for count in 0..20_000 {
        std::io::Write::write_all(&mut noisy[count % 2], b".").unwrap();
    }
    sandbox.write("a", "");
    assert_eq!(paths(&files), ["a"]);
    fs::remove_dir_all(&sandbox.root).unwrap();
    sandbox.write("b", "");
    assert_eq!(paths(&files), ["b"]);
}

#[test]
fn a_kept_listing_equals_a_new_walk_after_any_changes() {
    let texts = |files: &Files| -> Vec<_> {
        let snapshot = files.snapshot(&Deadline::none()).unwrap();
        snapshot.values().map(|file| (file.path().clone(), file.size(), file.read().1)).collect()
    };
    let sandbox = Sandbox::repository();
    let kept = [walker(&sandbox, true), walker(&sandbox, false)];
    let mut random = fastrand::Rng::with_seed(3);
    for step in 0..900 {
        let mut path = || {
            (0..random.usize(1..4))
                .fold(sandbox.root.clone(), |path, _| path.join(["a", "b", "c"][random.usize(..3)]))
        };
        let (one, other) = (path(), path());
        // Many of these fail, as when a file stands where a folder is needed.
        let _ = match random.u8(..9) {
            0..3 => fs::create_dir_all(one.parent().unwrap())
                .and_then(|()| fs::write(&one, "x".repeat(step % 90))),
            3 => fs::remove_dir_all(&one),
            4 => fs::remove_file(&one),
            5 | 6 => fs::rename(&one, &other),
            7 => fs::write(
                one.with_file_name(".gitignore"),
                ["a", "/b", "c/", "!a", ""][random.usize(..5)],
            ),
            _ => fs::remove_file(one.with_file_name(".gitignore")),
        };
        if random.u8(..3) == 0 {
            let expected = texts(&walker(&sandbox, false));
            assert_eq!(
                [texts(&kept[0]), texts(&kept[1])],
                [expected.clone(), expected],
                "step {step}"
            );
        }
    }
}
