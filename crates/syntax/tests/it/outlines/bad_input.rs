//! Input that ends the process if it reaches a grammar's scanner, and code that no grammar knows.

use moorline_syntax::extract;

macro_rules! keeps_the_first_function {
    ($($name:ident: $path:literal, $text:expr;)*) => {$(
        #[test]
        fn $name() {
            let record = extract($path, $text).unwrap();
            assert!(record.symbols.iter().any(|it| it.name == "first"));
        }
    )*};
}

keeps_the_first_function! {
    kotlin_strings_inside_each_other: "a.kt", &format!("fun first() {{}}\nval a = {}", "\"}${".repeat(600));
    ruby_heredoc_with_a_long_name: "a.rb", &format!("def first; end\nx = <<{}\n", "A".repeat(300));
    ruby_append_of_a_long_string: "a.rb", &format!("def first; end\nf <<\"{}\"\n", "a ".repeat(300));
    ruby_heredocs_opened_together: "a.rb", &format!("def first; end\nf {}\n", "<<AAAAAAA, ".repeat(120));
    ruby_heredocs_opened_together_and_ended: "a.rb", &format!("def first; end\nf {}\nAAAAAAA\n", "<<AAAAAAA, ".repeat(120));
    shell_brace_before_a_rare_character: "a.sh", "first() { :; }\necho {\u{10ffff}\necho {1..\u{fffff}";
    c_macros_that_are_never_closed: "a.c", &format!("int first(void) {{}}\n{}", "A(".repeat(500));
    c_loop_macro_in_a_body: "a.c", "int zero(void) { each(x, list) do_it(x) END }\nint first(void) {}";
    sql_string_that_is_never_closed: "a.sql", "create view first as select 1;\nselect $a$ '";
}

#[test]
fn many_ruby_heredocs_in_turn_are_all_read() {
    let text =
        format!("{}def last; end\n", "a = 1<<b\nx = <<~TEXT\n  def no; end\nTEXT\n".repeat(200));
    let record = crate::record("a.rb", &text);
    assert!(record.symbol_by_key("function:last").is_some());
    assert!(record.symbol_by_key("function:no").is_none());
}
