//! `baseUrl` and `paths` of the nearest `tsconfig.json` or `jsconfig.json`, with what it extends.

use serde_json::Value;

use super::{best_pattern, module_file, packages, read_json};
use crate::view::View;
use crate::{FileId, paths};

/// How many configurations are read for one, which also ends a cycle of them.
const MAX_FILES: usize = 16;

#[derive(Default)]
struct Aliases {
    base_url: Option<String>,
    /// The `paths` table and the folder of the file that has it.
    paths: Option<(Value, String)>,
}

pub(super) fn locate(view: &View<'_>, from: &str, specifier: &str) -> Option<FileId> {
    let candidates = paths::ancestors(from).flat_map(|folder| {
        ["tsconfig.json", "jsconfig.json"].map(|name| paths::child(folder, name))
    });
    candidates.filter(|path| view.file(path).is_some()).find_map(|config| {
        let aliases = view.shared(&config, |view| read(view, &config));
        let mapped = aliases.paths.as_ref().and_then(|(table, folder)| {
            let (targets, star) = best_pattern(table, specifier)?;
            let base = aliases.base_url.as_ref().unwrap_or(folder);
            let mut targets = targets.as_array()?.iter().filter_map(Value::as_str);
            targets.find_map(|target| {
                module_file(view, &paths::join(base, &target.replace('*', star))?)
            })
        });
        mapped.or_else(|| module_file(view, &paths::join(aliases.base_url.as_ref()?, specifier)?))
    })
}

fn read(view: &View<'_>, config: &str) -> Aliases {
    let mut aliases = Aliases::default();
    let mut pending = vec![config.to_owned()];
    for _ in 0..MAX_FILES {
        let Some(path) = pending.pop() else { break };
        let (json, folder) = (read_json(view, &path), paths::folder(&path));
        let options = &json["compilerOptions"];
        aliases.base_url =
            aliases.base_url.or_else(|| paths::join(folder, options["baseUrl"].as_str()?));
        if aliases.paths.is_none() && options["paths"].is_object() {
            aliases.paths = Some((options["paths"].clone(), folder.to_owned()));
        }
        // A root that only lists `tsconfig.app.json` and its like leaves the options to them.
        let references =
            json["references"].as_array().into_iter().flatten().map(|reference| &reference["path"]);
        let siblings =
            references.filter_map(Value::as_str).filter_map(|it| paths::join(folder, it));
        pending.extend(siblings.filter(|sibling| paths::folder(sibling) == folder).rev());
        let extended = json["extends"]
            .as_array()
            .map_or(std::slice::from_ref(&json["extends"]), Vec::as_slice);
        pending.extend(
            extended
                .iter()
                .filter_map(Value::as_str)
                .filter_map(|base| extended_path(view, &path, base)),
        );
    }
    aliases
}

fn extended_path(view: &View<'_>, from: &str, base: &str) -> Option<String> {
    let path = if base.starts_with('.') {
        paths::join(paths::folder(from), base)?
    } else {
        let (folder, subpath) = packages::find(view, from, base)?;
        paths::join(&folder, &subpath)?
    };
    [format!("{path}.json"), paths::child(&path, "tsconfig.json"), path]
        .into_iter()
        .find(|path| view.file(path).is_some())
}
