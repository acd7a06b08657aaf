//! When some words were written. They are followed by their letters and not by their lines, from
//! version to version and from page to page, so that neither reflowing nor moving makes them new.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use memchr::memmem;
use moorline_statement::words::is_letter;
use moorline_tree::file_name;
use rustc_hash::FxHashMap;

use super::{History, Id, Step, run_length};
use crate::page::is_page;
use crate::path_index::ending;

/// How many pages of one commit are read for the words that another has gained.
const DONORS_READ: usize = 12;
const KEPT_VERSIONS: usize = 256;

/// When something was written.
#[derive(Debug, Clone)]
pub(crate) struct Age {
    pub(crate) step: Step,
    /// The page that it was written in.
    pub(crate) page: String,
    /// The step that last carried it to another page, and the page that it left.
    pub(crate) carried: Option<(Step, String)>,
}

/// When a page's file was made and last saved, in seconds. They date what git does not have.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct FileTimes {
    pub(crate) made: i64,
    pub(crate) saved: i64,
}

/// Dates what one page says.
pub(crate) struct Ages<'a> {
    history: &'a History,
    page: &'a str,
    times: FileTimes,
    read: RefCell<FxHashMap<Id, Rc<Text>>>,
    donors: RefCell<FxHashMap<(Step, String), Donors>>,
}

/// A page that may have given words to another, before and after.
type Donor = (String, Option<Id>, Option<Id>);

type Donors = Rc<[Donor]>;

struct Text {
    whole: String,
    letters: OnceCell<String>,
}

fn letters(text: &str) -> String {
    let mut letters = text.to_owned();
    letters.retain(char::is_alphanumeric);
    letters
}

impl<'a> Ages<'a> {
    pub(crate) fn new(history: &'a History, page: &'a str, times: FileTimes) -> Self {
        Self { history, page, times, read: RefCell::default(), donors: RefCell::default() }
    }

    pub(crate) fn of_sentence(&self, sentence: &str) -> Age {
        let wanted = letters(sentence);
        let finder = memmem::Finder::new(&wanted);
        self.age(self.times.saved, |it| {
            finder.find(it.letters.get_or_init(|| letters(&it.whole)).as_bytes()).is_some()
        })
    }

    /// Since when the page has named something, in whatever sentence.
    pub(crate) fn of_name(&self, name: &str) -> Age {
        let finder = memmem::Finder::new(name);
        // A commit of the same second may have come after it.
        self.age(self.times.made - 1, |Text { whole, .. }| {
            finder.find_iter(whole.as_bytes()).any(|at| {
                !whole[..at].ends_with(is_letter)
                    && !whole[at + name.len()..].starts_with(is_letter)
            })
        })
    }

    fn age(&self, file_time: i64, holds: impl Fn(&Text) -> bool) -> Age {
        let history = self.history;
        let has = |path: &str, blob: Option<Id>| blob.is_some_and(|it| holds(&self.text(path, it)));
        let mut age = Age { step: history.now(), page: self.page.to_owned(), carried: None };
        loop {
            let versions = history.versions_until(&age.page, age.step);
            let back = |count: usize| versions[versions.len() - 1 - count];
            if !versions.is_empty() {
                let count = run_length(versions.len(), |it| has(&age.page, back(it).blob));
                age.step = back(count - 1).step;
            }
            let donors = self.donors(&age);
            let donor = donors.iter().find(|it| has(&it.0, it.1) && !has(&it.0, it.2));
            let Some((donor, ..)) = donor else { break };
            age.carried.get_or_insert((age.step, donor.clone()));
            (age.step, age.page) = (age.step - 1, donor.clone());
        }
        if age.step == history.now() {
            // A new line in a tracked page is at most as old as the last commit.
            let is_tracked = history.had(self.page, age.step - 1);
            age.step = if is_tracked { age.step - 1 } else { history.step_at(file_time) };
        }
        age
    }

    /// The other pages that the step changed, the likeliest first, and one that was copied whole.
    fn donors(&self, age: &Age) -> Donors {
        let (history, step) = (self.history, age.step);
        let find = || {
            let own = history.blob_at(&age.page, step);
            if step == 0 || own.is_none() {
                return Rc::default();
            }
            let changes =
                history.changes(step).filter(|it| it.before.is_some() && it.path != age.page);
            let changes = changes.filter(|it| is_page(it.path) || ending(it.path) == "txt");
            let mut donors: Vec<Donor> =
                changes.map(|it| (it.path.to_owned(), it.before, it.after)).collect();
            if !history.had(&age.page, step - 1) && own != Some(Id::UNCOMMITTED) {
                let is_original =
                    |path: &&str| is_page(path) && history.blob_at(path, step - 1) == own;
                let original = history.files().map(|it| it.0).find(is_original);
                donors.extend(original.map(|it| (it.to_owned(), own, None)));
            }
            let title = |path: &str| file_name(path).split('.').next().map(str::to_lowercase);
            donors.sort_by_cached_key(|it| {
                (it.1 != own, title(&it.0) != title(&age.page), it.2.is_some())
            });
            donors.into_iter().take(DONORS_READ).collect()
        };
        Rc::clone(self.donors.borrow_mut().entry((step, age.page.clone())).or_insert_with(find))
    }

    fn text(&self, path: &str, blob: Id) -> Rc<Text> {
        let read = || {
            Rc::new(Text { whole: self.history.text(path, Some(blob)), letters: OnceCell::new() })
        };
        if blob == Id::UNCOMMITTED {
            return read();
        }
        let mut kept = self.read.borrow_mut();
        if kept.len() == KEPT_VERSIONS {
            kept.clear();
        }
        Rc::clone(kept.entry(blob).or_insert_with(read))
    }
}
