//! Dockerfiles. An instruction's key covers all its uses: `EXPOSE`, `ENV.PORT`, `FROM.python`,
//! `RUN.pip`. A named stage is a key too.

use super::words;
use crate::config::{Outline, Part, lines_at};
use crate::record::SymbolId;
use crate::{Fingerprint, Skip};

const INSTRUCTIONS: &str = "ADD ARG CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL \
    MAINTAINER ONBUILD RUN SHELL STOPSIGNAL USER VOLUME WORKDIR";

struct Instruction<'t> {
    keyword: String,
    arguments: Vec<&'t str>,
    part: Part,
}

pub(in crate::config) fn read(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let mut whole = Fingerprint::default();
    let mut escape = '\\';
    // Parser directives stand in the first comments.
    for (start, line) in lines_at(outline.text) {
        let Some((name, value)) = line.strip_prefix('#').and_then(|it| it.split_once('=')) else {
            break;
        };
        let (name, value) = (name.trim().to_ascii_lowercase(), value.trim());
        if matches!(&*name, "syntax" | "escape" | "check") {
            escape = if name == "escape" && value == "`" { '`' } else { escape };
            let hash = Fingerprint::of_parts([&*name, value]);
            outline.entry(
                SymbolId::FILE,
                &name,
                Part { hash, bytes: start..start + line.len() },
            )?;
            whole = whole.followed_by(hash);
        }
    }
    let instructions = instructions(outline.text, escape);
    for stage in instructions.chunk_by(|_, next| next.keyword != "FROM") {
        let (first, last) = (&stage[0], &stage[stage.len() - 1]);
        let name = match first.arguments[..] {
            [.., word, name] if first.keyword == "FROM" && word.eq_ignore_ascii_case("as") => name,
            _ => "",
        };
        let mut all = Fingerprint::default();
        for instruction in stage {
            all = all.followed_by(Fingerprint::of_parts([&*instruction.keyword]));
            all = all.followed_by(instruction.part.hash);
            // The same instruction in another stage does something else.
            let in_stage = Part { hash: Fingerprint::of_parts([name]), ..first.part.clone() };
            for id in declare(instruction, outline)?.into_iter().filter(|_| !name.is_empty()) {
                outline.add_context(id, &in_stage);
            }
        }
        if !name.is_empty() {
            let bytes = first.part.bytes.start..last.part.bytes.end;
            outline.entry(SymbolId::FILE, name, Part { hash: all, bytes })?;
        }
        whole = whole.followed_by(all);
    }
    Ok(whole)
}

fn instructions(text: &str, escape: char) -> Vec<Instruction<'_>> {
    let is_code = |(_, line): &(usize, &str)| line.trim_start().starts_with(|it| it != '#');
    let (mut lines, mut found) = (lines_at(text), Vec::new());
    while let Some((start, mut line)) = lines.find(is_code) {
        let (mut arguments, mut end) = (Vec::new(), start + line.len());
        while let Some(continued) = line.trim_end().strip_suffix(escape) {
            arguments.extend(words(continued));
            let (at, next) = lines.find(is_code).unwrap_or((end, ""));
            (end, line) = (at + next.len(), next);
        }
        arguments.extend(words(line));
        let keyword = arguments.drain(..arguments.len().min(1)).collect::<String>().to_uppercase();
        let mut hash = Fingerprint::of_parts(arguments.iter().copied());
        for heredoc in arguments.iter().filter_map(|it| Some(it.split_once("<<")?.1)) {
            let last = heredoc.trim_matches(['-', '"', '\'']);
            if !last.starts_with(char::is_alphabetic) {
                continue;
            }
            for (at, line) in lines.by_ref() {
                (hash, end) = (hash.followed_by(Fingerprint::of_text(line)), at + line.len());
                if line.trim() == last {
                    break;
                }
            }
        }
        found.push(Instruction { keyword, arguments, part: Part { hash, bytes: start..end } });
    }
    found
}

fn declare(
    instruction: &Instruction<'_>,
    outline: &mut Outline<'_>,
) -> Result<Vec<SymbolId>, Skip> {
    let Instruction { keyword, arguments, part } = instruction;
    if !INSTRUCTIONS.split(' ').any(|it| it == keyword) {
        outline.mark_unparsed(part.bytes.clone());
        return Ok(Vec::new());
    }
    let mut ids = vec![outline.entry(SymbolId::FILE, keyword, part.clone())?];
    let is_name = |name: &&str| {
        !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-./".contains(it))
    };
    let subject = arguments.iter().find(|it| !it.starts_with("--")).copied().unwrap_or_default();
    let are_pairs = arguments.iter().all(|it| it.contains('=') || keyword == "ARG");
    let named: Vec<(&str, Fingerprint)> = match keyword.as_str() {
        "ENV" | "ARG" | "LABEL" if are_pairs => {
            let pairs = arguments.iter().map(|it| it.split_once('=').unwrap_or((it, "")));
            let value = |it: &str| Fingerprint::of_parts([it.trim_matches('"')]);
            pairs.map(|(name, it)| (name.trim_matches('"'), value(it))).collect()
        }
        // A quoted value that runs over several lines hides where each pair ends.
        "ENV" | "ARG" | "LABEL" if subject.contains('=') => {
            arguments.iter().filter_map(|it| Some((it.split_once('=')?.0, part.hash))).collect()
        }
        "ENV" => vec![(
            subject,
            Fingerprint::of_parts([arguments[1.min(arguments.len())..]
                .join(" ")
                .trim_matches('"')]),
        )],
        "FROM" => vec![(subject.split([':', '@']).next().unwrap_or_default(), part.hash)],
        "RUN" => vec![(subject, part.hash)],
        _ => Vec::new(),
    };
    for (name, hash) in named.into_iter().filter(|(name, _)| is_name(name)) {
        let id = outline.entry(ids[0], name, Part { hash, ..part.clone() })?;
        if matches!(keyword.as_str(), "ENV" | "ARG") {
            outline.variables.define(name, id);
        }
        ids.push(id);
    }
    Ok(ids)
}
