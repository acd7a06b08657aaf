//! What became of a file or folder.

use moorline_anchors::is_aside;
use moorline_tree::{ContentHash, is_client_memory};

use super::target::{Reading, Style, Target};
use super::{Fate, Judge, Result};
use crate::history::{Age, Step};
use crate::page::{Layout, Sentence, is_for_contributors, is_in, is_in_manual, own_folder};
use crate::path_index::name;

const TEMPLATE_FOLDERS: &str =
    "template templates generators scaffold scaffolds skeleton starter starters stubs";

impl Judge<'_> {
    /// Names the ends of all that a target may ever have meant. `None` if there never was such a thing.
    pub(crate) fn namesakes(&self, target: &Target<'_>) -> Option<ContentHash> {
        let mut names: Vec<String> =
            target.readings(target.page).iter().map(|it| name(&it.path).to_owned()).collect();
        names.sort_unstable();
        names.dedup();
        let paths: Vec<&str> =
            names.iter().flat_map(|it| self.history.ever().ending_in(it)).collect();
        let ends = paths.iter().map(|it| format!("{it} {:?}", self.end_of(it)));
        (!paths.is_empty()).then(|| ContentHash::of(ends))
    }

    pub(crate) fn path_fate(
        &self,
        target: &Target<'_>,
        sentence: &Sentence,
        age: &Age,
        page: &str,
    ) -> Result<Option<Fate>> {
        let (history, checkout) = (self.history, self.tree.checkout());
        if let Some(found) = target.on_disk(self.today, checkout) {
            return Ok(self.heading_fate(target, &found.path, age));
        }
        let listed =
            |it: Reading| Some(Reading { path: history.ever().get(&it.path)?.to_owned(), ..it });
        let left = age.carried.iter().map(|it| it.1.as_str());
        let pages = [target.page].into_iter().chain(left).chain([age.page.as_str()]);
        let pages = pages.filter(|it| !is_client_memory(it));
        let mut readings: Vec<Reading> =
            pages.flat_map(|it| target.readings(it)).filter_map(listed).collect();
        let exact = readings.len();
        let is_elsewhere = target.is_elsewhere(self.today);
        if let Some(ending) = target.ending().filter(|_| !is_elsewhere) {
            let mut paths: Vec<&str> = history.ever().ending_in(ending).collect();
            paths.sort_by_key(|it| (is_aside(it), it.len()));
            readings.extend(paths.into_iter().map(|path| {
                let base = path
                    [..path.trim_end_matches('/').len() - ending.trim_end_matches('/').len()]
                    .to_owned();
                Reading { path: path.to_owned(), base, ending: "" }
            }));
        }
        // A branch that is merged was written against the tree that it had seen.
        let since = history.fork(age.step).unwrap_or(age.step);
        let ends = readings.iter().map(|it| self.end_of(&it.path));
        let ends: Vec<Option<Step>> = ends.collect();
        let was_there = |at: &usize| {
            ends[*at].is_none_or(|end| end > age.step || (end > since && end < age.step))
        };
        let meant = (0..ends.len()).find(was_there);
        let Some(at) = meant.or((exact > 0).then_some(0)) else { return Ok(None) };
        let reading = &readings[at];
        let Some(end) = ends[at] else { return Ok(self.left_behind(target, reading, age)) };
        let Some(fate) = self.departure(target, reading, end)? else { return Ok(None) };
        let (path, today) = (reading.path.as_str(), fate.moved_to.as_deref());
        let is_doubtful = target.style == Style::Prose
            && (meant.is_none()
                || (is_elsewhere
                    && (fate.moved_to.is_none() || !is_about_us(page, &reading.path)))
                || self.may_mean_another(target, sentence, page, (path, today), at >= exact));
        let has_rivals = at >= exact && (at + 1..ends.len()).any(|it| was_there(&it));
        let replacement = fate.replacement.clone().filter(|_| !has_rivals);
        Ok(Some(Fate { replacement, ..fate }.doubted(is_doubtful)))
    }

    /// Whether a path in prose may have matched a file of the repository by chance.
    fn may_mean_another(
        &self,
        target: &Target<'_>,
        sentence: &Sentence,
        page: &str,
        (path, today): (&str, Option<&str>),
        is_only_its_end: bool,
    ) -> bool {
        // `shop/cart` may be what an import, a route or a branch is called.
        let is_any_name = !name(&target.path).contains('.') && !target.path.ends_with('/');
        let is_vague = target.is_bare() || is_any_name || (is_only_its_end && is_aside(path));
        let is_still_used = || {
            (target.is_bare() || is_any_name)
                && self.today.spells(target.path.trim_start_matches("./"))
        };
        if is_about_us(page, path) || today.is_some_and(|it| is_about_us(page, it)) {
            // A command finds a bare name where it is run, and not in some folder below.
            let is_argument = sentence.layout == Layout::Command && target.is_bare();
            let is_chance = is_only_its_end && (is_argument || (is_any_name && is_aside(path)));
            return is_chance || (is_vague && (sentence.is_example || is_still_used()));
        }
        // The site of a manual is often built with the tool that it describes.
        let is_of_site = is_in_manual(path) && is_in_manual(page);
        let is_front_page = !page.contains('/');
        let is_run =
            sentence.layout == Layout::Command && !is_only_its_end && target.path.starts_with("./");
        // A reader's project may have a `src/app/page.tsx`, but hardly a longer path of ours.
        let is_unmistakable = !is_only_its_end && target.path.split('/').count() > 3;
        // A manual that leaves out folders speaks of what a template gives its reader.
        let is_template = is_only_its_end && path.split('/').any(|it| is_in(TEMPLATE_FOLDERS, it));
        (is_vague && !is_run)
            || is_template
            || is_of_site
            || (sentence.is_example && !is_aside(path) && !is_unmistakable)
            || (sentence.layout == Layout::Drawing && !is_front_page)
    }

    /// A link that broke because its page moved.
    fn left_behind(&self, target: &Target<'_>, reading: &Reading, age: &Age) -> Option<Fate> {
        let (step, from) =
            age.carried.as_ref().filter(|_| target.is_link() || target.path.starts_with("../"))?;
        self.today.paths.get(&reading.path)?;
        let message =
            format!("the link led to {} from {from}, and its page has moved", reading.path);
        let fate =
            Fate::gone(&reading.path, String::new(), *step, self.history.commit(*step, from, None));
        Some(Fate {
            replacement: target.respelt(reading, &reading.path),
            ..fate.moved(&reading.path, message)
        })
    }

    /// `None` for a file that is now made by a build, or by each user.
    fn departure(&self, target: &Target<'_>, reading: &Reading, end: Step) -> Result<Option<Fate>> {
        let path = &reading.path;
        let successor = self.successor(path, end)?;
        let is_ignored = || {
            self.history.git.run(&["check-ignore", "--quiet", "--no-index", "--", path], "").is_ok()
        };
        // A link is followed where there is no build, unless its page is built too.
        let may_be_built = !target.is_link() || is_in_manual(target.page);
        if successor.is_none() && may_be_built && is_ignored() {
            return Ok(None);
        }
        let fate =
            Fate::gone(path, format!("{path} is gone"), end, self.history.commit(end, path, None));
        let Some((new, is_certain)) = successor else { return Ok(Some(fate)) };
        let replacement = target.respelt(reading, &new).filter(|_| is_certain);
        Ok(Some(Fate { replacement, ..fate.moved(&new, format!("{path} is now {new}")) }))
    }
}

/// Whether a page speaks of the repository's own file, and not of its reader's.
fn is_about_us(page: &str, path: &str) -> bool {
    is_for_contributors(page)
        || (!own_folder(page).is_empty() && path.starts_with(own_folder(page)))
}
