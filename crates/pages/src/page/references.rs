//! Which of a sentence's mentions are worth checking, and where they stand.

use moorline_statement::words::{is_letter, occurrences};
use moorline_statement::{Cue, Denial, Mention, Shape, Statement};

use super::code_blocks::PROGRAMS;
use super::{Kind, is_in};

/// A name with such an ending is a file's and nothing else.
const FILE_ENDINGS: &str = "c cc cfg cjs conf cpp cs css dart ex exs go gradle h hpp html ini java js \
    json jsonc jsx kt kts lock lua md mdc mdx mjs mts php png properties proto ps1 py rb rs rst scala \
    scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml";
const USING: &str = "use uses using with via by";

/// Its offset in the sentence, its spelling and its sort.
type Found = (usize, String, Kind);

pub(super) fn find(sentence: &str, is_command: bool) -> Vec<Found> {
    let is_prose = |it: char| it.is_lowercase() || " ,'".contains(it);
    if !is_command && sentence.trim().trim_end_matches('.').chars().skip(1).all(is_prose) {
        return Vec::new();
    }
    let note =
        if is_command { format!("`{}`", sentence.replace('`', " ")) } else { sentence.into() };
    let mut found = whole_paths(sentence, is_command);
    let taken: Vec<_> = found.iter().map(|it| it.0..it.0 + it.1.len()).collect();
    for mention in Statement::of("", note.trim_start()).mentions {
        let places = occurrences(sentence, &mention.text)
            .filter(|at| stands_alone(sentence, *at, &mention.text))
            .filter(|at| !taken.iter().any(|it| it.contains(at)));
        for at in places.filter(|_| mention.denial != Denial::Direct || is_command) {
            let place =
                Place { before: &sentence[..at], after: &sentence[at + mention.text.len()..] };
            let kinds = kinds(&mention, &place, is_command);
            found.extend(kinds.into_iter().map(|kind| (at, mention.text.clone(), kind)));
        }
    }
    found
}

/// The sentence on either side of a mention.
struct Place<'a> {
    before: &'a str,
    after: &'a str,
}

impl Place<'_> {
    fn follows_a_refusal(&self) -> bool {
        let clause = self.before.rsplit([',', ';']).next().unwrap_or_default().to_lowercase();
        ["instead of ", "rather than "].iter().any(|it| clause.contains(it))
    }
}

fn kinds(mention: &Mention, place: &Place<'_>, is_command: bool) -> Vec<Kind> {
    let text = mention.text.as_str();
    let is_variable = text.contains('_') && !text.contains(char::is_lowercase);
    let is_marked = mention.is_marked && !is_command;
    let ending = text.split([':', '#']).next().and_then(|it| it.rsplit_once('.')).map(|it| it.1);
    let is_file = ending.is_some_and(|it| is_in(FILE_ENDINGS, it)) && !place.after.starts_with('(');
    let has_version = mention.cue == Cue::Version;
    let package = Kind::Package { has_version };
    match &mention.shape {
        // What the reader is told not to use need not exist.
        _ if place.follows_a_refusal() => Vec::new(),
        // A task of a module stands in that module's file.
        Shape::Task(runner) if runner == "just" && text.contains("::") => Vec::new(),
        Shape::Task(runner) if mention.is_in_snippet => vec![Kind::Task(runner.clone())],
        Shape::Path if text.starts_with('@') && !is_file => vec![package],
        Shape::Path => vec![Kind::Path],
        Shape::Name if mention.may_be_product() && is_file => vec![package],
        Shape::Name if is_file || text.starts_with('.') && !place.after.starts_with('(') => {
            if is_file {
                vec![Kind::Path]
            } else {
                vec![Kind::Path, Kind::Name]
            }
        }
        Shape::Flag if !mention.is_in_snippet || is_own_flag(place) => vec![Kind::Flag],
        // What is piped from an address is not this repository's code.
        _ if is_command && place.before.contains("://") && place.before.contains('|') => Vec::new(),
        _ if is_command => Vec::from_iter(is_variable.then_some(Kind::Name)),
        Shape::Word if is_marked && text.ends_with("file") => vec![Kind::Path],
        Shape::Word | Shape::Hyphenated | Shape::Name if has_version && !is_variable => {
            if is_marked { vec![Kind::Name, package] } else { vec![package] }
        }
        Shape::Word | Shape::Hyphenated | Shape::Name if is_marked => {
            let path =
                (mention.shape == Shape::Hyphenated || ending.is_some()).then_some(Kind::Path);
            let package = (mention.cue == Cue::Package).then_some(package);
            [Some(Kind::Name), path, package].into_iter().flatten().collect()
        }
        Shape::Name if !mention.may_be_product() => vec![Kind::Name],
        Shape::Word | Shape::Name if text.starts_with(char::is_uppercase) => {
            let previous = place.before.split_whitespace().next_back().unwrap_or_default();
            Vec::from_iter(is_in(USING, &previous.to_lowercase()).then_some(package))
        }
        _ => Vec::new(),
    }
}

