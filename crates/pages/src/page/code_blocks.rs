//! The commands and the drawings of folders in a block of code. Code in a programming language is
//! taken for an example.

use std::ops::Range;

use moorline_statement::declared_names;

use super::{Form, Outline, is_in, lines};

const SHELLS: &str = "sh bash zsh fish shell console shell-session shellsession sh-session \
                      terminal powershell pwsh ps1 bat cmd";
const PLAIN: &str = "text txt plain plaintext none tree";
/// Programs that are no project's own.
pub(super) const PROGRAMS: &str = "apt apt-get bash brew bun bundle cargo cat cd cmake composer cp \
    curl deno docker docker-compose dotnet export gem gh git go gradle ./gradlew grep hatch helm java \
    jest just kubectl make mise mix mvn ./mvnw mypy node nox npm npx pdm php pip pip3 pipx pnpm poetry \
    pre-commit pytest python python3 rake rg ruby ruff rustup sh source swift task terraform tox tsc \
    uv uvx vitest wget yarn";
const DEFINING: &str = "class const def fn fun func function let struct val var";
const PROMPTS: [&str; 4] = ["$ ", "> ", "% ", "❯ "];
const BRANCHES: [&str; 5] = ["├─", "└─", "|--", "`--", "+--"];

pub(super) fn read(outline: &mut Outline, text: &str, body: Range<usize>, info: &str) {
    let language = info.split([' ', ',', '{', ':']).next().unwrap_or_default().to_lowercase();
    let is_shell = is_in(SHELLS, &language);
    if !is_shell && !language.is_empty() && !is_in(PLAIN, &language) {
        let definitions = text[body]
            .lines()
            .filter(|it| it.split_whitespace().take(3).any(|it| is_in(DEFINING, it)));
        return outline.declared.extend(definitions.flat_map(declared_names).map(str::to_owned));
    }
    let rows = lines(text, body);
    if rows.clone().any(|it| BRANCHES.iter().any(|branch| it.1.contains(branch))) {
        return drawing(outline, rows);
    }
    // Where there are prompts, the other lines are output.
    let prompt = rows
        .clone()
        .find_map(|it| PROMPTS.into_iter().find(|prompt| it.1.trim_start().starts_with(prompt)));
    let mut is_continued = false;
    for (start, line) in rows {
        let command = line.trim_start();
        let program = command.split(' ').next().unwrap_or_default();
        let typed = prompt.and_then(|it| command.strip_prefix(it));
        let is_runnable = is_shell || is_in(PROGRAMS, program) || program.starts_with("./");
        let is_command = is_continued
            || typed.is_some()
            || (prompt.is_none() && !command.starts_with('#') && is_runnable);
        is_continued = is_command && line.ends_with('\\');
        if is_command {
            let end = line.find(" # ").unwrap_or(line.len());
            let skipped = line.len() - typed.unwrap_or(command).len();
            outline.add(start + skipped.min(end)..start + end, Form::Command);
            outline.add(start + end..start + line.len(), Form::Comment);
        }
    }
}

/// Each entry's path leaves out the top line, which is often the project's own name.
fn drawing<'t>(outline: &mut Outline, rows: impl Iterator<Item = (usize, &'t str)>) {
    let mut folders: Vec<(usize, &str)> = Vec::new();
    for (start, line) in rows {
        let Some(branch) = BRANCHES.iter().find_map(|it| line.find(it)) else {
            folders.retain(|_| !line.starts_with(char::is_alphanumeric));
            continue;
        };
        let rest = line[branch..].trim_start_matches(['├', '└', '─', '|', '`', '+', '-', ' ']);
        let Some(name) = rest.split(char::is_whitespace).next() else { continue };
        let depth = line[..branch].chars().count();
        folders.retain(|it| it.0 < depth);
        let above = folders.iter().flat_map(|it| [it.1.trim_end_matches('/'), "/"]);
        let path: String = above.chain([name]).collect();
        folders.push((depth, name));
        if name.contains(char::is_alphanumeric) && path.len() < 300 {
            let at = start + line.len() - rest.len();
            outline.add(at..start + line.len(), Form::Drawn(path));
        }
    }
}
