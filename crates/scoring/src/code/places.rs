//! The files and lines that a question names, as stack traces, compilers and links write them.

/// A trace of endless recursion is cut here.
const MOST_PLACES: usize = 200;
const LONGEST_CONTEXT: usize = 400;

/// What may stand between a path and the number of its line.
const BEFORE_LINES: [&str; 7] = [":line ", ":", "\", line ", ", line ", " on line ", "#L", "("];

/// What may be a file's path. Most are not, like `cart.total`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// With `/` between its parts. It may start anywhere, on any machine.
    pub path: String,
    /// The line in that file.
    pub line: Option<u32>,
    /// The rest of the frame, which may name the function.
    pub context: String,
}

impl Place {
    /// How many of the last parts of `path` it spells, if it can mean that file.
    pub fn agreement(&self, path: &str) -> Option<usize> {
        let pairs = || self.path.rsplit('/').zip(path.rsplit('/'));
        let same = pairs().take_while(|(one, other)| one == other).count();
        // Another package's `utils.py` is not this tree's.
        (same > 1 || same == pairs().count()).then_some(same)
    }
}

/// The places in `text`, the innermost frames first.
pub(super) fn places(text: &str) -> Vec<Place> {
    let (mut outward, mut inward) = (Vec::new(), Vec::new());
    for line in text.lines() {
        // Python's traces end at the fault, and all others start there.
        let is_python = line.trim_start().starts_with("File \"");
        if is_python { &mut inward } else { &mut outward }.extend(places_in(line));
    }
    inward.reverse();
    inward.append(&mut outward);
    let mut seen = rustc_hash::FxHashSet::default();
    inward.retain(|place| seen.insert((place.path.clone(), place.line)));
    // Those with a line are surely files.
    inward.sort_by_key(|place| place.line.is_none());
    inward.truncate(MOST_PLACES);
    inward
}

fn places_in(line: &str) -> impl Iterator<Item = Place> {
    let ends_path = |it: char| !it.is_alphanumeric() && !"_-./\\".contains(it);
    let mut end = 0;
    line.split_inclusive(ends_path).filter_map(move |piece| {
        let start = end;
        end += piece.len();
        let path = piece.trim_end_matches(ends_path).trim_end_matches('.');
        let (stem, ending) = path.rsplit_once('.')?;
        let is_ending = ending.starts_with(char::is_alphabetic) && !ending.contains(['/', '\\']);
        let after = &line[start + path.len()..];
        let number = |mark: &&str| {
            after.strip_prefix(mark)?.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
        };
        let before = &line[line.ceil_char_boundary(start.saturating_sub(LONGEST_CONTEXT))..start];
        (is_ending && !stem.is_empty()).then(|| Place {
            path: path.replace('\\', "/").trim_start_matches(['.', '/']).to_owned(),
            line: BEFORE_LINES.iter().find_map(number),
            context: format!("{before} {}", &after[..after.floor_char_boundary(LONGEST_CONTEXT)]),
        })
    })
}
