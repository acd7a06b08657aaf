use moorline_episodes::action::{Outcome, Status};
use moorline_episodes::{Command, FailedCommand, earlier_fix};
use moorline_test_support::transcript::Format;

use crate::shop::Shop;

const NO_DATABASE: &str = "error: DATABASE_URL must be set to run queries";

fn failed(command: &str, output: &str) -> Option<FailedCommand> {
    FailedCommand::of(&Command::parse(command), &Outcome::new(Status::Failed, output), true)
}

/// What a later session is told when `command` fails, after a session that ran `earlier`.
fn told(earlier: &[(&str, i32, &str)], (command, output): (&str, &str)) -> String {
    let shop = Shop::new();
    let mut session = shop.session(Format::Claude, "one");
    session.user("Get it working");
    for (command, code, output) in earlier {
        session.run(command, *code, output);
    }
    shop.take(&session);
    let fix =
        failed(command, output).and_then(|it| earlier_fix(&shop.memory, &it, |_| false).unwrap());
    fix.map(|it| it.text.replace("On 2026-03-04, ", "")).unwrap_or_default()
}

macro_rules! fixes {
    ($($name:ident: $earlier:expr, $now:expr => $told:expr;)+) => {$(
        #[test]
        fn $name() {
            assert_eq!(told(&$earlier, $now), $told);
        }
    )+};
}

fixes! {
    a_variable_in_front_is_a_fix:
        [("cargo test", 1, NO_DATABASE), ("DATABASE_URL=x cargo test -q", 0, "")], ("cd a && cargo test", NO_DATABASE)
        => "“cargo test” failed this way, and passed as “DATABASE_URL=x cargo test -q”.";
    the_same_error_is_known_under_another_command:
        [("cargo test", 1, NO_DATABASE), ("export DATABASE_URL=x", 0, ""), ("cargo test", 0, "")], ("cargo build", NO_DATABASE)
        => "“cargo test” failed this way, and passed after running “export DATABASE_URL=x”.";
    another_error_of_the_same_command_is_not:
        [("cargo test", 1, NO_DATABASE), ("make db", 0, ""), ("cargo test", 0, "")], ("cargo test", "error[E0308]: mismatched types")
        => "";
    numbers_and_folders_do_not_tell_errors_apart:
        [("make", 2, "/a/x.c:3: fatal error: zlib.h missing"), ("apt install zlib", 0, ""), ("make", 0, "")], ("make", "/b/x.c:9: fatal error: zlib.h missing")
        => "“make” failed this way, and passed after running “apt install zlib”.";
    another_program_may_stand_in:
        [("npm install", 1, "npm error Unsupported URL Type workspace"), ("pnpm install", 0, "")], ("npm install", "npm error Unsupported URL Type workspace")
        => "“npm install” failed this way, and passed as “pnpm install”.";
    a_further_option_is_a_fix:
        [("psql -f m.sql", 1, NO_DATABASE), ("psql -d shop -f m.sql", 0, "")], ("psql -f m.sql", NO_DATABASE)
        => "“psql -f m.sql” failed this way, and passed as “psql -d shop -f m.sql”.";
    choosing_tests_by_an_option_is_no_fix:
        [("pytest", 1, "OSError: port busy"), ("pytest -k cart", 0, "")], ("pytest", "OSError: port busy") => "";
    a_pipe_hides_no_failure:
        [("tox | tail -3", 0, "OSError: port busy\n2 failed"), ("killport 80", 0, ""), ("tox | tail -3", 0, "0 failed")], ("tox", "OSError: port busy")
        => "“tox | tail -3” failed this way, and passed after running “killport 80”.";
    what_did_not_help_is_left_out:
        [("tox", 1, "OSError: port busy"), ("reboot", 0, ""), ("tox", 1, "OSError: port busy"), ("tox --version", 0, ""), ("tox a.py", 0, ""), ("killport", 0, ""), ("tox", 0, "")], ("tox", "OSError: port busy")
        => "“tox” failed this way, and passed after running “killport”.";
    a_folder_that_is_not_there_is_no_failure_of_the_command:
        [("cd a && tox", 1, "sh: cd: a: No such file"), ("tox", 0, "")], ("cd a && tox", "sh: cd: a: No such file") => "";
    running_fewer_tests_is_no_fix:
        [("pytest", 1, "OSError: port busy"), ("pytest tests/a.py", 0, ""), ("pytest --collect-only", 0, "")], ("pytest", "OSError: port busy")
        => "";
    removing_the_script_is_no_fix:
        [("python a.py", 1, "OSError: port busy"), ("rm a.py", 0, "")], ("python a.py", "OSError: port busy") => "";
    passing_by_chance_is_no_fix:
        [("pytest", 1, "OSError: port busy"), ("ls", 0, ""), ("pytest", 0, "")], ("pytest", "OSError: port busy") => "";
    a_search_that_finds_nothing_is_no_failure:
        [("grep -r x src", 1, ""), ("make", 0, ""), ("grep -r x src", 0, "x")], ("grep -r x src", "") => "";
}

macro_rules! notes {
    ($($name:ident: $command:expr, $output:expr, $note:expr => $fit:expr;)+) => {$(
        #[test]
        fn $name() {
            assert_eq!(failed($command, $output).unwrap().fit($note), $fit);
        }
    )+};
}

notes! {
    a_note_names_the_command: "uv run pytest -x", "1 failed", "Start Redis before pytest." => 1;
    a_note_names_a_script: "npm run e2e", "boom", "`npm run e2e` needs a display." => 1;
    a_note_names_the_errors_code: "node app.js", "Error: connect ECONNREFUSED ::1:5432", "ECONNREFUSED means that Docker is down." => 2;
    a_note_quotes_the_error: "cargo test", NO_DATABASE, "`cargo test` says DATABASE_URL must be set: source .env." => 3;
    a_note_on_another_verb_is_none: "cargo test", "boom", "Run cargo fmt before each test." => 0;
    a_note_on_the_language_is_none: "python a.py", "boom", "We support Python 3.9." => 0;
    a_plain_word_is_no_command: "make", "boom", "Make totals exact." => 0;
}
