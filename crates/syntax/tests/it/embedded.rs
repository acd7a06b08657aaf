//! Code inside components, notebooks and scripts.

use crate::{outline, record};

const VUE: &str = r#"<template>
  <p :title="total(items)" v-for="(it, at) in items" @click="é = 1">{{ it?.name }} é</p>
  <user-card v-slot="{ user }" v-focus :count />
</template>
<script setup lang="ts">
function total(items: number[]): number {
  return items.length
} // the end</script>
<style>p { color: v-bind(shade) }</style>
"#;

const SVELTE: &str = r#"<script>
  export let items
  const total = () => items.length
</script>
{#each items as { name }, at (name)}<a use:tip class="a {name}" {...rest} on:click={total}>it's</a>{/each}
"#;

const ASTRO: &str = "---\nfunction total() {}\n---\n{[1].map((it) => <Card n={it}>it's</Card>)}\n";

const NOTEBOOK: &str = r#"{
 "cells": [
  {"cell_type": "code", "source": ["%%bash\n", "for x in é; do ls; done"]},
  {
   "cell_type": "code",
   "execution_count": 1,
   "source": [
    "files = !ls\n",
    "def total(items):\n",
    "    return \"é\""
   ]
  },
  {"cell_type": "code", "source": "total?\nclass Cart:\n    pass"}
 ]
}"#;

#[test]
fn a_components_symbols_have_their_lines_in_the_file() {
    assert_eq!(outline(&record("A.vue", VUE)), ["function:total 6-8"]);
    assert_eq!(
        outline(&record("A.svelte", SVELTE)),
        ["declaration:items 2-2", "function:total 3-3"]
    );
    assert_eq!(outline(&record("a.astro", ASTRO)), ["function:total 2-2"]);
}

#[test]
fn a_notebooks_symbols_have_their_lines_in_the_file() {
    let record = record("a.ipynb", NOTEBOOK);
    assert_eq!(
        outline(&record),
        ["declaration:files 8-8", "function:total 9-10", "class:Cart 13-13"]
    );
    assert!(record.symbols[2].source(NOTEBOOK).starts_with("\"def total"));
}

#[test]
fn a_shebang_names_the_language_of_a_file_without_an_ending() {
    let script = "#!/usr/bin/env -S python3.12 -u\ndef main(): pass\n";
    assert_eq!(outline(&record("bin/deploy", script)), ["function:main 2-2"]);
    assert!(moorline_syntax::extract("bin/deploy.tpl", script).is_err());
}

#[test]
fn a_template_counts_in_its_files_fingerprint_but_its_layout_does_not() {
    let of = |from, to| record("A.vue", &VUE.replace(from, to)).fingerprint();
    let before = of("", "");
    assert_ne!(of("it?.name", "it?.id"), before);
    assert_ne!(of("color", "fill"), before);
    assert_eq!(of("{{ it?.name }}", "\n{{it?.name}}"), before);
    assert_eq!(of("\n", "\r\n"), before);
}

#[test]
fn running_a_notebook_changes_nothing_but_editing_a_magic_does() {
    let of = |from, to| record("a.ipynb", &NOTEBOOK.replace(from, to)).fingerprint();
    assert_eq!(of("\"execution_count\": 1", "\"outputs\": [\n\"x\"]"), of("", ""));
    assert_ne!(of("!ls", "!rm"), of("", ""));
}

#[test]
fn any_damage_leaves_symbols_inside_the_file() {
    let mut random = fastrand::Rng::with_seed(7);
    for (path, text) in
        [("A.vue", VUE), ("A.svelte", SVELTE), ("a.astro", ASTRO), ("a.ipynb", NOTEBOOK)]
    {
        for _ in 0..400 {
            let mut letters: Vec<char> = text.chars().collect();
            for _ in 0..random.usize(1..6) {
                let (at, other) = (random.usize(..letters.len()), random.usize(..letters.len()));
                letters[at] = letters[other];
            }
            letters.truncate(random.usize(..2 * letters.len()));
            let text = String::from_iter(letters);
            let symbols =
                moorline_syntax::extract(path, &text).map(|it| it.symbols).unwrap_or_default();
            assert!(symbols.iter().all(|it| it.bytes.end as usize <= text.len()), "{text}");
        }
    }
}
