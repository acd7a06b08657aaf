//! Finding code by a name, a question or a whole report.
//!
//! The index holds one document for each file, and its pipeline puts forward the likeliest. Those
//! few are then read, which shows what no posting does: the function that has the words, their
//! order, and what is declared. So an index is small, and needs at most one vector for a file.

mod blocks;
pub(crate) mod documents;
mod neighbours;
mod question;
mod ranking;
pub(crate) mod reading;
mod retrieve;
mod shortlist;
mod standing;

use moorline_scoring::code::Scanner;
use moorline_tree::Result;

pub use self::question::Question;
use self::reading::ReadFile;
pub use self::retrieve::{Found, Retrieved};
use self::shortlist::{Candidate, Worths};
use crate::Reader;

/// The files that answer a question.
pub(crate) struct Search {
    /// Best first.
    pub(crate) files: Vec<ReadFile>,
    /// Those that matched too faintly to be read, in the index's order.
    unread: Vec<Candidate>,
    worths: Worths,
    pub(crate) degraded: Vec<String>,
}

impl Reader<'_> {
    /// Ranks the likeliest files, and lists up to `depth` more.
    pub(crate) fn search(&self, question: &Question, depth: usize) -> Result<Search> {
        let shortlist = self.shortlist(question, depth)?;
        let (mut scanner, shared) = (Scanner::new(&question.words), self.shared_claims()?);
        let read = |it| self.read_file(it, &mut scanner, &shortlist.worths, &shared);
        let mut files = shortlist.chosen.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        let coverage = ranking::coverage(&files);
        ranking::rank(&mut files, question, coverage);
        self.credit_neighbours(&mut files)?;
        ranking::rank(&mut files, question, coverage);
        self.order_by_meaning(&mut files, question, coverage);
        Ok(Search {
            files,
            unread: shortlist.others,
            worths: shortlist.worths,
            degraded: question.degraded.iter().cloned().chain(shortlist.degraded).collect(),
        })
    }
}
