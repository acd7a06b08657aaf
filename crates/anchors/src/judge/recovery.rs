//! The old text of anchors that came from a file, which holds none.
//!
//! It is sought by fingerprint and not by commit, so neither a rebase nor a squash loses it. Where
//! git lacks it, the anchor's sketch stands in.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;

use moorline_note_file::{Redrawn, Sketch};
use moorline_store::notes::{Anchor, AnchorKind, CodeSnapshot, Hash, NoteText};
use moorline_tree::ContentHash;
use moorline_tree::packing::{decode, encode};
use serde::{Deserialize, Serialize};

use super::{Outcome, compare};
use crate::tree_view::{Document, TreeView};
use crate::{Severity, State, Verdict};

const VERSIONS_READ: &str = "--max-count=400";
/// How many versions are parsed though their lines are not those of the sketch, as after formatting.
const UNLIKELY_VERSIONS_PARSED: usize = 8;

/// Some code as it stood in one version of its file.
#[derive(Serialize, Deserialize)]
struct OldCode {
    source: String,
    file: Hash,
    lines: (u32, u32),
    context_lines: Vec<(u32, u32)>,
}

fn lacks_source(anchor: &Anchor) -> bool {
    let seen = anchor.latest();
    seen.sketch.is_some() && seen.source.is_none() && !anchor.is_judged_on_existence()
}

fn latest_mut(anchor: &mut Anchor) -> &mut CodeSnapshot {
    anchor.confirmed.last_mut().unwrap_or(&mut anchor.written)
}

impl TreeView {
    /// [`Self::judge_note`] for a note whose anchors may lack their text.
    pub fn judge_with_history(&self, text: &NoteText) -> Vec<Verdict> {
        let is_intact = |anchor: &Anchor| {
            anchor
                .snapshots()
                .rev()
                .any(|it| matches!(self.in_own_file(anchor, it), Outcome::Intact(..)))
        };
        if !text.anchors.iter().any(lacks_source) || text.anchors.iter().all(is_intact) {
            return self.judge_note(text);
        }
        let mut text = NoteText { anchors: self.with_sources(&text.anchors), ..text.clone() };
        let mut verdicts = self.judge_note(&text);
        let redrawn: Vec<_> =
            text.anchors.iter().zip(&verdicts).map(|it| self.redraw(it.0, it.1, &text)).collect();
        if redrawn.iter().all(Option::is_none) {
            return verdicts;
        }
        for (anchor, old) in text.anchors.iter_mut().zip(&redrawn).filter(|it| it.1.is_some()) {
            latest_mut(anchor).source = old.as_ref().map(|it| it.text.clone());
        }
        for ((verdict, mut weighed), old) in
            verdicts.iter_mut().zip(self.judge_note(&text)).zip(redrawn)
        {
            if let Some(old) = old.filter(|it| !it.is_whole) {
                (weighed.diff, weighed.reason) = (None, verdict.reason.clone());
                if let Some(assessment) = &mut weighed.assessment {
                    let least = if old.lacks_a_telling_line {
                        Severity::Suspect
                    } else {
                        Severity::Incidental
                    };
                    assessment.severity = assessment.severity.max(least);
                    assessment.excerpt.clear();
                    weighed.severity = Some(assessment.severity);
                }
            }
            // The state is the fingerprints' to say.
            if weighed.state == verdict.state {
                *verdict = weighed;
            }
        }
        verdicts
    }

    fn redraw(&self, anchor: &Anchor, verdict: &Verdict, text: &NoteText) -> Option<Redrawn> {
        (lacks_source(anchor) && verdict.state == State::Changed).then_some(())?;
        // A file of someone else's must not be able to quote what git ignores.
        let document = self.document(&verdict.place.as_ref()?.path)?;
        (!self.is_private(&document).ok()?).then_some(())?;
        Sketch::read(anchor.latest().sketch.as_ref()?).redraw(verdict.today.as_ref()?, text)
    }

    /// The anchors, each with the text that it last accepted, as far as that can be had.
    pub fn with_sources(&self, anchors: &[Anchor]) -> Vec<Anchor> {
        let mut anchors = anchors.to_vec();
        for anchor in anchors.iter_mut().filter(|it| lacks_source(it)) {
            let Some(old) = self.old_code(anchor.kind, anchor.latest()) else { continue };
            let seen = latest_mut(anchor);
            // These say which lines of the text are its own.
            if !(seen.context_lines.is_empty() && old.context_lines.is_empty()) {
                (seen.file, seen.lines, seen.context_lines) =
                    (old.file, old.lines, old.context_lines);
            }
            seen.source = Some(old.source);
        }
        anchors
    }

