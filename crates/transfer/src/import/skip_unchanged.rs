//! Leaving out the records that are not ahead of the store's: first on a snapshot, so that they
//! are never analysed, and again under the lock, so that what an agent wrote meanwhile stays.

use moorline_memory::Result;
use moorline_memory::notes::ImportOutcome;
use moorline_store::Tx;

use super::Report;

pub(super) struct SkipUnchanged<'a, J> {
    pub(super) kind: &'static str,
    pub(super) report: &'a mut Report,
    /// What would become of each record.
    pub(super) judge: J,
}

impl<J> SkipUnchanged<'_, J> {
    /// Says whether any record is left to write.
    pub(super) fn preview<T>(&mut self, tx: &Tx<'_>, records: &mut Vec<T>) -> Result<bool>
    where
        J: Fn(&Tx<'_>, &[T]) -> Result<Vec<ImportOutcome>>,
    {
        let dry_run = self.report.dry_run;
        self.sift(tx, records, dry_run).map(|()| !dry_run && !records.is_empty())
    }

    pub(super) fn decide<T>(&mut self, tx: &Tx<'_>, records: &mut Vec<T>) -> Result<()>
    where
        J: Fn(&Tx<'_>, &[T]) -> Result<Vec<ImportOutcome>>,
    {
        self.sift(tx, records, true)
    }

    /// Each record is counted once: when it is left out, or when the verdict `is_final`.
    fn sift<T>(&mut self, tx: &Tx<'_>, records: &mut Vec<T>, is_final: bool) -> Result<()>
    where
        J: Fn(&Tx<'_>, &[T]) -> Result<Vec<ImportOutcome>>,
    {
        let outcomes = (self.judge)(tx, records)?;
        for (record, outcome) in std::mem::take(records).into_iter().zip(outcomes) {
            let is_ahead = matches!(outcome, ImportOutcome::Added | ImportOutcome::Updated);
            if is_final || !is_ahead {
                self.report.count(self.kind, outcome);
            }
            records.extend(is_ahead.then_some(record));
        }
        Ok(())
    }
}
