//! One pass over some pages: what plainly holds, then what is remembered, and only then the past.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use moorline_anchors::{Conflict, Result, State};
use moorline_tree::{Checkout, ContentHash};
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Pages;
use crate::cache::{Moment, Remembered};
use crate::fate::{
    Fate, Judge, Name, Origins, Subjects, Target, Wanted, is_imported_from_elsewhere,
};
use crate::history::{Ages, Since, Step};
use crate::listing::Listed;
use crate::page::{Kind, Reference, Sentence, Source, is_for_contributors};

/// Which sentences to judge, and how closely.
pub(crate) struct Pass<'a> {
    pub(crate) pages: &'a Pages,
    pub(crate) moment: &'a Moment,
    pub(crate) picks: &'a (dyn Fn(&Sentence) -> bool + Sync),
    /// Whether what is only suspect is moored too.
    pub(crate) in_earnest: bool,
    /// Spares looking at what this work cannot have broken.
    pub(crate) since: Option<&'a Since>,
}

/// What a pass found in one page.
#[derive(Default)]
pub(crate) struct Outcome<'p> {
    pub(crate) fates: Vec<(Spot<'p>, Fate)>,
    /// The lines that begin the sentences which name something of this repository.
    pub(crate) judged: FxHashSet<(u32, u32)>,
    /// Whether any of that is code, of which more is known than that it exists.
    pub(crate) names_code: bool,
    /// What is not there, and is not known ever to have been.
    pub(crate) unknown: Vec<&'p Reference>,
    sought: Vec<Sought<'p>>,
}

/// A reference in its sentence.
#[derive(Clone, Copy)]
pub(crate) struct Spot<'p> {
    pub(crate) sentence: &'p Sentence,
    pub(crate) reference: &'p Reference,
}

/// A name that is to be looked for in the past.
struct Sought<'p> {
    spot: Spot<'p>,
    name: Name<'p>,
    key: ContentHash,
}

impl<'p> Outcome<'p> {
    fn count(&mut self, sentence: &Sentence) {
        self.judged.extend(sentence.references.first().map(|it| (it.line, it.offset)));
    }

    fn add(&mut self, spot: Spot<'p>, fates: Vec<Fate>) {
        if fates.is_empty() {
            self.unknown.push(spot.reference);
        } else {
            self.count(spot.sentence);
        }
        self.fates.extend(fates.into_iter().map(|it| (spot, it)));
    }
}

