//! What gives anchored code its meaning beyond its own tokens, and what does not.

use moorline_anchors::State::{Changed, Fresh, Missing, Unchecked};
use moorline_test_support::git;

use crate::edits::{edits, moored};
use crate::project::{CART, Project};

const SETTINGS: &str = "\
BASE = 10
if DEBUG:
    TIMEOUT = 5
else:
    TIMEOUT = 30
LIMIT = 1000
RETRIES = BASE * 2
MIDDLEWARE = ['auth']
MIDDLEWARE += ['gzip']
MIDDLEWARE.insert(0, 'cors')
DATABASES = {'default': {}}
DATABASES['default']['port'] = 5432
print(LIMIT, 'rows')

def configure():
    global LIMIT
    LIMIT = 50

def local():
    RETRIES = 7
    return RETRIES

class Client:
    def __init__(self):
        self.delay = 1

    def slow_down(self):
        self.delay = 60
";

const SCRIPT: &str = "\
export let limit = 5;
const options = { retry: true };
Object.assign(options, { retry: false });
export function raise() { limit = 50; }
export function other() { let limit = 1; limit = 2; }
";

const GO: &str = "\
//go:build linux

package shop

// The pages.
//go:embed pages/*.html
var pages string

var port = 80

func init() { port = 8080 }

const (
\tLow = iota
\tHigh
)

func Open() int { return 1 }
";

const C: &str = "\
#ifndef A_H
#define A_H
enum level { LOW, HIGH };
int port = 80;
#ifdef LINUX
#define LIMIT 5
int open_port(void) { port = 8080; return 1; }
#else
#define LIMIT 9
#endif
void other(void) { int port; port = 1; }
#endif
";

const C_BRANCHES: &str = "\
void run(int a) {
  if (a > 1) {
    start();
  } else
    if (a < 0)
      stop();
  log(a);
  switch (a) {
  case 1:
    wait();
  }
}
";

const VUE: &str = "<template>\n  <p>{{ size }}</p>\n</template>\n<script setup>\nlet size = 1\nsize = 5\n</script>\n<style>p { color: red }</style>\n";

const JAVA: &str = "\
class Pool {
  static int size = 4;
  static { size = 8; }
  int twice(int size) { size = size * 2; return size; }
}
";

const TWINS: &str = "\
def read(db):
    db.open()
    timeout = 30
    db.read()

def write(db):
    if db.is_remote:
        db.check()
        db.sync()
    db.write()
    timeout = 60
";

const YAML: &str = "\
base: &base
  pool: 5
web:
  image: web
  memory: 512Mi
  replicas: 2
worker:
  <<: *base
  replicas: 3
";