/// Whether a flag in a command is given to something other than a well-known program.
fn is_own_flag(place: &Place<'_>) -> bool {
    let command = place.before.rsplit(['`', '|', ';', '&']).next().unwrap_or_default();
    let mut words = command.split_whitespace().skip_while(|it| it.contains('=') || *it == "sudo");
    let is_known = words.next().is_none_or(|it| is_in(PROGRAMS, it) || it.starts_with('-'));
    !is_known || words.any(|it| it == "--" || is_in("py sh", crate::path_index::ending(it)))
}

/// Not a piece of a longer path, a pattern or a name with a placeholder.
fn stands_alone(sentence: &str, at: usize, text: &str) -> bool {
    let (before, after) = (&sentence[..at], &sentence[at + text.len()..]);
    let is_emphasis =
        |stars: &str, rest: &str| stars.len() - rest.len() == 2 && !text.contains('/');
    let in_code = before.replace("``", "`").matches('`').count() % 2 == 1;
    let has_star = (before.ends_with('*') && !is_emphasis(before, before.trim_end_matches('*')))
        || (after.starts_with('*') && !is_emphasis(after, after.trim_start_matches('*')));
    let goes_on = after.strip_prefix(['.', '-']).is_some_and(|it| it.starts_with(is_letter));
    let is_open = text.ends_with(['_', '/']) && after.starts_with(['<', '{', '[']);
    !(before.ends_with(['/', '}', '-', '~', '\\'])
        || (before.ends_with(['>', ']', ')']) && text.starts_with(['/', '.', '_']))
        || before.strip_suffix('.').is_some_and(|it| it.ends_with(is_letter))
        || after.starts_with('/')
        || after.starts_with("-<")
        || (before.ends_with(" <") && after.starts_with('>'))
        || goes_on
        || (is_open && !text.ends_with('/'))
        || (has_star && in_code && !text.ends_with('/')))
}

/// Paths with letters that end a note's tokens, such as `app/[id]/+page.ts`, and the folder of a
/// pattern such as `src/api/*.py`.
fn whole_paths(sentence: &str, is_command: bool) -> Vec<Found> {
    let (mut found, mut at) = (Vec::new(), 0);
    for (piece, is_code) in sentence.split('`').zip([false, true].into_iter().cycle()) {
        let is_odd = piece.contains(['[', '(', '+']) && piece.contains('/');
        let is_path = piece.chars().all(|it| is_letter(it) || "/.-[]()+@".contains(it));
        let is_file = piece.rsplit_once('.').is_some_and(|it| is_in(FILE_ENDINGS, it.1));
        if is_code && !is_command && is_odd && is_path && (is_file || piece.ends_with('/')) {
            found.push((at, piece.to_owned(), Kind::Path));
        }
        at += piece.len() + 1;
    }
    found
}

/// What sort of reference a link's target is, unless it leads out of the repository.
pub(super) fn link(target: &str) -> Option<Kind> {
    if target.starts_with("https://") {
        let is_file = ["/blob/", "/tree/", "/raw/", "//raw."].iter().any(|it| target.contains(it));
        return is_file.then_some(Kind::Hosted);
    }
    let first = target.split(['/', '#']).next().unwrap_or_default();
    let is_elsewhere = first.contains(':') || target.starts_with("//") || target.contains('{');
    (!is_elsewhere && target.len() > 1).then_some(Kind::Link)
}

/// The setting that "Default: 3" is about, where the heading above is its name.
pub(super) fn subject<'h>(sentence: &str, heading: &'h str) -> Option<&'h str> {
    let name = heading.trim_matches('`');
    let states_default = sentence.trim_start_matches([' ', '*', '_']).starts_with("Default");
    let is_name = !name.is_empty() && name.chars().all(|it| is_letter(it) || ".-".contains(it));
    (states_default && is_name).then_some(name)
}