impl Pass<'_> {
    /// In the order of the pages.
    pub(crate) fn run<'p>(&self, pages: &'p [Listed]) -> Result<Vec<Outcome<'p>>> {
        let mut outcomes = in_parallel(pages, |it| self.page(it))?;
        if let Some(judge) = self.judge() {
            self.seek_names(judge, pages, &mut outcomes)?;
            let each = pages.par_iter().zip(&mut outcomes);
            each.filter(|it| Source::of(&it.0.path) == Source::Docs).for_each(
                |(listed, outcome)| {
                    doubt_outlived(judge, listed, outcome);
                    if !is_for_contributors(&listed.path) {
                        self.doubt_foreign_names(judge, listed, outcome);
                    }
                },
            );
        }
        Ok(outcomes)
    }

    /// Doubts what a manual shows to be another package's now.
    fn doubt_foreign_names(&self, judge: Judge<'_>, listed: &Listed, outcome: &mut Outcome<'_>) {
        let ages = Ages::new(judge.history, &listed.path, listed.times);
        let is_gone = |(spot, fate): &&mut (Spot<'_>, Fate)| {
            fate.is_certain && fate.state == State::Missing && spot.reference.kind == Kind::Name
        };
        for (spot, fate) in outcome.fates.iter_mut().filter(is_gone) {
            let origins = Origins::of(judge.today, &listed.path, spot.written());
            let key = self.key(listed, *spot, format!("{} {:?}", fate.step, origins.0).as_bytes());
            let doubted = self.recall(&key, |_| true).unwrap_or_else(|| {
                let last = origins.last_written(&ages);
                let doubted = (last >= fate.step).then(|| fate.clone());
                self.remember(key, last.max(fate.step), Vec::from_iter(doubted))
            });
            if !doubted.is_empty()
                || is_imported_from_elsewhere(judge.today, &listed.path, spot.written())
            {
                fate.doubt();
            }
        }
    }

    fn judge(&self) -> Option<Judge<'_>> {
        let history = self.moment.history.as_ref().ok()?;
        Some(Judge { tree: &self.pages.view, today: &self.moment.today, history })
    }

    fn checkout(&self) -> &Checkout {
        self.pages.tree.checkout()
    }

    fn page<'p>(&self, listed: &'p Listed) -> Result<Outcome<'p>> {
        let past = self.judge().map(|it| (it, Ages::new(it.history, &listed.path, listed.times)));
        let (today, mut outcome) = (&self.moment.today, Outcome::default());
        for sentence in listed.page.sentences.iter().filter(|it| (self.picks)(it)) {
            self.pages.deadline.check()?;
            let target = |reference| Target::of(reference, &listed.path, self.checkout());
            let holds = |reference| {
                target(reference).is_some_and(|it| it.plainly_holds(today, self.checkout()))
            };
            for reference in &sentence.references {
                let spot = Spot { sentence, reference };
                match (target(reference), &past) {
                    (Some(target), _) if target.plainly_holds(today, self.checkout()) => {
                        outcome.count(sentence);
                    }
                    (Some(target), Some((judge, ages))) => {
                        outcome.add(spot, self.path(judge, ages, listed, spot, &target)?);
                    }
                    (Some(_), None) => outcome.unknown.push(reference),
                    (None, _) => {}
                }
                let is_path_too = |other| {
                    reference.kind != Kind::Path && is_twin(reference, other) && holds(other)
                };
                match Name::lacking(reference, &listed.path, today) {
                    Some(_) if sentence.references.iter().any(is_path_too) => {}
                    Some(name) => self.name(listed, spot, name, &mut outcome),
                    None if matches!(reference.kind, Kind::Name | Kind::Flag | Kind::Task(_)) => {
                        outcome.count(sentence);
                        outcome.names_code = true;
                    }
                    None => {}
                }
            }
            if let Some((judge, ages)) = &past {
                self.sentence(judge, ages, listed, sentence, &mut outcome)?;
            }
        }
        Ok(outcome)
    }

    fn path(
        &self,
        judge: &Judge<'_>,
        ages: &Ages<'_>,
        listed: &Listed,
        spot: Spot<'_>,
        target: &Target<'_>,
    ) -> Result<Vec<Fate>> {
        let Some(namesakes) = judge.namesakes(target) else { return Ok(Vec::new()) };
        let key = self.key(listed, spot, &namesakes.0);
        let is_there = |path: &str| judge.today.paths.get(path).is_some();
        if let Some(fates) = self.recall(&key, is_there) {
            return Ok(fates);
        }
        let age = ages.of_name(spot.written());
        let fate = judge.path_fate(target, spot.sentence, &age, &listed.path)?;
        // A link is broken whatever its author knew.
        let is_meant = |it: &Fate| {
            spot.reference.kind == Kind::Path
                && it.step == ages.of_sentence(&spot.sentence.text).step
        };
        let fates = Vec::from_iter(fate.map(|it| {
            let is_meant = is_meant(&it);
            it.doubted(is_meant)
        }));
        Ok(self.remember(key, age.step, fates))
    }

    fn name<'p>(&self, listed: &Listed, spot: Spot<'p>, name: Name<'p>, outcome: &mut Outcome<'p>) {
        let key = self.key(listed, spot, name.word.as_bytes());
        let is_there = |place: &str| {
            let (path, qualname) = place.split_once("::").unwrap_or((place, ""));
            self.moment.today.text(path).contains(qualname.rsplit('.').next().unwrap_or(qualname))
        };
        match self.recall(&key, is_there) {
            Some(fates) => outcome.add(spot, fates),
            None if self.judge().is_some() => outcome.sought.push(Sought { spot, name, key }),
            None => outcome.unknown.push(spot.reference),
        }
    }

    fn sentence<'p>(
        &self,
        judge: &Judge<'_>,
        ages: &Ages<'_>,
        listed: &Listed,
        sentence: &'p Sentence,
        outcome: &mut Outcome<'p>,
    ) -> Result<()> {
        let Some(subjects) = Subjects::of(sentence, &listed.path, judge.today, self.checkout())
        else {
            return Ok(());
        };
        let is_touched = |since: &Since| {
            subjects
                .files()
                .any(|it| judge.history.versions(it).last().is_some_and(|it| it.step > since.step))
        };
        let names =
            sentence.references.iter().filter(|it| !matches!(it.kind, Kind::Link | Kind::Hosted));
        let Some(reference) =
            names.chain(&sentence.references).next().filter(|_| self.since.is_none_or(is_touched))
        else {
            return Ok(());
        };
        let spot = Spot { sentence, reference };
        let key = self.key(
            listed,
            spot,
            &[&subjects.hash(judge.today).0[..], &[u8::from(self.in_earnest)]].concat(),
        );
        let fates = if let Some(fates) = self.recall(&key, |_| true) {
            fates
        } else {
            let written = ages.of_sentence(&sentence.text).step;
            let mut fates = judge.sentence_fates(sentence, &subjects, written, self.in_earnest)?;
            // Rewording a sentence does not vouch for a value that it had already.
            if !fates.iter().any(|it| it.is_certain) && sentence.note.contains(char::is_numeric) {
                let first = Some(ages.of_name(&reference.text).step).filter(|it| *it < written);
                let older = first.map(|it| judge.sentence_fates(sentence, &subjects, it, false));
                fates.extend(
                    older
                        .transpose()?
                        .into_iter()
                        .flatten()
                        .filter(|it| it.is_certain && !it.conflicts.is_empty()),
                );
            }
            self.remember(key, written, fates)
        };
        for fate in fates {
            let reference =
                sentence.references.iter().find(|it| it.text == fate.name).unwrap_or(reference);
            outcome.add(Spot { sentence, reference }, vec![fate]);
        }
        Ok(())
    }

    fn seek_names<'p>(
        &self,
        judge: Judge<'_>,
        pages: &'p [Listed],
        outcomes: &mut [Outcome<'p>],
    ) -> Result<()> {
        let (history, deadline) = (judge.history, &self.pages.deadline);
        let mut sought: Vec<Vec<Sought<'p>>> =
            outcomes.iter_mut().map(|it| std::mem::take(&mut it.sought)).collect();
        if let Some(since) = self.since {
            let words = sought.iter().flatten().map(|it| it.name.word.as_str()).collect();
            let touched = judge.touched_since(since.step, &words, deadline)?;
            let touched: FxHashSet<String> = touched.into_iter().map(str::to_owned).collect();
            for names in &mut sought {
                names.retain(|it| touched.contains(&it.name.word));
            }
        }
        let dated = sought.par_iter().zip(pages).enumerate().with_max_len(1).flat_map_iter(
            |(at, (names, listed))| {
                let ages = Ages::new(history, &listed.path, listed.times);
                names.iter().take_while(|_| deadline.check().is_ok()).map(move |it| {
                    let (first, written) = (
                        ages.of_name(it.spot.written()).step,
                        ages.of_sentence(&it.spot.sentence.text).step,
                    );
                    // A page is often a commit ahead of its code, and a merged branch was behind.
                    let steps = [first, first + 1, written].into_iter().chain(history.fork(first));
                    (at, it, steps.collect::<Vec<Step>>())
                })
            },
        );
        let dated: Vec<_> = dated.collect();
        deadline.check()?;
        if dated.is_empty() {
            return Ok(());
        }
        let wanted: Vec<_> =
            dated.iter().map(|it| Wanted { name: &it.1.name, steps: &it.2 }).collect();
        let holders = judge.holders(&wanted, deadline)?;
        let found: Vec<_> = dated.iter().zip(&holders).collect();
        let judged = in_parallel(&found, |((at, it, steps), holders)| {
            deadline.check()?;
            let fate = judge.name_fate(&it.name, it.spot.sentence, holders)?;
            // What the commit that wrote the sentence took away, it may have named on purpose.
            let fate = fate.filter(|fate| fate.step != steps[0]).map(|fate| {
                let is_meant = fate.step == steps[2];
                fate.doubted(is_meant)
            });
            let written = steps[0].max(steps[2]);
            Ok((*at, it.spot, self.remember(it.key, written, Vec::from_iter(fate))))
        });
        for (at, spot, fates) in judged? {
            outcomes[at].add(spot, fates);
        }
        Ok(())
    }

    fn key(&self, listed: &Listed, spot: Spot<'_>, more: &[u8]) -> ContentHash {
        let history = self.moment.history.as_ref().ok();
        // Only its time dates a page that git does not have.
        let is_tracked = history.is_some_and(|it| it.had(&listed.path, it.now() - 1));
        let times = (!is_tracked).then_some(listed.times);
        let Spot { sentence, reference } = spot;
        let sort = format!("{:?} {times:?} {}", reference.kind, self.pages.cache.masks_credentials);
        let texts = [&*listed.path, &sentence.text, &sentence.note, &reference.text, &sort];
        ContentHash::of(texts.into_iter().map(str::as_bytes).chain([more]))
    }

    /// What an earlier pass found, unless the history is another or what moved has moved again.
    fn recall(&self, key: &ContentHash, is_there: impl Fn(&str) -> bool) -> Option<Vec<Fate>> {
        let Remembered { rests_on: (step, id), fates } =
            self.pages.cache.fates.get(&self.pages.tree, key)?;
        let stands = self.judge()?.history.id(step) == Some(id);
        (stands && fates.iter().filter_map(|it| it.moved_to.as_deref()).all(is_there))
            .then_some(fates)
    }

    fn remember(&self, key: ContentHash, written: Step, fates: Vec<Fate>) -> Vec<Fate> {
        let Some(Judge { history, .. }) = self.judge() else { return fates };
        let step = fates.iter().map(|it| it.step).fold(written + 1, Step::max);
        // Once time is up, a verdict is only `unchecked`.
        let is_final =
            step < history.now() && !history.lacks_blobs() && self.pages.deadline.check().is_ok();
        if let Some(id) = history.id(step).filter(|_| is_final) {
            let remembered = Remembered { rests_on: (step, id), fates: fates.clone() };
            self.pages.cache.fates.put(&self.pages.tree, key, remembered);
        }
        fates
    }
}

