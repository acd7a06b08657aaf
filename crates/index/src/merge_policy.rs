//! When small segments or blocks become one.

/// A merge makes each of its parts at least this much larger, so a byte is rewritten only a few times.
const GROWTH: u64 = 6;

/// How many of the last `sizes` to merge into one of at most `cap`, if any.
pub(crate) fn tail_to_merge(sizes: &[u64], cap: u64) -> Option<usize> {
    let (mut total, mut largest, mut chosen) = (0, 0, None);
    let newest = *sizes.last()?;
    for (count, &size) in (1..).zip(sizes.iter().rev()) {
        total += size;
        largest = largest.max(size);
        if total > cap {
            break;
        }
        // Crumbs before a large part would otherwise wait until that part is merged.
        let sweeps_crumbs = count > 2 && total - newest < newest / 2;
        if count > 1 && (total >= largest * GROWTH || sweeps_crumbs) {
            chosen = Some(count);
        }
    }
    chosen
}
