//! The format of the lists in `tests/spellings`, which the benchmark reads too.

use moorline_secrets::mask_file;

const PASSWORDS: [&str; 3] = ["MadeUp2049!", "plum4tart", "n0t-Real_77x"];
const WORD: &str = "walnutpie";

/// Keys in the alphabets that issuers use, the same at every run.
fn keys(seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut run =
        |length: usize, radix: Option<u32>| -> String {
            (0..length)
                .map(|_| {
                    if let Some(radix) = radix {
                        random.digit(radix)
                    } else {
                        random.alphanumeric()
                    }
                })
                .collect()
        };
    vec![
        run(32, None),
        run(40, Some(16)),
        run(24, Some(36)),
        format!("{}+{}/{}==", run(13, None), run(7, None), run(20, None)),
        [8, 4, 4, 4, 12].map(|length| run(length, Some(16))).join("-"),
        format!("madeup_{}", run(20, None)),
    ]
}

/// Each line's file name and text.
pub(crate) fn cases(list: &str) -> impl Iterator<Item = (&str, String)> {
    let lines = list.lines().filter(|line| !line.starts_with('#'));
    lines
        .filter_map(|line| line.split_once(' '))
        .map(|(path, text)| (path, text.replace('⏎', "\n")))
}

/// What becomes of a spelling, if any value is left in it or anything else is taken out.
pub(crate) fn fault(path: &str, spelling: &str, seed: u64) -> Option<String> {
    let mut values = keys(seed);
    let slots = ["‹key›", "‹password›", "‹word›"];
    let Some(slot) = slots.into_iter().find(|slot| spelling.contains(slot)) else {
        let masked = mask_file(path, spelling);
        return (!masked.contains("'[REDACTED:secret value]'")).then_some(masked);
    };
    values.extend(PASSWORDS.iter().filter(|_| slot != "‹key›").map(ToString::to_string));
    values.extend((slot == "‹word›").then(|| WORD.to_owned()));
    values.iter().find_map(|value| {
        let masked = mask_file(path, &spelling.replace(slot, value));
        let is_exact = moorline_secrets::without_masks(&masked) == spelling.replace(slot, "");
        (!is_exact || mask_file(path, &masked) != masked).then_some(masked)
    })
}