impl Spot<'_> {
    /// The reference as far as it stands on the page: a drawing gives only a path's last part.
    fn written(&self) -> &str {
        let text = self.reference.text.as_str();
        if self.sentence.layout == crate::page::Layout::Drawing {
            crate::path_index::name(text)
        } else {
            text
        }
    }
}

/// A name that a well-kept page has gone on using for long is more often the reader's, or another
/// package's, than a mistake.
fn doubt_outlived(judge: Judge<'_>, listed: &Listed, outcome: &mut Outcome<'_>) {
    for (spot, fate) in outcome.fates.iter_mut().filter(|it| it.1.is_certain) {
        let text = &spot.reference.text;
        let is_name = match spot.reference.kind {
            Kind::Name | Kind::Flag => true,
            Kind::Path => !text.contains('/'),
            // A site's addresses may be set by each page, or redirected.
            Kind::Link => text.starts_with('/') && !text.contains('#'),
            _ => false,
        };
        let is_other_name =
            |it: &Conflict| !it.note_says.contains(|it: char| it == '(' || it.is_numeric());
        let is_lost = fate.state == State::Missing
            || spot.reference.kind == Kind::Link
            || fate.conflicts.iter().any(is_other_name);
        if is_name && is_lost && judge.history.has_outlived(&listed.path, fate.step) {
            fate.doubt();
        }
    }
}

/// On threads of its own. Mooring waits for rayon's, which would meanwhile take up further items on
/// the same stack.
fn in_parallel<'i, T: Sync, R: Send>(
    items: &'i [T],
    work: impl Fn(&'i T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        for (at, item) in turns.map_while(|at| Some((at, items.get(at)?))) {
            let result = work(item);
            done.lock().push((at, result));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(items.len()) {
            scope.spawn(take_turns);
        }
        take_turns();
    });
    let mut done = done.into_inner();
    done.sort_by_key(|it| it.0);
    done.into_iter().map(|it| it.1).collect()
}

/// Whether they are two readings of one word.
fn is_twin(one: &Reference, other: &Reference) -> bool {
    (one.line, one.offset) == (other.line, other.offset) && one.kind != other.kind
}
