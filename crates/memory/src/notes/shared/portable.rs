//! Taking out of a note what must not leave this machine.

use std::path::Path;

use moorline_secrets::Redactor;
use moorline_store::masking::Mask;
use serde_json::Value;

use super::NoteFiles;
use crate::notes::Note;

impl NoteFiles {
    /// Masks credentials whatever the settings say, and writes paths from the project's root.
    /// Gives the warning if there were credentials.
    pub(super) fn make_portable(&self, note: &mut Note) -> Option<String> {
        let mut redactor = Redactor::new(true);
        note.mask(&mut redactor);
        let (checkout, written_in) = (self.tree.checkout(), note.origin.worktree.take());
        let roots = [checkout.root(), checkout.main_folder()]
            .into_iter()
            .chain(written_in.iter().map(Path::new));
        let mut folders: Vec<(&Path, &str)> =
            roots.map(|it| (it, "")).chain(self.user_home.iter().map(|it| (&**it, "~/"))).collect();
        // A worktree may lie in another, and both in the home folder.
        folders.sort_by_key(|it| std::cmp::Reverse(it.0.as_os_str().len()));
        let shorten = |text: &mut String| {
            for (folder, instead) in &folders {
                *text = without_folder(text, folder, instead);
            }
        };
        let text = &mut note.text;
        let labels = text.tags.iter_mut().chain(&mut text.source_refs).chain(&mut note.reason);
        [&mut text.title, &mut text.content].into_iter().chain(labels).for_each(shorten);
        text.metadata.values_mut().for_each(|value| each_text(value, &shorten));
        text.source_refs.retain(|it| !(Path::new(it).is_absolute() || it.starts_with("file:///")));
        for anchor in &mut text.anchors {
            for seen in std::iter::once(&mut anchor.written).chain(&mut anchor.confirmed) {
                seen.lacks.iter_mut().for_each(|it| redactor.mask(it));
            }
        }
        redactor.warning()
    }
}

fn each_text(value: &mut Value, change: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|it| each_text(it, change)),
        Value::Object(members) => members.values_mut().for_each(|it| each_text(it, change)),
        _ => {}
    }
}

/// A text in which each path that starts in `folder` starts with `instead`.
fn without_folder(text: &str, folder: &Path, instead: &str) -> String {
    let Some(spelling) = folder.to_str().filter(|_| folder.parent().is_some()) else {
        return text.to_owned();
    };
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    let (mut short, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(spelling) {
        let (before, rest) = (&text[done.min(at)..at], &text[at + spelling.len()..]);
        let below = rest
            .strip_prefix(['/', '\\'])
            .filter(|it| it.starts_with(|it| is_in_name(it) || it == '.'));
        let first = below.and_then(|it| it.split(|it| !is_in_name(it) && it != '.').next());
        // A folder such as `/app` is as likely to be the start of a URL's path.
        let is_meant = folder.components().count() > 2
            || first.is_some_and(|it| folder.join(it.trim_end_matches('.')).exists());
        if !is_meant || before.ends_with(is_in_name) || rest.starts_with(is_in_name) {
            continue;
        }
        short.push_str(before.strip_suffix("file://").unwrap_or(before));
        short.push_str(match below {
            Some(_) => instead,
            None if instead.is_empty() => ".",
            None => "~",
        });
        done = text.len() - below.unwrap_or(rest).len();
    }
    short + &text[done..]
}

#[test]
fn only_whole_paths_in_the_folder_are_shortened() {
    let shortened = |text| without_folder(text, Path::new("/home/user/shop"), "");
    assert_eq!(
        shortened("See file:///home/user/shop/src/a.py, in /home/user/shop."),
        "See src/a.py, in .."
    );
    assert_eq!(
        shortened("/home/user/shop-old/a and /mnt/home/user/shop/a"),
        "/home/user/shop-old/a and /mnt/home/user/shop/a"
    );
    assert_eq!(without_folder("GET /app/login", Path::new("/app"), ""), "GET /app/login");
}
