//! The commands that a note gives: `just test`, `npm run lint`.

use std::sync::Arc;

use moorline_statement::words::occurrences;
use moorline_statement::{Shape, Terms};
use moorline_store::notes::AnchorKind;
use moorline_tree::file_name;

use super::parts::{is_recipe, part_at};
use super::search::Search;
use super::tooling::FILES_READ;
use crate::Result;
use crate::judge::CodeSpan;
use crate::tree_view::Document;

/// Programs that run tasks, the files that define those, and the table that holds them there.
const RUNNERS: [(&str, &str, &str); 13] = [
    ("make", "Makefile GNUmakefile makefile", ""),
    ("just", "justfile Justfile .justfile", ""),
    ("npm pnpm yarn bun", "package.json", "scripts"),
    ("composer", "composer.json", "scripts"),
    ("deno", "deno.json deno.jsonc", "tasks"),
    ("task", "Taskfile.yml Taskfile.yaml", "tasks"),
    ("mise poe", "mise.toml .mise.toml pyproject.toml", "tasks"),
    ("pdm hatch", "pyproject.toml", "scripts"),
    ("cargo", "config.toml", "alias"),
    ("tox", "tox.ini tox.toml pyproject.toml", "env"),
    ("nox", "noxfile.py", ""),
    ("rake mix", "Rakefile mix.exs", ""),
    ("gradle ./gradlew gradlew", "build.gradle build.gradle.kts", ""),
];

/// The names of the files that define a program's tasks.
pub fn task_files(runner: &str) -> impl Iterator<Item = &'static str> + use<> {
    let row = RUNNERS.iter().find(|it| it.0.split(' ').any(|it| it == runner));
    row.into_iter().flat_map(|it| it.1.split(' '))
}

impl Search<'_> {
    pub(super) fn find_tasks(&mut self) -> Result<()> {
        for mention in self.open_mentions(|it| matches!(it.shape, Shape::Task(_))) {
            let Shape::Task(runner) = &mention.shape else { continue };
            let has = |list: &str, word: &str| list.split(' ').any(|it| it == word);
            let Some((_, names, table)) = RUNNERS.iter().find(|it| has(it.0, runner)) else {
                continue;
            };
            let all = self.view.all_files()?.values();
            let files =
                self.likeliest(all.filter(|it| has(names, file_name(it.path()))), FILES_READ)?;
            if let Some((kind, span)) =
                files.iter().find_map(|it| Self::task_in(it, table, &mention.text))
            {
                self.settled.push(&mention.text);
                self.add(kind, span);
            }
        }
        Ok(())
    }

    fn task_in(
        document: &Arc<Document>,
        table: &str,
        task: &str,
    ) -> Option<(AnchorKind, CodeSpan)> {
        // Rake and Gradle put a namespace or a project before it.
        let task =
            if table.is_empty() && !is_recipe(document) { task.rsplit(':').next()? } else { task };
        let text = document.text().filter(|it| it.contains(task))?;
        let is_task = |qualname: &str| {
            qualname.strip_suffix(task).is_some_and(|rest| {
                rest == table
                    || rest
                        .strip_suffix(['.', ':'])
                        .is_some_and(|it| !table.is_empty() && it.ends_with(table))
            })
        };
        if let Some(symbol) = document.declared().iter().find(|it| is_task(&it.qualname)) {
            return Some((AnchorKind::Symbol, CodeSpan::of_symbol(document, symbol)));
        }
        // `task :lint do`, `tasks.register("lint")`.
        let defines = |line: &str| {
            line.trim_start().starts_with("task") && occurrences(line, task).next().is_some()
        };
        let line = text.lines().position(defines).filter(|_| !document.is_config())?;
        part_at(document, line as u32 + 1, &Terms::default())
    }
}
