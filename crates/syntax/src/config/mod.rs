//! Keys of configuration files and manifests. A value is hashed as it is read, and kept nowhere.

mod ini;
mod json;
mod keys;
mod lines;
mod manifests;
mod outline;
mod references;
mod toml;
mod yaml;

use self::keys::Keys;
use self::manifests::{dockerfile, go_mod, make, requirements, script, xml};
use self::outline::{Outline, Part};
use crate::record::FileRecord;
use crate::{Edition, Language, Skip};

/// Files with more keys are data: translations, fixtures, generated schemas.
pub(crate) const MAX_KEYS: usize = 5000;
const MAX_NESTING: usize = 128;

pub(crate) fn extract(
    language: Language,
    text: &str,
    edition: Edition,
) -> Result<FileRecord, Skip> {
    let mut outline = Outline::new(language, text, edition);
    let whole = match language {
        Language::Json => Keys::read(&mut outline, json::read),
        Language::Toml => Keys::read(&mut outline, toml::read),
        Language::Yaml => yaml::read(&mut outline),
        Language::Properties => Keys::read(&mut outline, lines::read_properties),
        Language::Env => Keys::read(&mut outline, lines::read_env),
        Language::Ini => ini::read(&mut outline),
        Language::Requirements => requirements::read(&mut outline),
        Language::GoMod => go_mod::read(&mut outline),
        Language::Gemfile | Language::Gradle => script::read(&mut outline),
        Language::Pom | Language::MsBuild => xml::read(&mut outline),
        Language::Make => make::read_makefile(&mut outline),
        Language::Just => make::read_justfile(&mut outline),
        Language::Dockerfile => dockerfile::read(&mut outline),
        _ => Err(Skip::Unsupported),
    }?;
    Ok(outline.finish(whole))
}

/// Each line without its line break, and where it starts.
fn lines_at(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_inclusive('\n').scan(0, |next, line| {
        Some((std::mem::replace(next, *next + line.len()), line.trim_end_matches(['\n', '\r'])))
    })
}

/// The same, with a line that ends in a backslash running on into the next. A comment does not.
fn continued_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut lines = lines_at(text);
    std::iter::from_fn(move || {
        let (start, mut last) = lines.next()?;
        let (mut end, is_comment) = (start + last.len(), last.trim_start().starts_with('#'));
        while !is_comment && last.trim_end().ends_with('\\') {
            let Some((at, line)) = lines.next() else { break };
            (end, last) = (at + line.len(), line);
        }
        Some((start, &text[start..end]))
    })
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
