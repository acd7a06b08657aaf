//! The outlined languages. Each has a fixture: a file, the same as a formatter leaves it, and its outline.

mod bad_input;
mod meaning;

use moorline_syntax::{FileRecord, ReferenceKind, Symbol, extract};

use crate::record;

struct Fixture {
    path: &'static str,
    source: &'static str,
    formatted: &'static str,
    outline: &'static str,
}

impl Fixture {
    fn new(text: &'static str) -> Self {
        let (path, rest) = text["=== ".len()..].split_once('\n').expect("a path");
        let (source, rest) = rest.split_once("=== formatted\n").expect("a formatted file");
        let (formatted, outline) = rest.split_once("=== outline\n").expect("an outline");
        Self { path, source, formatted, outline }
    }

    fn has_its_outline(&self) {
        let found = outline(&record(self.path, self.source));
        assert!(found == self.outline, "=== {}\n{found}=== end", self.path);
    }

    fn is_blind_to_formatting(&self) {
        let windows = format!("\u{feff}{}", self.source.replace('\n', "\r\n"));
        // No shell reads such a file.
        let windows = (self.path != "cart.sh").then_some(windows.as_str());
        for other in [self.formatted].into_iter().chain(windows) {
            assert_eq!(fingerprints(self.path, other), fingerprints(self.path, self.source));
        }
    }

    /// Each digit outside a comment is raised in turn. Exactly the symbols around it must change.
    fn sees_each_edit(&self) {
        let before = record(self.path, self.source);
        let digits: Vec<_> = self.source.match_indices(['1', '2', '3', '4', '5']).collect();
        assert!(digits.len() > 2);
        for (at, _) in digits {
            let mut edited = self.source.to_owned();
            edited.replace_range(at..=at, "7");
            let after = record(self.path, &edited);
            for (old, new) in before.symbols.iter().zip(&after.symbols) {
                let has_changed = old.fingerprints.whole != new.fingerprints.whole;
                assert_eq!(has_changed, old.bytes.contains(&(at as u32)), "{}: {edited}", old.key);
            }
        }
    }

    fn survives_being_cut_anywhere(&self) {
        for cut in (0..self.source.len()).filter(|&at| self.source.is_char_boundary(at)).step_by(3)
        {
            for text in [&self.source[..cut], &self.source[cut..]] {
                for symbol in extract(self.path, text).expect("a record").symbols {
                    assert!(
                        text.get(symbol.bytes.start as usize..symbol.bytes.end as usize).is_some()
                    );
                }
            }
        }
    }
}

/// A line for each symbol: key, lines, signature, and any doc and calls.
fn outline(record: &FileRecord) -> String {
    let line = |(id, it): (_, &Symbol)| {
        let calls = record
            .references
            .iter()
            .filter(|call| call.from == id && call.kind == ReferenceKind::Call);
        let calls: Vec<_> = calls.filter_map(|call| record.last_name(call.expr)).collect();
        let line = format!(
            "{} {}-{} | {} | {} | {}",
            it.key,
            it.line_start,
            it.line_end,
            it.signature,
            it.doc,
            calls.join(" ")
        );
        format!("{}\n", line.trim_end_matches([' ', '|']))
    };
    record.symbols().skip(1).map(line).collect()
}

fn fingerprints(path: &str, text: &str) -> Vec<String> {
    let symbols = record(path, text).symbols.into_iter();
    symbols.map(|it| format!("{} {}", it.key, it.fingerprints.whole)).collect()
}

macro_rules! languages {
    ($($name:ident)*) => {$(
        mod $name {
            fn fixture() -> super::Fixture {
                super::Fixture::new(include_str!(concat!(stringify!($name), ".txt")))
            }

            #[test]
            fn has_its_outline() {
                fixture().has_its_outline();
            }

            #[test]
            fn is_blind_to_formatting() {
                fixture().is_blind_to_formatting();
            }

            #[test]
            fn sees_each_edit() {
                fixture().sees_each_edit();
            }

            #[test]
            fn survives_being_cut_anywhere() {
                fixture().survives_being_cut_anywhere();
            }
        }
    )*};
}

languages!(c cpp csharp dart elixir hcl kotlin lua php ruby scala shell sql swift);