const HELM: &str = "\
kind: Deployment
metadata:
  name: {{ include \"name\" . }}
spec:
  replicas: 2
  {{- if .Values.secure }}
  security:
    privileged: false
  {{- end }}
  containers:
    - name: web
      {{- with .Values.port }}
      port: 80
      {{- end }}
";

const JSON: &str = "{\n  \"db\": {\n    \"port\": 1,\n    \"host\": \"a\"\n  },\n  \"exports\": {\"import\": 1, \"default\": 2}\n}\n";
const PROPERTIES: &str = "host=a\nport=80\nurl=http://${host}/\nname=b\n";
const BROKEN: &str = "def broken(:\n    x = = 1\n    return 2\n\ndef good():\n    return 3\n";

edits! {
    assignment_in_the_else: SETTINGS, "s.py::TIMEOUT", "= 30" => "= 300", Changed;
    condition_of_an_assignment: SETTINGS, "s.py::TIMEOUT", "if DEBUG" => "if not DEBUG", Changed;
    assignment_added_below: SETTINGS, "s.py::BASE", "class Client" => "BASE, other = 1, 2\nclass Client", Changed;
    name_imported_over_it: SETTINGS, "s.py::BASE", "class Client" => "from local import BASE\nclass Client", Changed;
    everything_imported_over_it: SETTINGS, "s.py::BASE", "class Client" => "from local import *\nclass Client", Changed;
    augmented_assignment: SETTINGS, "s.py::MIDDLEWARE", "gzip" => "brotli", Changed;
    method_that_mutates: SETTINGS, "s.py::MIDDLEWARE", "cors" => "csrf", Changed;
    item_assigned: SETTINGS, "s.py::DATABASES", "5432" => "6432", Changed;
    global_assigned_in_a_function: SETTINGS, "s.py::LIMIT", "= 50" => "= 60", Changed;
    variable_that_it_is_made_from: SETTINGS, "s.py::RETRIES", "BASE = 10" => "BASE = 11", Changed;
    field_assigned_in_another_method: SETTINGS, "s.py::Client.delay", "= 60" => "= 90", Changed;
    function_defined_again: SETTINGS, "s.py::local", "class Client" => "local = cache(local)\nclass Client", Changed;
    local_of_the_same_name: SETTINGS, "s.py::RETRIES", "= 7" => "= 8", Fresh;
    statement_that_only_reads_it: SETTINGS, "s.py::LIMIT", "rows" => "lines", Fresh;
    assignment_to_another_name: SETTINGS, "s.py::MIDDLEWARE", "= 30" => "= 300", Fresh;
    separators_in_a_number: SETTINGS, "s.py::LIMIT", "1000" => "1_000", Fresh;
    separators_in_a_number_on_a_line: SETTINGS, "s.py:6", "1000" => "1_000", Fresh;
    separators_in_toml: "size = 1000\n", "a.toml::size", "1000" => "1_000", Fresh;
    script_assigned_in_a_function: SCRIPT, "a.ts::limit", "50" => "60", Changed;
    script_local_of_the_same_name: SCRIPT, "a.ts::limit", "= 2" => "= 3", Fresh;
    script_object_passed_to_be_changed: SCRIPT, "a.ts::options", "false" => "null", Changed;
    java_static_block: JAVA, "Pool.java::Pool.size", "= 8" => "= 9", Changed;
    java_parameter_of_the_same_name: JAVA, "Pool.java::Pool.size", "* 2" => "* 3", Fresh;
    c_condition_around_a_function: C, "a.c::open_port", "#ifdef" => "#ifndef", Changed;
    c_include_guard_renamed: C, "a.c::open_port", "A_H\n#define A_H" => "B_H\n#define B_H", Fresh;
    c_macro_defined_again: C, "a.c::LIMIT", "LIMIT 9" => "LIMIT 8", Changed;
    c_enumerator_shifted: C, "a.c::HIGH", "LOW, " => "LOW, MIDDLE, ", Changed;
    c_variable_assigned: C, "a.c::port", "port = 8080" => "port = 81", Changed;
    c_local_of_the_same_name: C, "a.c::port", "port = 1" => "port = 2", Fresh;
    c_macro_that_it_is_made_from: "#define A 1\n#define B (A * 2)\n", "a.h::B", "A 1" => "A 2", Changed;
    c_condition_around_a_line: C_BRANCHES, "a.c:6", "a > 1" => "a > 2", Changed;
    c_case_over_a_line: C_BRANCHES, "a.c:10", "case 1" => "case 2", Changed;
    c_condition_of_a_statement_above_a_line: C_BRANCHES, "a.c:7", "a > 1" => "a > 2", Fresh;
    cpp_member_set_in_a_method: "class A {\n  int size_ = 1;\n  void grow() { size_ += 2; }\n};\n", "a.cc::A.size_", "2" => "3", Changed;
    csharp_condition_around_a_method: "class A {\n#if DEBUG\n  void Log() {}\n#endif\n}\n", "A.cs::A.Log", "DEBUG" => "TRACE", Changed;
    rust_condition_on_its_module: "#[cfg(unix)]\nmod sys {\n    fn open() {}\n}\n", "a.rs::open", "unix" => "windows", Changed;
    sql_table_altered_below: "CREATE TABLE app.t (a INT);\nALTER TABLE app.t ADD b INT;\n", "a.sql::t", "b INT" => "b TEXT", Changed;
    sql_other_table_altered: "CREATE TABLE t (a INT);\nALTER TABLE u ADD b INT;\n", "a.sql::t", "b INT" => "b TEXT", Fresh;
    string_quoted_on_a_line: "pods:\n  - name: a\n    memory: 512Mi\n    cpu: 1\n", "a.yaml:3", "512Mi" => "'512Mi'", Fresh;
    string_quoted_inside_a_block_scalar: "run: |\n  echo a\n  memory: 512Mi\n  echo b\n", "a.yaml:3", "512Mi" => "'512Mi'", Changed;
    shell_variable_set_again: "PORT=80\nif [ -n \"$CI\" ]; then\n  export PORT=81\nfi\n", "a.sh::PORT", "81" => "82", Changed;
    ruby_constant_appended_to: "HOSTS = ['a']\nHOSTS << 'b'\n", "a.rb::HOSTS", "'b'" => "'c'", Changed;
    ruby_magic_comment: "# frozen_string_literal: true\ndef a\n  'b'\nend\n", "a.rb::a", "true" => "false", Changed;
    csharp_field_set_in_a_constructor: "class A {\n  int size = 1;\n  A() { this.size = 2; }\n}\n", "A.cs::A.size", "2" => "3", Changed;
    kotlin_property_set_in_a_function: "var size = 1\nfun grow() {\n  size = 2\n}\n", "a.kt::size", "2" => "3", Changed;
    kotlin_condition_around_a_line: "fun a(b: Int) {\n  if (b > 1) {\n    go()\n  }\n}\n", "a.kt:3", "> 1" => "> 2", Changed;
    php_property_set_in_a_method: "<?php\nclass A {\n  public $size = 1;\n  function b() { $this->size = 2; }\n}\n", "a.php::A.size", "2" => "3", Changed;
    lua_table_field_set: "local opts = {}\nopts.size = 2\n", "a.lua::opts", "2" => "3", Changed;
    sql_hint: "CREATE VIEW v AS SELECT /*+ INDEX(t a) */ 1 FROM t;\n", "a.sql::v", "t a" => "t b", Changed;
    hcl_line_under_another_resource: "resource \"a\" \"b\" {\n  size = 1\n}\nresource \"a\" \"c\" {\n  size = 2\n}\n", "a.tf:2", "1\n}\nresource \"a\" \"c\" {\n  size = 2" => "3\n}\nresource \"a\" \"c\" {\n  size = 1", Changed;
    go_assigned_in_init: GO, "a.go::port", "8080" => "9090", Changed;
    go_constant_shifted: GO, "a.go::High", "\tHigh" => "\tMiddle\n\tHigh", Changed;
    go_constant_added_after_it: GO, "a.go::High", "\tHigh\n" => "\tHigh\n\tTop\n", Fresh;
    build_tag_of_a_file: GO, "a.go", "linux" => "windows", Changed;
    build_tag_over_a_function: GO, "a.go::Open", "linux" => "windows", Changed;
    embedded_files: GO, "a.go::pages", ".html" => ".md", Changed;
    directive_of_another_symbol: GO, "a.go::Open", ".html" => ".md", Fresh;
    comment_beside_a_directive: GO, "a.go", "The pages" => "All pages", Fresh;
    shebang: "#!/usr/bin/python2\nx = 1\n", "a.py", "python2" => "python3", Changed;
    line_edited_while_a_twin_appears_in_another_function: TWINS, "a.py:3", "= 30\n    db.read()\n\ndef write(db):\n" => "= 5\n    db.read()\n\ndef write(db):\n    timeout = 30\n", Changed;
    line_in_a_renamed_function: TWINS, "a.py:3", "def read" => "def load", Fresh;
    condition_around_a_line: TWINS, "a.py:9", "if db" => "if not db", Changed;
    line_leaves_its_block: TWINS, "a.py:9", "        db.sync" => "    db.sync", Changed;
    line_beside_it_in_the_block: TWINS, "a.py:9", "check" => "test", Fresh;
    line_continued_below: "x = (\n    base\n)\n", "a.py:2", "base\n" => "base\n    * 2\n", Changed;
    line_edited_while_a_twin_appears_under_another_key: YAML, "a.yaml:6", "replicas: 2\nworker:\n  <<: *base\n  replicas: 3" => "replicas: 9\nworker:\n  <<: *base\n  replicas: 2", Changed;
    line_of_text_edited_while_a_twin_appears: "a\nb\nlimit 5\nc\nd\ne\n", "a.txt:3", "5\nc\nd\ne\n" => "6\nc\nd\ne\nlimit 5\n", Changed;
    line_edited_where_a_copy_has_the_same_neighbours: "a\nb\nlimit 5\nc\nd\na\nb\nlimit 5\nc\nd\n", "a.txt:3", "5" => "6", Changed;
    copy_with_the_same_neighbours_edited: "a\nb\nlimit 5\nc\nd\na\nb\nlimit 5\nc\nd\n", "a.txt:8", "5" => "6", Fresh;
    default_that_a_section_inherits: "[DEFAULT]\nuser = a\n[db]\nport = 1\n", "a.ini::db", "= a" => "= b", Changed;
    list_that_closes_under_its_key_laid_out_anew: "on:\n  tags: [\n    a,\n    b\n  ]\nx: 1\n", "a.yaml", "[\n    a,\n    b\n  ]" => "[a, b]", Fresh;
    variable_replaced_by_a_function: "T = 1\nx = 2\n", "a.py::T", "x = 2" => "def T(): pass", Changed;
    attribute_set_by_its_name: "class A:\n    t = 1\nsetattr(A, 't', 2)\n", "a.py::A.t", "2" => "3", Changed;
    go_variable_passed_by_address: "package a\nvar n int\nfunc init() { flag.IntVar(&n, \"n\", 5, \"\") }\n", "a.go::n", "5" => "6", Changed;
    shell_local_of_the_same_name: "T=1\nf() {\n  local T=2\n}\n", "a.sh::T", "=2" => "=3", Fresh;
    component_variable_assigned_again: VUE, "a.vue::size", "= 5" => "= 6", Changed;
    component_template: VUE, "a.vue", "<p>" => "<p hidden>", Changed;
    component_style: VUE, "a.vue", "red" => "blue", Changed;
    component_line_of_the_template: VUE, "a.vue:2", "<p>" => "<p hidden>", Changed;
    key_set_again: PROPERTIES, "a.properties::port", "name=b\n" => "name=b\nport=81\n", Changed;
    key_that_it_refers_to: PROPERTIES, "a.properties::url", "host=a" => "host=c", Changed;
    key_set_again_in_a_later_document: YAML, "a.yaml::web.replicas", "replicas: 3\n" => "replicas: 3\n---\nweb:\n  replicas: 1\n", Changed;
    key_set_again_in_toml: "a = 1\nb = 2\n", "a.toml::a", "b = 2\n" => "b = 2\na = 3\n", Changed;
    table_set_again: JSON, "a.json::db.port", "  \"exports" => "  \"db\": {},\n  \"exports", Changed;
    value_behind_an_alias: YAML, "a.yaml::worker", "pool: 5" => "pool: 6", Changed;
    string_quoted: YAML, "a.yaml::web.memory", "512Mi" => "\"512Mi\"", Fresh;
    number_quoted: YAML, "a.yaml::web.replicas", ": 2" => ": \"2\"", Changed;
    keys_sorted: JSON, "a.json", "\"port\": 1,\n    \"host\": \"a\"" => "\"host\": \"a\",\n    \"port\": 1", Fresh;
    subpaths_sorted: "{\"exports\": {\"./b\": 1, \"./a\": 2}}", "a.json", "\"./b\": 1, \"./a\": 2" => "\"./a\": 2, \"./b\": 1", Fresh;
    keys_that_are_tried_in_order_sorted: JSON, "a.json::exports", "\"import\": 1, \"default\": 2" => "\"default\": 2, \"import\": 1", Changed;
    template_value_below_a_condition: HELM, "a.yaml::spec", "false" => "true", Changed;
    template_key_below_a_condition: HELM, "a.yaml::spec.security.privileged", "false" => "true", Changed;
    template_condition_over_a_key: HELM, "a.yaml::spec.security.privileged", "if .V" => "if not .V", Changed;
    template_condition_over_a_line: HELM, "a.yaml:13", ".Values.port" => ".Values.http", Changed;
    template_list: HELM, "a.yaml::spec.containers", "80" => "81", Changed;
    template_edited_elsewhere: HELM, "a.yaml::spec.replicas", "false" => "true", Fresh;
    yaml_broken_above: YAML, "a.yaml::web.memory", "base: &base" => "bad: [\nbase: &base", Fresh;
    json_broken_above: JSON, "a.json::db.port", "  \"db\"" => "  oops,\n  \"db\"", Fresh;
    code_broken_elsewhere: CART, "a.py::Cart.clear", "total(self, items):" => "total(self, items:", Fresh;
    line_of_code_broken_elsewhere: CART, "a.py:7", "round(amount, 2)" => "round(amount, 2", Fresh;
    edit_beside_an_error: CART, "a.py::Cart.total", ", 2) * self.tax\n\n    def clear(self):" => ", 3) * self.tax\n\n    def clear(self:", Changed;
    edit_in_a_symbol_that_never_parsed: BROKEN, "a.py::broken", "return 2" => "return 4", Changed;
    edit_beside_a_symbol_that_never_parsed: BROKEN, "a.py::broken", "return 3" => "return 4", Fresh;
    symbol_deleted_from_a_broken_file: CART, "a.py::Cart.clear", "def clear(self):\n        self.items = []" => "x = = 1", Missing;
    conflict_markers_elsewhere: CART, "a.py::Cart.total", "        self.items = []\n" => "<<<<<<< ours\n        self.items = []\n=======\n        self.items = ()\n>>>>>>> theirs\n", Unchecked;
    conflict_markers_that_were_always_quoted: "a\n<<<<<<< x\n>>>>>>> y\nb\nc\nd\n", "a.txt:1", "d" => "e", Fresh;
}

#[test]
fn a_diff_numbers_the_lines_of_a_context_as_the_file_does() {
    let (project, anchor) = moored(SETTINGS, "s.py::LIMIT");
    assert_eq!(anchor.written.source.as_deref(), Some("LIMIT = 1000\n    LIMIT = 50"));
    project.write("s.py", format!("\n{}", SETTINGS.replace("= 50", "= 60")));
    let diff = project.judge(&anchor).diff.unwrap();
    assert_eq!(diff, "@@ -6,2 +7,2 @@\n LIMIT = 1000\n-    LIMIT = 50\n+    LIMIT = 60\n");
}

#[test]
fn an_invalid_byte_counts_in_a_string_and_not_in_a_comment() {
    let project = Project::new(&[]);
    let file = |comment: &[u8], string: &[u8]| {
        [
            b"# ",
            comment,
            "\ndef a():\n    return 'é'\ndef b():\n    return '".as_bytes(),
            string,
            b"'\n",
        ]
        .concat()
    };
    project.write("a.py", file(b"cafe", b"\xe9"));
    let (a, b) = (project.moor("a.py::a"), project.moor("a.py::b"));
    project.write("a.py", file(b"caf\xe9", b"\xe9"));
    project.assert(&a, Fresh, None);
    project.assert(&b, Fresh, None);
    project.write("a.py", file(b"cafe", b"\xe8"));
    project.assert(&b, Changed, None);
}

#[test]
fn what_is_not_checked_out_is_not_missing() {
    let project = Project::committed(&[
        ("api/cart.py", CART),
        ("web/a.js", "let a = 1"),
        ("web/b.js", "let b = 2"),
    ]);
    let anchors = ["api/cart.py::Cart.total", "api/cart.py:3", "api/cart.py", "api/"]
        .map(|it| project.moor(it));
    let deleted = project.moor("web/b.js");
    git(&project.root, "sparse-checkout set web");
    project.remove("web/b.js");
    for anchor in &anchors {
        project.assert(anchor, Unchecked, None);
    }
    project.assert(&deleted, Missing, None);
}

const MODULE: &str = "\
local M = {}
local check = require('test').check
M.retries = 3
M.warn = wrap(function() say('careful') end)
M.root = '/tmp'
M.file = M.root .. '/a'
function M.load() M.version = 1 end
check(1)
return M
";
const FRIEND: &str =
    "void read(int *p);\nclass Adapter {\n  friend void read(int *p) { go(1); }\n};\n";

edits! {
    a_lua_member_is_not_made_of_its_siblings: MODULE, "a.lua::M.file", "= 3" => "= 4", Fresh;
    a_lua_member_is_made_of_those_that_it_reads: MODULE, "a.lua::M.file", "/tmp" => "/var", Changed;
    a_lua_module_covers_its_values: MODULE, "a.lua::M", "= 3" => "= 4", Changed;
    a_lua_module_does_not_cover_its_functions: MODULE, "a.lua::M", "careful" => "mind", Fresh;
    a_lua_module_does_not_cover_what_its_functions_set: MODULE, "a.lua::M", "= 1" => "= 2", Fresh;
    calling_a_variable_does_not_change_it: MODULE, "a.lua::check", "check(1)" => "check(2)", Fresh;
    a_prototype_covers_a_friend_s_body: FRIEND, "a.h::read", "go(1)" => "go(2)", Changed;
    a_definition_covers_its_default_arguments:
        "int f(int a = 1);\nint f(int a) { return a; }\n", "a.hpp::f", "= 1" => "= 2", Changed;
    a_constructor_s_initialiser_sets_a_cpp_field:
        "struct A {\n  int t;\n  A() : t(30) {}\n};\n", "a.cpp::A.t", "30" => "300", Changed;
    a_constructor_s_initialiser_sets_a_dart_field:
        "class A {\n  int t;\n  A() : t = 30;\n}\n", "a.dart::A.t", "30" => "300", Changed;
    a_cpp_member_becomes_private:
        "class A {\npublic:\n  int f() { return 1; }\n};\n", "a.cpp::A.f", "public" => "private", Changed;
    a_ruby_method_becomes_private:
        "class A\n  def f; 1; end\nend\n", "a.rb::A.f", "  def" => "  private\n  def", Changed;
    a_macro_is_undefined: "#define T 5\nint x;\n", "a.c::T", "int" => "#undef T\nint", Changed;
    a_branch_of_a_shell_case_does_not_cover_the_others:
        "case $1 in\n  a) echo one ;;\n  b) T=5 ;;\nesac\n", "a.sh::T", "one" => "two", Fresh;
    a_branch_of_a_shell_case_covers_its_pattern:
        "case $1 in\n  a) echo one ;;\n  b) T=5 ;;\nesac\n", "a.sh::T", "b)" => "c)", Changed;
    a_shell_variable_is_unset: "T=5\necho\n", "a.sh::T", "echo" => "unset T", Changed;
    a_struct_is_packed_otherwise: "#pragma pack(1)\nstruct s { int b; };\n", "a.c::s", "(1)" => "(4)", Changed;
    a_rust_file_is_for_another_platform: "#![cfg(unix)]\nconst T: u8 = 1;\n", "a.rs::T", "unix" => "windows", Changed;
    a_rust_variant_counts_on: "enum E {\n  A = 1,\n  B,\n}\n", "a.rs::E.B", "1" => "2", Changed;
    a_rust_variant_without_numbers_may_move: "enum E {\n  A,\n  B,\n}\n", "a.rs::E.B", "A," => "A, C,", Fresh;
    a_module_moves_to_the_server:
        "'use client';\nexport function f() {}\n", "a.js::f", "client" => "server", Changed;
    php_stops_being_strict:
        "<?php\ndeclare(strict_types=1);\nfunction f(int $x) {}\n", "a.php::f", "=1" => "=0", Changed;
    a_terraform_local_is_made_of_a_variable:
        "variable \"r\" {\n  default = 1\n}\nlocals {\n  n = var.r\n}\n", "a.tf::local.n", "1" => "2", Changed;
    a_line_is_edited_while_its_twin_appears_under_the_next_key:
        "a:\n  debug: true\nb:\n  x: 1\n", "a.yml:2", "true\nb:\n  x: 1" => "false\nb:\n  debug: true", Changed;
    a_line_is_edited_while_its_twin_appears_in_the_next_function:
        "def f():\n    return compute(1)\ndef g():\n    pass\n", "a.py:2",
        "1)\ndef g():\n    pass" => "2)\ndef g():\n    return compute(1)", Changed;
}
