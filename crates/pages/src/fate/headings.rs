//! The heading that a link leads to.

use moorline_formats::markdown::is_markdown;

use super::{Fate, Judge, Target};
use crate::history::{Age, run_length, until};
use crate::page::has_heading;
use crate::today::Today;

/// A page that takes in another has its headings too.
const INCLUDES: [&str; 6] =
    ["--8<--", "{!", "<!--@include", "{% include", "{{#include", "{include}"];

impl Target<'_> {
    pub(super) fn has_its_heading(&self, today: &Today, file: &str) -> bool {
        let fragment = self.fragment.as_ref().filter(|_| is_markdown(file));
        fragment.is_none_or(|it| {
            let text = today.text(file);
            has_heading(&text, it) || INCLUDES.iter().any(|mark| text.contains(mark))
        })
    }
}

impl Judge<'_> {
    pub(super) fn heading_fate(&self, target: &Target<'_>, file: &str, age: &Age) -> Option<Fate> {
        let fragment = target.fragment.as_ref()?;
        let versions = self.history.versions(file);
        let versions = &versions[until(versions, age.step).len().saturating_sub(1)..];
        let has = |at: usize| has_heading(&self.history.text(file, versions[at].blob), fragment);
        if versions.is_empty() || !has(0) {
            return None;
        }
        let step = versions.get(run_length(versions.len(), has))?.step;
        let message = format!("{file} no longer has the heading #{fragment}");
        Some(Fate::gone(file, message, step, self.history.commit(step, file, Some("#"))))
    }
}
