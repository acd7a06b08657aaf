//! English words that say nothing about a query's subject. Documents keep them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const WORDS: &str = "a about after again all also am an and any are as at be because been before being \
    between both but by can could d did didn do does doesn doing don during each for from had has have \
    having he her here hers herself him himself his how i if in into is isn it its itself just ll m me \
    my myself no nor not of on or other our ours re s she should so some such t than that the their \
    theirs them themselves then there these they this those through to too us ve very was wasn we were \
    what when where which while who whom whose why will with would you your yours yourself";

pub(super) fn is_stop_word(folded: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    SET.contains(folded)
}
