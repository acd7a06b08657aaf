//! Edits that move only layout or punctuation: some change what the code means, and some do not.

use crate::record;

macro_rules! differ {
    ($($name:ident: $path:literal, $one:literal, $other:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_ne!(record($path, $one).fingerprint(), record($path, $other).fingerprint());
        }
    )*};
}

differ! {
    c_macro_with_a_parameter_or_a_value: "a.c", "#define A(x) \n", "#define A (x)\n";
    c_increment_or_two_signs: "a.c", "int f() { return a++ + b; }", "int f() { return a + ++b; }";
    c_directive_continued_or_not: "a.c", "#define A \\\nint b;\n", "#define A\nint b;\n";
    c_branch_that_is_not_parsed: "a.c", "#if 0\nint a = 1;\n#endif\n", "#if 0\nint a = 2;\n#endif\n";
    csharp_grouping: "a.cs", "class A { int b = (c + d) * e; }", "class A { int b = c + d * e; }";
    csharp_space_in_a_string: "a.cs", "class A { string b = $\"{c} {d}\"; }", "class A { string b = $\"{c}{d}\"; }";
    kotlin_return_before_a_line_break: "a.kt", "fun f() {\n  return\n  g()\n}\n", "fun f() {\n  return g()\n}\n";
    swift_call_or_two_statements: "a.swift", "func f() {\n  g\n  (1)\n}\n", "func f() {\n  g(1)\n}\n";
    ruby_argument_or_statement: "a.rb", "def f\n  puts\n  x\nend\n", "def f\n  puts x\nend\n";
    ruby_quotes_around_an_interpolation: "a.rb", "a = '#{b}'\n", "a = \"#{b}\"\n";
    ruby_super_with_or_without_arguments: "a.rb", "def f\n  super\nend\n", "def f\n  super()\nend\n";
    lua_first_result_or_all: "a.lua", "return (f())", "return f()";
    lua_grouping: "a.lua", "return (a + b) * c", "return a + b * c";
    php_quotes_around_a_variable: "a.php", "<?php $a = '$b';", "<?php $a = \"$b\";";
    scala_statement_in_or_after_a_block: "a.scala", "def f =\n  if a then\n    b\n    c\n", "def f =\n  if a then\n    b\n  c\n";
    shell_argument_or_command: "a.sh", "f() {\n  a b\n}\n", "f() {\n  a\n  b\n}\n";
    shell_one_word_or_two: "a.sh", "a b\"c\"\n", "a b \"c\"\n";
    shell_value_or_command: "a.sh", "a=1 b\n", "a= 1 b\n";
    shell_descriptor_or_argument: "a.sh", "a 2>b\n", "a 2 >b\n";
    shell_space_in_a_here_document: "a.sh", "cat <<E\na b\nE\n", "cat <<E\na  b\nE\n";
    shell_hash_in_a_here_document: "a.sh", "cat <<E\n# a\nE\n", "cat <<E\n# b\nE\n";
    shell_hash_in_a_word: "a.sh", "echo ${a#b} c#d\n", "echo ${a#b} c#e\n";
    php_class_of_this_namespace_or_of_none: "a.php", "<?php new Error();", "<?php new \\Error();";
    shell_version_is_no_number: "a.sh", "V=1.10\n", "V=1.1\n";
    sql_case_of_a_string: "a.sql", "create view v as select 'a';", "create view v as select 'A';";
    sql_indentation_of_python: "a.sql", "create function f() as $$\nif a:\n  b\n  c\n$$ language plpython3u;", "create function f() as $$\nif a:\n  b\nc\n$$ language plpython3u;";
    hcl_space_in_a_string: "a.tf", "a = \" b\"\n", "a = \"b\"\n";
}

#[test]
fn a_dollar_in_dart_and_a_quoted_key_in_lua_are_names() {
    assert!(record("a.dart", "class $Cart {}").symbol_by_key("class:$Cart").is_some());
    assert!(record("a.lua", "ops = { ['+'] = 1 }").symbol_by_key("declaration:ops.+").is_some());
}

#[test]
fn matching_an_elixir_attribute_does_not_assign_it() {
    let context = |rest| {
        let text = format!(
            "defmodule A do\n  @tag_of 1\n  def f(x) do\n    [@tag_of | {rest}] = x\n  end\nend\n"
        );
        record("a.ex", &text).symbol_by_key("declaration:A.tag_of").map(|it| it.context.fingerprint)
    };
    assert!(context("a").is_some());
    assert_eq!(context("a"), context("b"));
}

#[test]
fn a_function_that_a_macro_makes_in_c_is_named_for_its_arguments() {
    let record = record("a.c", "TEST(Cart, Empty)\n{\n}\nPHP_FUNCTION(total) {}\n");
    assert_eq!(crate::outline(&record), ["function:Cart.Empty 1-3", "function:total 4-4"]);
}

macro_rules! agree {
    ($($name:ident: $path:literal, $one:literal, $other:literal;)*) => {$(
        #[test]
        fn $name() {
            let hashes = |text| {
                let symbols = record($path, text).symbols.into_iter();
                symbols.map(|it| (it.fingerprints.whole, it.context.fingerprint)).collect::<Vec<_>>()
            };
            assert_eq!(hashes($one), hashes($other));
        }
    )*};
}

agree! {
    shell_patterns_with_or_without_a_parenthesis: "a.sh",
        "f() {\n case $1 in (*\\]|a) ;; (*) false; esac\n}\n",
        "f() {\n\tcase $1 in *\\] | a) ;; *) false ;; esac\n}\n";
    shell_assignments_before_a_condition: "a.sh",
        "f() {\n a=1 b=$c; if [ $d ]; then e; fi\n}\n", "f() {\n a=1 b=$c\n if [ $d ]; then\n e\n fi\n}\n";
    shell_operators_and_redirections: "a.sh",
        "f() { a 2>&1 >b &&\n c $((1+2)); }\n", "function f\n{\n a 2>&1 > b \\\n && c $((1 + 2))\n}\n";
    shell_here_document_that_loses_its_tabs: "a.sh",
        "f() {\ncat <<-E\n\tit's `a  b`\n\tE\n}\n", "f() {\n\tcat <<-E\n\t\tit's $(a b)\n\tE\n}\n";
    php_backslash_before_a_function: "a.php",
        "<?php function f() { return strlen(PHP_EOL); }", "<?php function f() { return \\strlen(\\PHP_EOL); }";
}
