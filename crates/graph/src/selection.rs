//! Which files of a tree could use its code, and what is made of each.
//!
//! The lists here name what is known to be harmless. A file of any other kind is taken for code.

use moorline_syntax::{Language, Word, words, words_outside_prose};
use moorline_tree::file_name;

/// Endings of prose, media, data and build products, which call nothing.
const INERT: &str = "adoc markdown md mdc mdown mkd org po pot mo rdoc rst tex bib xlf xliff \
    map svg png jpg jpeg gif webp avif ico icns bmp tif tiff psd pdf \
    eot otf ttf woff woff2 mp3 mp4 mov ogg wav webm csv tsv jsonl ndjson geojson parquet npy npz \
    log snap golden tsbuildinfo diff patch lock sum pem crt key db db-wal db-shm sqlite sqlite-wal sqlite-shm \
    sqlite3 sqlite3-wal sqlite3-shm gz tgz xz bz2 zip jar whl class pyc o a so dll dylib exe wasm";

/// Endings of markup, templates and settings, which may name code but are no program.
const MARKUP: &str = "txt text html htm xhtml xml xsd xsl plist mdx j2 jinja jinja2 djhtml hbs \
    handlebars mustache liquid njk ejs erb haml pug twig tpl tmpl template gohtml ftl vm jsp \
    ini cfg conf config cnf in example sample dist json json5 yaml yml toml webmanifest pro \
    graphql gql proto mod work typed iml";

/// The starts of the names of files that are prose, whatever their ending.
const PROSE: [&str; 8] =
    ["AUTHORS", "CHANGE", "CONTRIBUT", "COPYING", "LICEN", "NEWS", "NOTICE", "README"];

/// Endings of style sheets, which are searched but use no code.
const STYLES: &str = "css less sass scss styl";

const LOCKS: [&str; 4] = ["-lock.json", "-lock.yaml", ".lock.json", "shrinkwrap.json"];

fn ending(path: &str) -> &str {
    file_name(path).trim_start_matches('.').rsplit_once('.').map_or("", |(_, ending)| ending)
}

fn is_among(endings: &str, path: &str) -> bool {
    let ending = ending(path);
    endings.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
}

/// Whether a file of this name is parsed or searched.
pub(crate) fn is_wanted(name: &str) -> bool {
    Language::of_path(name).is_some()
        || !(is_among(INERT, name)
            || name.starts_with('.') && (name.ends_with("ignore") || name.starts_with(".git"))
            || PROSE.iter().any(|start| name.starts_with(start))
            || LOCKS.iter().any(|end| name.ends_with(end)))
}

/// Whether the file at `path` may be parsed, or steer imports. One without an ending may be a script.
pub fn may_be_source(path: &str) -> bool {
    Language::of_path(path).is_some()
        || moorline_resolve::is_manifest(path)
        || !file_name(path).contains('.')
}

/// Whether a text that gave no record is taken for a program.
pub fn is_program(path: &str, text: &str) -> bool {
    match Language::of(path, text) {
        Some(language) => !language.is_config(),
        None if ending(path).is_empty() => text.starts_with("#!"),
        None => is_wanted(file_name(path)) && !is_among(MARKUP, path) && !is_style_sheet(path),
    }
}

/// Whether the file at `path` is CSS or the like.
pub fn is_style_sheet(path: &str) -> bool {
    is_among(STYLES, path)
}

/// Whether the file at `path` is plain text for people.
pub(crate) fn is_prose(path: &str) -> bool {
    ending(path) == "txt" && !path.contains("template") && !path.contains("CMake")
}

/// The words by which a file that is not read as code may name some, each with its first line.
pub fn naming_words(path: &str, text: &str) -> Vec<(Word, u32)> {
    let names_code = !is_prose(path) && !is_style_sheet(path);
    let is_program = is_program(path, text);
    let mut found = rustc_hash::FxHashMap::default();
    for (number, line) in (1..).zip(text.lines()).filter(|_| names_code) {
        let mut add = |word| _ = found.entry(Word::of(word)).or_insert(number);
        if is_program {
            words(line).for_each(|(_, word)| add(word));
        } else if !line.trim_start().starts_with("# ") {
            let values = words_outside_prose(line).filter(|(at, word)| !is_key(line, *at, word));
            values.for_each(|(_, word)| add(word));
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_unstable();
    found
}

/// Whether the word at `at` is a key, a tag or an attribute: a name that the
/// file gives, and not one that it uses.
fn is_key(line: &str, at: usize, word: &str) -> bool {
    let (before, after) = (&line[..at], &line[at + word.len()..]);
    let is_set = [": ", " = ", "="].iter().any(|it| after.starts_with(it)) || after == ":";
    is_set && before.trim_end_matches([' ', '\t', '"', '-']).is_empty()
        || after.starts_with("\":")
        || after.starts_with("=\"")
        || before.ends_with('<')
        || before.ends_with("</")
}
