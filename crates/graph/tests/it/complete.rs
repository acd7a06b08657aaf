//! An answer is complete only if every occurrence of the name is accounted for.

use moorline_test_support::Sandbox;

use crate::support::{claim, open, read, refresh};

/// Files from one text, each starting at a line `=== path`.
fn project(text: &str) -> Sandbox {
    let text = format!("\n{text}");
    let files =
        text.split("\n=== ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
    Sandbox::with(&files.collect::<Vec<_>>())
}

/// All that is said of who calls `name`: `path:line`, then `path:line reason`, then `place reason`.
fn answer(files: &str, name: &str) -> Vec<String> {
    let project = project(files);
    let graph = open(&project);
    refresh(&graph);
    let claim = claim(&graph, name);
    read(&graph, |reader| {
        let callers = reader.callers(&claim, 20)?;
        let path = |id| reader.claim(id).map(|it| it.unwrap().path);
        let mut said = Vec::new();
        for edge in callers.direct.iter().chain(&callers.via_supertypes) {
            said.push(format!("{}:{}", path(edge.source)?, edge.lines[0]));
        }
        for lead in &callers.possible {
            said.push(format!("{}:{} {}", path(lead.from)?, lead.line, lead.reason.as_str()));
        }
        for gap in callers.gaps.iter().chain(&reader.broken_gaps(&[&claim])?) {
            let at = if gap.at.starts_with("claim_") { "itself" } else { &gap.at };
            said.push(format!("{at} {}", gap.reason.as_str()));
        }
        Ok(said)
    })
}

macro_rules! cases {
    ($($case:ident: $name:literal in $($files:expr),+ => [$($said:literal),*];)*) => {$(
        #[test]
        fn $case() {
            let expected: &[&str] = &[$($said),*];
            assert_eq!(answer(&[$($files),+].join("\n"), $name), expected);
        }
    )*};
}

const PY: &str = "=== text.py\ndef slug(s):\n    return s";
const TS: &str = "=== src/lib/text.ts\nexport function slug(s) { return s }";
const LINE: &str =
    "=== order.py\nclass Line:\n    @property\n    def net_price(self):\n        return 1";

cases! {
    comments_prose_locals_and_labels_are_no_uses: "text.py::slug" in PY, "=== a.py
'''Calls slug().'''
# slug(1)
def f(slug):
    print('the slug of a page', slug=slug)
=== README.md
`slug()`
=== en.json
{\"slug\": \"Enter a slug here\"}" => [];
    another_function_of_the_name_is_no_use: "text.py::slug" in PY, "=== a.py\ndef slug(): pass\nslug()" => [];
    a_plain_word_of_another_language_is_no_use: "slug" in PY, "=== a.js\npage.slug()" => [];
    a_declared_package_is_outside: "slug" in TS,
        "=== package.json\n{\"dependencies\": {\"urls\": \"1\"}}\n=== a.ts\nimport { slug } from 'urls'\nslug()" => [];
    an_undeclared_package_may_be_an_alias: "slug" in TS, "=== a.ts\nimport { slug as s } from 'urls'\ns()"
        => ["a.ts:1 unknown_import"];
    a_default_import_that_leads_nowhere_is_known_by_its_file: "slug" in TS,
        "=== a.ts\nimport other from '~/lib/text'\nother()" => ["a.ts:1 unknown_import"];
    a_script_may_use_a_global: "slug" in "=== a.js\nfunction slug() {}\n=== b.js\nslug()" => ["b.js:1 unknown_name"];
    a_property_of_an_unknown_receiver: "net_price" in LINE,
        "=== a.py\ndef total(order):\n    for line in order.lines:\n        line.net_price" => ["a.py:3 unknown_receiver"];
    kotlin_reads_a_java_getter_as_a_property: "getSlug" in
        "=== T.java\nclass T { int getSlug() { return 1; } }\n=== U.kt\nfun u(t: T) = t.slug" => ["U.kt:1 named"];
    a_template_reads_a_java_getter_as_a_property: "getSlug" in
        "=== T.java\nclass T { int getSlug() { return 1; } }\n=== u.html\n<p th:text=\"${t.slug}\">" => ["u.html unread_file"];
    php_ignores_letter_case: "slug" in "=== a.php\n<?php function slug() {}\n=== b.php\n<?php SLUG();" => ["b.php:1 by_name"];
    sql_ignores_letter_case: "slug" in
        "=== a.sql\nCREATE FUNCTION slug() RETURNS int AS $$ SELECT 1 $$;\n=== b.py\nq = 'SELECT SLUG()'" => ["b.py:1 in_string"];
    a_name_may_be_built_in_camel_case: "onSave" in
        "=== a.js\nclass A {\n onSave() {}\n go(it) { this['on' + it]() }\n}" => ["a.js:3 in_string"];
    a_macro_may_paste_a_name: "do_add" in "=== a.c\nint do_add() { return 1; }\n#define RUN(n) do_##n()\n\n" => ["a.c:2 named"];
    go_exports_to_c: "slug" in "=== a.go\npackage a\n//export slug\nfunc slug() {}" => ["itself implicit_calls"];
    pytest_finds_a_hook_by_its_name: "pytest_configure" in "=== plugin.py\ndef pytest_configure(config): pass" => ["itself implicit_calls"];
    alembic_finds_a_step_by_its_place: "upgrade" in "=== alembic/a1.py\ndef upgrade(): pass" => ["itself implicit_calls"];
    a_template_is_searched: "net_price" in LINE, "=== a.html\n<b>{{ line.net_price }}</b>" => ["a.html unread_file"];
    a_language_that_nobody_thought_of_is_searched: "slug" in PY, "=== a.xyz\nmap slug over pages" => ["a.xyz unread_file"];
    an_entry_point_in_a_manifest: "slug" in PY, "=== pyproject.toml\n[project.scripts]\nx = 'text:slug'"
        => ["pyproject.toml unread_file"];
    a_name_in_a_string: "slug" in PY, "=== a.py\nHOOK = 'text.slug'" => ["a.py:1 in_string"];
    a_name_that_is_put_together: "visit_call" in
        "=== a.py\nclass V:\n    def visit_call(self): pass\n    def go(self, k):\n        getattr(self, 'visit_' + k)" => ["a.py:4 in_string"];
    a_member_of_a_function: "slug" in TS, "=== src/a.ts\nimport { slug } from './lib/text'\nslug.cache.clear()" => ["src/a.ts:2 named"];
    an_import_alone: "slug" in PY, "=== a.py\nfrom text import slug" => ["a.py:1 imported"];
    an_import_beside_a_caller_is_no_news: "slug" in PY, "=== a.py\nfrom text import slug\n=== b.py\nfrom a import slug\nslug(1)" => ["b.py:2"];
    a_call_through_a_shape: "Circle.area" in
        "=== a.ts\ninterface Shape { area(): number }\nclass Circle { area() { return 1 } }\nfunction f(s: Shape) { s.area() }" => ["a.ts:3 namesake"];
    a_special_method: "__eq__" in "=== a.py\nclass A:\n    def __eq__(self, o): pass" => ["itself implicit_calls"];
    a_method_of_an_outside_base: "get_queryset" in
        "=== a.py\nfrom web import View\nclass A(View):\n    def get_queryset(self): pass" => ["itself implicit_calls"];
    a_hook_in_an_object: "transform" in "=== a.js\nexport const plugin = () => ({ transform() {} })" => ["itself implicit_calls"];
    a_page_of_a_web_framework: "Page" in "=== about.jsx\nexport default function Page() {}" => ["itself implicit_calls"];
    a_go_method_may_satisfy_any_interface: "String" in "=== a.go\npackage a\ntype T int\nfunc (T) String() string { return \"\" }" => ["itself implicit_calls"];
    a_caller_does_not_hide_gos_interfaces: "String" in
        "=== a.go\npackage a\ntype T int\nfunc (T) String() string { return \"\" }\nfunc b(t T) { t.String() }" => ["a.go:4", "itself implicit_calls"];
    a_caller_does_not_hide_rusts_traits: "T.from" in
        "=== src/lib.rs\nstruct T;\nimpl From<u8> for T { fn from(_: u8) -> T { T } }\nfn b() { T::from(1); }" => ["src/lib.rs:3", "itself implicit_calls"];
    titles_and_paths_are_no_uses: "slug" in TS, "=== a.test.ts\ndescribe('slug()', () => get('/slug'))" => [];
    a_package_named_like_the_file_is_no_lead: "slug" in TS, "=== a.ts\nimport { other } from '@ui/text'" => [];
    a_class_that_is_handed_on_may_be_constructed: "A.__init__" in "=== a.py\nclass A:\n    def __init__(self): pass\nregister(A)" => ["a.py:3 named"];
    a_module_that_python_imports_by_a_string: "slug" in PY, "=== a.py\nimport importlib\nimportlib.import_module('text').slug(1)" => ["a.py:2"];
    a_fixture_under_another_name: "make" in
        "=== conftest.py\n@pytest.fixture(name='cart')\ndef make(): pass\n=== test_a.py\ndef test_a(cart): pass" => ["test_a.py:1"];
    a_fixture_that_replaces_one_further_up: "a/conftest.py::db" in
        "=== conftest.py\n@fixture\ndef db(): pass\n@fixture\ndef app(db): pass\n=== a/conftest.py\n@fixture\ndef db(): pass" => ["conftest.py:4 namesake"];
    an_export_under_another_name: "_slug" in "=== a.ts\nfunction _slug() {}\nexport { _slug as slug }\n=== b.ts\nlib.slug()" => ["a.ts:2 imported"];
    a_method_of_an_argument: "setup" in "=== a.js\ndefine({ setup() {} })" => ["itself implicit_calls"];
    an_unused_constant_function_has_no_callers: "idle" in "=== a.js\nconst idle = () => 1" => [];
    a_registered_function: "nightly" in "=== a.py\nimport jobs\n@jobs.task\ndef nightly(): pass" => ["itself implicit_calls"];
    a_fixture_is_called_by_who_asks_for_it: "conftest.py::cart" in
        "=== conftest.py\nimport pytest\n@pytest.fixture\ndef cart(): pass\n=== test_a.py\ndef test_a(cart): pass" => ["test_a.py:1"];
    new_syntax_taints_nothing_else: "Slug" in
        "=== go.mod\nmodule m\n=== a.go\npackage m\nfunc Slug() {}\nfunc a() { Slug() }\nfunc b() *string {\n return new(\"x\")\n}" => ["a.go:3"];
    an_import_type_taints_nothing_else: "slug" in TS,
        "=== src/a.ts\nimport { slug } from './lib/text'\nlet all: import('node:fs').Dirent[] = []\nslug()" => ["src/a.ts:3"];
    a_name_on_a_broken_line: "slug" in PY, "=== a.py\nx = 1\ndef (: slug ]" => ["a.py syntax_errors"];
    a_lazy_import: "Late" in "=== late.jsx\nexport default function Late() {}\n=== a.jsx\nconst Slow = lazy(() => import('./late'))" => ["a.jsx:1"];
    a_glob_of_modules: "slug" in TS, "=== src/a.ts\nconst all = import.meta.glob('./lib/*.ts')" => ["src/a.ts:1 whole_module"];
    kotlin_may_call_java: "Text.slug" in "=== Text.java\nclass Text { static void slug() {} }\n=== A.kt\nfun a() {\n    Text.slug()\n}" => ["A.kt:2 by_name"];
    calls_by_name_come_likeliest_first: "Cart.total" in
        "=== shop/cart.rb\nclass Cart\n  def total; end\nend",
        "=== a/far.rb\nx.total\n=== b/owner.rb\nCart.new.total\n=== shop/near.rb\nx.total\n=== shop/cart_test.rb\nCart.new.total"
        => ["b/owner.rb:1 by_name", "shop/near.rb:1 by_name", "a/far.rb:1 by_name", "shop/cart_test.rb:1 by_name"];
    a_name_that_stands_nowhere_else_has_no_callers_in_any_language: "Total" in "=== A.cs\nclass A { int Total() => 1; /* Total() */ }" => [];
    an_override_may_be_called_through_its_supertype: "Run" in "=== A.cs\nclass A : Job { public override void Run() {} }" => ["itself implicit_calls"];
    a_script_with_a_shebang: "slug" in PY, "=== run\n#!/usr/bin/env python3\nfrom text import slug\nslug(1)" => ["run:3"];
    a_vue_template: "slug" in TS, "=== src/A.vue
<template>
  <a class=\"slug\" :href=\"slug(title)\">slug</a>
</template>
<script setup lang=\"ts\">
import { slug } from './lib/text'
</script>" => ["src/A.vue:2"];
    a_handler_among_vues_options: "save" in "=== A.vue
<script>
export default { methods: { save() {} } }
</script>
<template><button @click.once=\"save\" /></template>" => ["A.vue:4"];
    a_loop_variable_hides_a_function: "item" in "=== A.vue
<script setup>function item() {}</script>
<template><i v-for=\"item in all\" :key=\"item()\" /></template>" => ["A.vue:2 named"];
    a_template_in_pug: "save" in "=== A.vue\n<script setup>function save() {}</script>\n<template lang=\"pug\">\na(@click='save')\n</template>" => ["A.vue:3 named"];
    a_svelte_action: "slug" in TS, "=== svelte.config.js\n=== src/A.svelte
<script>import { slug } from '$lib/text'</script>
{#if on}<p>it's</p>
<a use:slug>x</a>{/if}" => ["src/A.svelte:3"];
    an_astro_expression: "slug" in TS, "=== src/a.astro
---
import { slug } from './lib/text'
---
{all.map((it) => <li>it's
  <a href={slug(it)}>x</a></li>)}" => ["src/a.astro:5"];
    a_notebook: "slug" in PY, r#"=== a.ipynb
{"cells": [
 {"cell_type": "markdown", "source": ["slug(0)"]},
 {"cell_type": "code", "outputs": [{"text": ["slug(0)"]}], "source": [
  "%matplotlib inline\n",
  "from text import slug\n",
  "if True:\n",
  "    !ls\n",
  "    slug(\"a\")"
 ]}]}"# => ["a.ipynb:8"];
    a_notebook_in_another_language: "slug" in PY,
        r#"=== a.ipynb
{"metadata": {"kernelspec": {"language": "R"}}, "cells": [{"cell_type": "code", "source": ["py$slug(1)"]}]}"# => ["a.ipynb unread_file"];
}

#[test]
fn the_status_says_what_share_of_the_source_is_understood() {
    let project = project("=== a.py\nx = 1\n=== b.hs\na\nb\nc\n=== c.html\n<p>\n=== d.json\n{}");
    let graph = open(&project);
    refresh(&graph);
    let (status, gaps) =
        read(&graph, |reader| Ok((reader.status()?, reader.search_gaps(&[], &[])?)));
    assert_eq!(
        (status.files.indexed, status.understood.resolved, status.understood.unread),
        (2, 1, 3)
    );
    assert_eq!(gaps[0].detail, "25% of the source is read; not these files: 1 .hs");
}
