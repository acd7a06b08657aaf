use moorline_anchors::{Anchor, Mooring, Obstacle};
use moorline_store::notes::{Kind, NoteText};
use moorline_test_support::git;

use crate::project::{CART, Project};

const BILLING: &str = "\
import os

MOST_TRIES = 3


def net_price(item):
    return item.amount


def total(invoice):
    return sum(line.fee for line in invoice.lines)


def charge(card):
    for _ in range(MOST_TRIES):
        gateway.send(card, os.environ[\"SHOP_GATEWAY\"])


def main(parser):
    parser.add_argument(\"--dry-run\")
";

const LISTENER: &str = "\
def serve(socket):
    try:
        return socket.accept()
    except ConnectionError:
        sleep(delay)
";

fn shop() -> Project {
    Project::new(&[
        ("shop/billing.py", BILLING),
        ("shop/cart.py", CART),
        ("go.mod", "module shop\n\ngo 1.21\n"),
        ("composer.json", r#"{"name": "shop", "require": {"twig": "^3.4", "php": "^8.1"}}"#),
        ("shop/settings.py", "RETRIES = 3\nJSON = True\n"),
        ("shop/errors.py", "class CardDeclined(Exception):\n    pass\n"),
        ("shop/vet.py", "def vet(card):\n    if card.expired:\n        raise CardDeclined()\n"),
        ("shop/limits.py", "UPLOAD_LIMIT = 40\nKEEP_ALIVE_TIMEOUT = 72_000\n"),
        ("shop/upload.py", "def store_file(data):\n    return data[:limits.UPLOAD_LIMIT]\n"),
        ("shop/listener.py", LISTENER),
        ("shop/width.py", "def cell_width(text):\n    return len(text)\n"),
        ("shop/text.py", "def cell_width(text):\n    return width.cell_width(text)\n"),
        ("tests/test_vet.py", "def test_vet():\n    assert card.expired, EXPIRY_GRACE\n"),
        ("scripts/lint", "#!/bin/sh\nexport FILES=shop\nisort $FILES\nblack $FILES\n"),
        ("net/dial_unix.go", "package net\n\nfunc openSocket() {}\n"),
        ("net/dial_windows.go", "package net\n\nfunc openSocket() {}\n"),
        (
            "shop_core/lib.rs",
            "pub fn round_up() {}\nfn pad() {}\n\nmod tests {\n    #[test]\n    fn round_up() {}\n}\n",
        ),
        ("shop/one/util.py", "def slug(text):\n    return text\n"),
        ("shop/two/util.py", "def slug(text):\n    return text\n"),
        ("tests/test_billing.py", "def net_price(item):\n    return 0\n"),
        (
            "pyproject.toml",
            "[project]\nname = \"shop\"\nrequires-python = \">=3.11\"\ndependencies = [\n  \"requests==2.31\",\n  \"click\",\n]\n",
        ),
        (
            "package.json",
            "{\n  \"scripts\": {\n    \"lint\": \"eslint .\"\n  },\n  \"devDependencies\": {\n    \"@types/node\": \"^20.1.0\",\n    \"@chakra-ui/react\": \"^2.8.0\"\n  }\n}\n",
        ),
        ("justfile", "test:\n    pytest\n"),
        ("config.toml", "[db]\nport = 5432\nhost = \"localhost\"\n"),
        (
            ".github/workflows/test.yml",
            "jobs:\n  test:\n    runs-on: windows-latest\n    env:\n      SHOP_GATEWAY: local\n",
        ),
        (".nvmrc", "22.4.1\n"),
        ("README.md", "Call net_price, or run main.\n"),
    ])
}

fn moor(project: &Project, content: &str) -> Mooring {
    let text = NoteText::new(String::new(), content.to_owned(), Kind::Fact);
    project.tree_view().moor_mentions(&text).unwrap()
}

fn references(project: &Project, content: &str) -> Vec<String> {
    let mut references: Vec<_> =
        moor(project, content).anchors.iter().map(Anchor::reference).collect();
    references.sort();
    references
}

macro_rules! moored {
    ($($name:ident: $note:literal => $($reference:literal),*;)+) => {$(
        #[test]
        fn $name() {
            let expected: &[&str] = &[$($reference),*];
            assert_eq!(references(&shop(), $note), expected);
        }
    )+};
}

moored! {
    a_call_with_its_file: "net_price() in billing.py ignores the currency" => "shop/billing.py::net_price";
    source_before_tests: "net_price is before tax." => "shop/billing.py::net_price";
    a_test_that_is_named: "net_price in test_billing.py is a fake." => "tests/test_billing.py::net_price";
    a_dotted_name: "Cart.total is slow." => "shop/cart.py::Cart.total";
    a_class_settles_whose_method: "In Cart, total() is slow." => "shop/cart.py::Cart.total";
    a_file_settles_which_function: "total() in billing.py is slow." => "shop/billing.py::total";
    the_words_settle_which_function: "total() rounds before tax." => "shop/cart.py::Cart.total";
    a_line_at_the_head_of_a_function: "See shop/billing.py:6." => "shop/billing.py::net_price";
    a_range_of_lines: "See billing.py:15-16." => "shop/billing.py:15-16";
    a_name_within_a_snippet: "Write `x = net_price(item) * 2` instead." => "shop/billing.py::net_price";
    a_value_in_a_constant_that_is_used: "charge() tries 3 times." => "shop/billing.py::MOST_TRIES", "shop/billing.py::charge";
    a_value_in_a_constant_of_another_file: "store_file() cuts at 40 bytes." => "shop/limits.py::UPLOAD_LIMIT", "shop/upload.py::store_file";
    a_value_with_the_words_for_it: "The keep-alive timeout is 72 seconds." => "shop/limits.py::KEEP_ALIVE_TIMEOUT";
    a_value_among_other_words: "The stand-up lasts 72 seconds." =>;
    a_function_that_is_described: "The listener sleeps after a connection error in accept." => "shop/listener.py::serve";
    a_file_name_in_passing: "Be a good listener, and accept advice." =>;
    a_facade_and_what_it_calls: "cell_width() is slow." => "shop/text.py::cell_width", "shop/width.py::cell_width";
    no_test_beside_source: "vet() allows no card that has expired, EXPIRY_GRACE or not." => "shop/vet.py::vet";
    a_shell_script: "scripts/lint runs isort and black." => "scripts/lint:1-4";
    one_function_for_each_platform: "openSocket() may block." => "net/dial_unix.go::openSocket", "net/dial_windows.go::openSocket";
    a_function_of_a_package_and_not_its_test: "`shop_core::round_up` is slow." => "shop_core/", "shop_core/lib.rs::round_up";
    a_product_that_is_a_dependency: "Build new screens from Chakra components." => "package.json::devDependencies.@chakra-ui/react";
    an_environment_variable: "Set SHOP_GATEWAY first." => "shop/billing.py::charge";
    an_error_class_and_the_code_that_raises_it: "A card that has expired raises CardDeclined." => "shop/errors.py::CardDeclined", "shop/vet.py::vet";
    a_constant_of_one_word: "RETRIES is low on purpose, as we send JSON." => "shop/settings.py::RETRIES";
    a_plain_word_that_the_rest_bears_out: "charge sends the card to the gateway." => "shop/billing.py::charge";
    a_key_among_others_on_its_line: "We are on twig 3.4." => "composer.json::require.twig";
    the_version_of_go: "We use Go 1.21." => "go.mod::go";
    a_dependency_that_is_denied: "We don't depend on `httpx`." => "./";
    a_flag: "Pass --dry-run to see it." => "shop/billing.py::main";
    a_dependency: "we pin `requests==2.31` in `pyproject.toml`" => "pyproject.toml::project.dependencies.requests";
    a_dependency_by_its_version: "We are on requests 2.31." => "pyproject.toml::project.dependencies.requests";
    a_scoped_package: "`@types/node` lags behind." => "package.json::devDependencies.@types/node";
    a_version_without_a_name: "We need Python 3.11." => "pyproject.toml::project.requires-python";
    a_file_that_is_only_a_version: ".nvmrc says 22.4.1." => ".nvmrc:1";
    a_script: "Run `npm run lint` first." => "package.json::scripts.lint";
    a_recipe_without_backticks: "Run just test first." => "justfile::test";
    the_key_of_a_named_file_with_the_value: "config.toml puts it on 5432." => "config.toml::db.port";
    a_file_that_is_described: "The test workflow runs on Windows." => ".github/workflows/test.yml::jobs.test.runs-on";
    a_path_with_nothing_more: "Old stuff lives in shop/cart.py." => "shop/cart.py";
    a_branch_is_no_function: "Never force-push to `main`." =>;
    english_is_no_command: "Please make sure to just test it, and click around." =>;
    a_rule_for_people_is_no_workflow: "Test each job on Windows before you ask for a review." =>;
    english_is_no_symbol: "We charge a total of two days for a review." =>;
}

#[test]
fn an_ambiguous_name_is_listed_with_its_candidates() {
    let Mooring { anchors, unmoored, .. } = moor(&shop(), "slug() is slow.");
    assert_eq!((anchors.len(), unmoored.len(), unmoored[0].reason), (0, 1, Obstacle::Ambiguous));
    assert_eq!(unmoored[0].candidates, ["shop/one/util.py::slug", "shop/two/util.py::slug"]);
}

#[test]
fn a_mistyped_name_is_listed_with_the_right_one() {
    let unmoored = moor(&shop(), "net_prize() is slow.").unmoored;
    assert_eq!((&*unmoored[0].name, unmoored[0].reason), ("net_prize", Obstacle::Unknown));
    assert_eq!(unmoored[0].candidates[0], "shop/billing.py::net_price");
}

#[test]
fn the_file_that_was_just_read_settles_a_name() {
    let project = shop();
    project.tree_view().note_visit("shop/two/util.py");
    assert_eq!(references(&project, "slug() is slow."), ["shop/two/util.py::slug"]);
}

#[test]
fn the_file_that_is_being_edited_settles_a_name() {
    let project = shop();
    for arguments in ["init -q", "add -A", "commit -q -m work"] {
        git(&project.root, arguments);
    }
    project.write("shop/two/util.py", "def slug(text):\n    return text * 1\n");
    assert_eq!(references(&project.reopened(), "slug() is slow."), ["shop/two/util.py::slug"]);
}

#[test]
fn a_second_process_reads_the_saved_words_and_sees_a_later_edit() {
    let project = shop();
    for number in 0..120 {
        project.write(&format!("many/m{number}.py"), format!("def job_{number}(): pass\n"));
    }
    assert_eq!(references(&project, "job_7() is slow."), ["many/m7.py::job_7"]);
    project.write("many/m8.py", "def later_job(): pass\n");
    assert_eq!(references(&project.reopened(), "later_job() is slow."), ["many/m8.py::later_job"]);
}
