use moorline_sql::Deadline;
use moorline_test_support::Sandbox;
use moorline_tree::{ClientFolders, Options, Tree};

fn open(sandbox: &Sandbox) -> Tree {
    let (claude, codex) = (Some(sandbox.dir.join("claude")), Some(sandbox.dir.join("codex")));
    sandbox.tree(Options { clients: ClientFolders { claude, codex }, ..Options::default() })
}

fn texts(tree: &Tree) -> Vec<String> {
    let memory = tree.docs().client_memory();
    let files = memory.snapshot(&Deadline::none()).unwrap();
    files.values().map(|it| memory.read(it).1.unwrap()).collect()
}

#[test]
fn claude_codes_folder_for_this_project_is_indexed_once_it_exists() {
    let sandbox = Sandbox::repository();
    let tree = open(&sandbox);
    assert!(texts(&tree).is_empty());
    let name = sandbox.root.to_string_lossy().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    sandbox.write(&format!("../claude/projects/{name}/memory/MEMORY.md"), "Ours\n");
    sandbox.write(&format!("../claude/projects/{name}-two/memory/MEMORY.md"), "Theirs\n");
    assert_eq!(texts(&tree), ["Ours\n"]);
    assert_eq!(tree.docs().refresh(&Deadline::none(), &|_, _| {}).unwrap().block_count, 1);
}

#[test]
fn what_codex_remembers_of_other_projects_is_left_out_and_lines_keep_their_numbers() {
    let sandbox = Sandbox::repository();
    let root = sandbox.root.display();
    let ours = format!("# B\napplies_to: cwd={root}/api; reuse\nOurs\n");
    sandbox.write(
        "../codex/memories/MEMORY.md",
        format!("# A\napplies_to: cwd={root}-two; reuse\nTheirs\n{ours}# C\nAnybody's\n"),
    );
    let summary = format!("cwd: {root}\n\n# Title\nOurs too\n");
    sandbox.write("../codex/memories/rollout_summaries/a.md", &summary);
    sandbox.write("../codex/memories/rollout_summaries/b.md", "cwd: /other\n\n# Title\nTheirs\n");
    assert_eq!(texts(&open(&sandbox)), [format!("\n\n\n{ours}\n\n"), summary]);
}
