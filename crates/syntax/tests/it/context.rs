//! Contexts and manifests on input that nobody would write.

use moorline_syntax::{Edition, extract};

use crate::record;

#[test]
fn where_contexts_would_take_too_long_the_whole_file_is_the_context() {
    let names: Vec<String> = (0..3000).map(|it| format!("v{it}")).collect();
    let text = |other| {
        format!("{} = 0\n{} = f()\nother = {other}\n", names.join(" = 0\n"), names.join(", "))
    };
    let context = |other| record("a.py", &text(other)).symbols[1].context.fingerprint;
    assert_ne!(context(1), context(2));
}

#[test]
fn any_text_can_be_read_as_any_manifest() {
    let pieces: Vec<&str> = "\n|\n|\r\n|\t| |  |é|a|b: |= |:=|:|\\|\"|'|\"\"\"|#|//|/*|{|}|(|)|[|]|<a>|</a>|<b c=\"|/>|&|*a|&a |$|${a}|$(b)|{{ if a }}|{{ end }}|- |---|do|end|else|if |gem |def |dependencies |FROM |ENV |RUN |<<EOF| AS |define |ifeq |endif|export |set |@|require |,|;|\u{a0}".split('|').collect();
    let paths = "requirements.txt go.mod Gemfile a.gradle pom.xml a.csproj Makefile justfile Dockerfile a.ini a.yaml a.toml a.json";
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let text: String =
            (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let lines = text.split('\n').count() as u32;
        for path in paths.split(' ') {
            for symbol in extract(path, &text).unwrap().symbols {
                let ranges =
                    symbol.context.lines.into_iter().chain([(symbol.line_start, symbol.line_end)]);
                for (first, last) in ranges {
                    assert!(1 <= first && first <= last && last <= lines, "{path}: {text:?}");
                }
            }
        }
    }
}

#[test]
fn the_first_edition_parses_only_what_its_release_did() {
    assert!(Edition::First.extract("a.py", "x = 1").is_ok());
    assert!(Edition::First.extract("Makefile", "x = 1").is_err());
}
