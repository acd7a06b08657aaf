use moorline_formats::markdown::{LinkKind, Warning, parse};
use moorline_formats::{SECTION_CHARS, decode};

fn outline(text: &str) -> Vec<(String, u32, u32)> {
    let sections = parse(&decode(text.as_bytes()).unwrap()).sections;
    sections.into_iter().map(|s| (s.heading_path.join("/"), s.line_start, s.line_end)).collect()
}

#[test]
fn sections_follow_headings_whatever_the_line_ends() {
    let text = "intro\n\n# A {#a}\n\none\n\n## `B` /x/{id}\n```\n# code\n```\n\nC\n=\nthree\n\n\n";
    let expected = [("", 1, 1), ("A", 3, 5), ("A/B /x/{id}", 7, 10), ("C", 12, 14)]
        .map(|(p, s, e)| (p.to_owned(), s, e));
    assert_eq!(outline(text), expected);
    assert_eq!(outline(&text.replace('\n', "\r\n")), expected);
}

#[test]
fn a_heading_that_only_introduces_another_is_no_section() {
    assert_eq!(
        outline("# A\n\n## B\ntext\n## C\n"),
        [("A/B".to_owned(), 3, 4), ("A/C".to_owned(), 5, 5)]
    );
}

#[test]
fn long_sections_are_cut_between_paragraphs() {
    let paragraph = "word ".repeat(120);
    let sections = parse(&format!("# A\n\n{}", format!("{paragraph}\n\n").repeat(4))).sections;
    let lines: Vec<_> = sections.iter().map(|s| (s.line_start, s.line_end)).collect();
    assert_eq!(lines, [(1, 5), (7, 9)]);
    assert_eq!(sections[1].heading_path, ["A"]);
}

#[test]
fn front_matter_is_read() {
    for text in [
        "---\ntags: [a, b]\nx: {y: 1}\ntitle: Plan\n---\n# H\nbody",
        "+++\ntitle = 'Plan'\ntags = ['a', 'b']\n\n+++\n# H\nbody",
    ] {
        let document = parse(text);
        assert_eq!(document.title.as_deref(), Some("Plan"));
        assert_eq!(document.front_matter.unwrap().get("tags"), Some("a"));
        assert_eq!(document.sections[1].line_start, 6);
        assert_eq!(document.warnings, []);
    }
}

#[test]
fn broken_front_matter_warns_and_keeps_the_body() {
    let invalid = parse("---\ntitle: *Draft* plan: two\n---\n# H\nwalnut");
    assert!(matches!(invalid.warnings[..], [Warning::InvalidFrontMatter(_)]));
    assert_eq!(invalid.sections[1].text, "# H\nwalnut");
    for text in ["---\ntitle: x\n\n# H\nwalnut", "---\ntitle: x\n\n# H\nwalnut\n\n---\nmore"] {
        let unclosed = parse(text);
        assert_eq!(unclosed.warnings, [Warning::UnclosedFrontMatter]);
        assert!(unclosed.sections[1].text.starts_with("# H\nwalnut"));
    }
}

#[test]
fn links_outside_code_are_listed() {
    let links =
        parse("[a](a.md#x) `[no](no.md)`\n[[Page|text]] ![i](i.png)\n[r]\n\n[r]: r.md").links;
    let found: Vec<_> =
        links.iter().map(|link| (link.target.as_str(), link.kind, link.line)).collect();
    assert_eq!(
        found,
        [
            ("a.md#x", LinkKind::Plain, 1),
            ("Page", LinkKind::Wiki, 2),
            ("i.png", LinkKind::Image, 2),
            ("r.md", LinkKind::Plain, 3)
        ]
    );
}

#[test]
fn any_text_is_kept_whole_and_in_bounds() {
    let long = "長".repeat(900);
    let pieces = [
        "# ", "## h", "\n", "\n\n", "---\n", "===\n", "```\n", "> ", "- ", "needle ", "[[", "]]",
        "    ", "a: b\n", "|", &long,
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let text: String = (0..40).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let lines: Vec<&str> = text.lines().collect();
        let sections = parse(&text).sections;
        for section in &sections {
            assert!(section.text.chars().count() <= SECTION_CHARS);
            assert!(
                lines[section.line_start as usize - 1..section.line_end as usize]
                    .join("\n")
                    .contains(&section.text)
            );
        }
        let kept: usize = sections.iter().map(|section| section.text.matches('長').count()).sum();
        assert_eq!(kept, text.matches('長').count());
    }
}

#[test]
fn an_escape_in_the_front_matter_puts_no_nul_in_the_title() {
    for text in ["---\ntitle: \"a\\0b\"\n---\n", "+++\ntitle = \"a\\u0000b\"\n+++\n"] {
        assert_eq!(parse(text).title.unwrap(), "a\u{FFFD}b");
    }
}

#[test]
fn the_data_of_an_inline_image_is_left_out() {
    let data = "iVBORw0KGgo+/".repeat(2500);
    for image in [
        format!("![Chart](data:image/png;base64,{data})"),
        format!("<img src=\"data:image/png;base64,{data}\">"),
    ] {
        let sections = parse(&format!("# Sales\n\nBefore.\n\n{image}\n\nAfter.\n")).sections;
        let expected = format!("# Sales\n\nBefore.\n\n{}\n\nAfter.", image.replace(&data, "…"));
        assert_eq!((sections.len(), &sections[0].text, sections[0].line_end), (1, &expected, 7));
    }
}

#[test]
fn later_rows_of_a_long_table_have_its_header() {
    let (header, rows) = ("| Port | Use |\n|--:|---|\n", "| 8080 | proxy |\n".repeat(300));
    let prose = "A word | or two.\n".repeat(200);
    let sections = parse(&format!("# Ports\n\n{header}{rows}\n{prose}")).sections;
    let (of_table, of_prose): (Vec<_>, Vec<_>) =
        sections[1..].iter().partition(|it| it.text.starts_with('|'));
    assert!(of_table.len() > 2 && of_table.iter().all(|it| it.table_header == header));
    assert!(!of_prose.is_empty() && of_prose.iter().all(|it| it.table_header.is_empty()));
}