    /// Keeps the anchors' text on this machine, for code that is changed again before a commit.
    pub fn keep_sources(&self, anchors: &[Anchor]) {
        for seen in anchors.iter().map(Anchor::latest) {
            if let Some(source) = seen.source.clone() {
                let (file, lines, context_lines) =
                    (seen.file, seen.lines, seen.context_lines.clone());
                self.keep(
                    self.cache_key(seen, ""),
                    &OldCode { source, file, lines, context_lines },
                );
            }
        }
    }

    fn old_code(&self, kind: AnchorKind, seen: &CodeSnapshot) -> Option<OldCode> {
        let (cache, key) = (self.cache.graph.tree().cache(), self.cache_key(seen, ""));
        if let Some(kept) = cache.get(&[key]).pop().flatten().and_then(|it| decode(&it).ok()) {
            return Some(kept);
        }
        let today = self.document(&seen.path).and_then(|it| self.code_in(kind, seen, &it));
        let found = today.or_else(|| {
            let is_shallow = self.checkout().common_dir()?.join("shallow").metadata().ok();
            let history = format!(
                "{} {:?}",
                self.checkout().head()?,
                is_shallow.and_then(|it| it.modified().ok())
            );
            let in_vain = self.cache_key(seen, &history);
            cache.get(&[in_vain]).pop()?.is_none().then_some(())?;
            let found = self.committed_code(kind, seen);
            if found.is_none() && self.deadline.check().is_ok() {
                cache.put(&[(in_vain, &[])]);
            }
            found
        })?;
        self.keep(key, &found);
        Some(found)
    }

    /// Of this clone alone, so that another's files cannot ask for its code.
    fn cache_key(&self, seen: &CodeSnapshot, history: &str) -> ContentHash {
        let CodeSnapshot { path, key, fingerprint, context, edition, .. } = seen;
        let (clone, is_masked) =
            (self.checkout().main_folder().display(), self.cache.masks_credentials);
        let code = format!("{} {} {edition} {is_masked}", fingerprint.0, context.0);
        ContentHash::of(["old code", &clone.to_string(), path, key, &code, history])
    }

    fn keep(&self, key: ContentHash, old: &OldCode) {
        if let Ok(bytes) = encode(old) {
            self.cache.graph.tree().cache().put(&[(key, &bytes)]);
        }
    }

    fn code_in(
        &self,
        kind: AnchorKind,
        seen: &CodeSnapshot,
        document: &Arc<Document>,
    ) -> Option<OldCode> {
        let (Some(span), true) = compare(kind, seen, &document.as_for(seen)) else { return None };
        let source =
            if seen.edition == 0 { self.shown_own_text(&span) } else { self.shown_text(&span) }?;
        Some(OldCode {
            source,
            file: document.hash(),
            lines: span.lines,
            context_lines: span.context_lines,
        })
    }

    /// Tries the file's versions, newest first.
    fn committed_code(&self, kind: AnchorKind, seen: &CodeSnapshot) -> Option<OldCode> {
        let git = |arguments: &[&str]| {
            let mut command = self.checkout().git_command();
            // A partial clone would fetch what it lacks.
            command
                .env("GIT_ALLOW_PROTOCOL", "")
                .arg("--literal-pathspecs")
                .args(arguments)
                .stderr(Stdio::null());
            command
        };
        let walk = ["rev-list", "--full-history", VERSIONS_READ, "HEAD", "--", &seen.path];
        let mut log = git(&walk).stdout(Stdio::piped()).spawn().ok()?;
        let commits = log
            .stdout
            .take()
            .into_iter()
            .flat_map(|it| BufReader::new(it).lines().map_while(Result::ok));
        let (sketch, mut unlikely) = (Sketch::read(seen.sketch.as_deref().unwrap_or_default()), 0);
        let found = commits.take_while(|_| self.deadline.check().is_ok()).find_map(|commit| {
            let blob = git(&["cat-file", "blob", &format!("{commit}:{}", seen.path)]).output().ok();
            let bytes = blob.filter(|it| it.status.success())?.stdout;
            let document = Arc::new(Document::of_bytes(&self.cache.graph, &seen.path, &bytes));
            let is_likely = document.is_exactly(seen.file) || sketch.fits(document.text()?);
            unlikely += usize::from(!is_likely);
            (is_likely || unlikely <= UNLIKELY_VERSIONS_PARSED)
                .then(|| self.code_in(kind, seen, &document))?
        });
        let _ = (log.kill(), log.wait());
        found
    }
}
