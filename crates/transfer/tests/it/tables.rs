use moorline_transfer::Options;
use serde_json::{Value, json};

use crate::support::{Site, assert_begin, savings};

fn entries(site: &Site) -> Value {
    let brief = |it: &Value| json!([it["namespace"], it["id"], it["text"], it["metadata"]]);
    site.records("entry").iter().map(brief).collect()
}

#[test]
fn every_spelling_of_a_table_gives_the_same_entries() {
    let tables = [
        "id,text,topic\n1,\"Café; or, \"\"tea\"\"\nsecond line\",drinks\n2,plain,\n",
        "sep=;\nAnswers;;\n\n ID ;Text;topic;\n1;\"Café; or, \"\"tea\"\"\nsecond line\";drinks;\n;;;\n2;plain",
        "topic\tcontent\tid\ndrinks\t\"Café; or, \"\"tea\"\"\nsecond line\"\t1\n\tplain\t2\n",
        "{\"id\":1,\"text\":\"Café; or, \\\"tea\\\"\\nsecond line\",\"topic\":\"drinks\"}\n\n{\"id\":\"2\",\"text\":\"plain\"}",
        "[{\"id\":1,\"text\":\"Café; or, \\\"tea\\\"\\nsecond line\",\"metadata\":{\"topic\":\"drinks\"}},\n{\"id\":2,\"text\":\"plain\"}\n]",
    ];
    let expected = json!([
        ["faq", "1", "Café; or, \"tea\"\nsecond line", { "topic": "drinks" }],
        ["faq", "2", "plain", null]
    ]);
    for table in tables {
        for bytes in savings(table) {
            let site = Site::new();
            site.import(&site.file("faq.txt", bytes));
            assert_eq!(entries(&site), expected, "{table}");
        }
    }
}

#[test]
fn a_bad_row_is_reported_with_its_line() {
    let site = Site::new();
    let csv = "Title\n\nid,text\n1,\"two\nlines\"\n\n2,one,too many\n3,\n4,fine\n5,\"never closed\n6,lost\n";
    let expected =
        ["line 7: it has 3 cells", "line 8: it has no `text`", "line 10: a quotation mark"];
    assert_begin(&site.problems("a.csv", csv), &expected);
    let long = json!({ "text": "x ".repeat(600_000) });
    let lines = format!("not json\n{{\"text\":\"a\\u0000b\"}}\n[1]\n{long}\n{{\"text\":\"cu");
    let expected = [
        "line 1: it is not JSON",
        "line 3: \"[1]\" is not",
        "line 4: `text` has",
        "line 5: it is truncated",
    ];
    assert_begin(&site.problems("b.jsonl", lines), &expected);
    let texts: Vec<Value> = site.records("entry").iter().map(|it| it["text"].clone()).collect();
    assert_eq!(texts, ["two\nlines", "fine", "a\u{FFFD}b"]);
}

#[test]
fn a_huge_record_is_not_held_and_the_others_come_in() {
    let huge = "x".repeat(9 << 20);
    let over = "line 2: it is over the limit of 8 MiB for one record";
    let row = |text: &str| format!("{{\"Text\":\"{text}\"}}");
    let (first, long, last) = (row("first"), row(&huge), row("last"));
    for (name, text, problem, kept) in [
        ("a.jsonl", format!("{first}\n{long}\n{last}"), over.to_owned(), 2),
        ("a.json", format!("[{first},\n{long},{last}]"), format!("{over}; the rest"), 1),
        ("a.csv", format!("text\n\"{huge}\nlast"), format!("{over}; the rest"), 0),
    ] {
        let site = Site::new();
        assert_begin(&site.problems(name, text), &[&problem]);
        assert_eq!(site.records("entry").len(), kept);
    }
}

#[test]
fn no_character_is_split_between_chunks() {
    let text = "é🙂語a".repeat(30_000);
    let rows = json!([{ "id": "a", "text": text }, { "id": "b", "text": text }]).to_string();
    let wide: Vec<u8> =
        format!("\u{FEFF}{rows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [wide, rows.into()] {
        let site = Site::new();
        assert!(site.problems("long.json", bytes).is_empty());
        assert_eq!(site.records("entry").iter().filter(|it| it["text"] == text).count(), 2);
    }
}

#[test]
fn a_space_after_each_delimiter_is_part_of_no_cell() {
    let site = Site::new();
    site.import(&site.file("faq.csv", "id, text, topic\n1, Tea, drinks\n"));
    assert_eq!(entries(&site), json!([["faq", "1", "Tea", { "topic": "drinks" }]]));
}

#[test]
fn another_encoding_is_refused_with_its_line_until_it_is_named() {
    let site = Site::new();
    let rows =
        ["id,text\n".as_bytes(), &b"a,plain words\n".repeat(30_000), b"b,\xCA\xFD\xF8"].concat();
    let file = site.file("faq.csv", rows);
    let refusal = site.try_import(&file, &Options::default()).unwrap_err();
    assert!(refusal.message.ends_with("line 30002 is not valid UTF-8"), "{refusal}");
    assert!(refusal.hint.contains("--encoding") && site.records("entry").is_empty());

    let options = Options { encoding: "windows-1251".parse().unwrap(), ..Options::default() };
    site.try_import(&site.file("faq.csv", b"id,text\nb,\xCA\xFD\xF8"), &options).unwrap();
    assert_eq!(entries(&site), json!([["faq", "b", "Кэш", null]]));
}

#[test]
fn json_that_is_cut_within_a_character_loses_only_its_last_row() {
    let site = Site::new();
    assert_begin(&site.problems("a.jsonl", b"{\"text\":\"a\"}\n{\"text\":\"\xC3"), &["line 2: "]);
    assert_eq!(site.records("entry").len(), 1);
}
