//! The format is kept for ever, so these texts must always be read as they are here.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

use moorline_note_file::{Fault, Page, Sketch, id_in_name, note_file_name};
use moorline_store::Time;
use moorline_store::notes::{Kind, NoteText, Status};

const WRITTEN: &str = include_str!("retries.md");

fn read(text: &str) -> Result<Page, Fault> {
    Page::read(text, "a.md", Time(1_800_000_000_000_000))
}

fn text(content: &str) -> NoteText {
    NoteText::new("Retries".into(), content.into(), Kind::Fact)
}

#[test]
fn a_written_file_is_read_and_written_again_as_it_is() {
    let page = read(WRITTEN).unwrap();
    assert_eq!(page.anchors.moored[0].reference(), "http.py::fetch");
    assert!(!page.needs_mooring());
    assert_eq!(page.write(), WRITTEN);
}

#[test]
fn any_words_survive() {
    let odd = ["a: b", "# x", "---\nid: 7\n---", "    code", "\"q\" \\ 'r'", "1e5", "no", "日本語"];
    for words in odd.into_iter().chain(["<<<<<<< ours\n=======\n>>>>>>> theirs"]) {
        let mut page = read(WRITTEN).unwrap();
        let label = words.trim().replace('\n', " ");
        let text = NoteText { title: label.clone(), tags: vec![label.clone()], ..text(words) };
        page.moor(&text);
        page.note.reason = Some(label);
        let again = read(&page.write()).unwrap();
        assert_eq!((&again.note.text, &again.note.reason), (&text, &page.note.reason));
        assert!(!again.has_new_words());
    }
}

#[test]
fn a_title_is_read_however_it_is_written() {
    for page in [
        "# Retries\nThree.",
        "\n\n## Retries\n\nThree.\n\n",
        "Retries\n=======\nThree.",
        "---\nTitle: Retries\n---\nThree.",
    ] {
        let text = read(page).unwrap().note.text;
        assert_eq!((&*text.title, &*text.content), ("Retries", "Three."), "{page}");
    }
    assert_eq!(read("Retries\n\nThree.").unwrap().note.text.title, "Retries");
    assert_eq!(read(" \n").unwrap_err(), Fault::Empty);
}

#[test]
fn wrapping_and_labels_leave_the_claim_and_new_words_do_not() {
    let claim = |text: &str| read(text).unwrap().claim();
    assert_eq!(
        claim(&WRITTEN.replace(" times", "\ntimes").replace("kind: fact", "Kind: Lesson")),
        claim(WRITTEN)
    );
    assert_ne!(claim(&WRITTEN.replace("3 times", "5 times")), claim(WRITTEN));
}

#[test]
fn a_ref_that_a_person_changed_is_moored_anew() {
    let page = read(&WRITTEN.replace("ref: http.py::fetch", "ref: http.py::post")).unwrap();
    assert_eq!(
        (page.anchors.moored.len(), &*page.anchors.spelled),
        (0, &["http.py::post".to_owned()][..])
    );
}

#[test]
fn fields_that_a_person_added_are_kept() {
    let page =
        read("---\nowner: billing\nstatus: Deprecated\ntags: a, b\n---\n# T\nText.").unwrap();
    let again = read(&page.write()).unwrap();
    assert!(again.write().contains("owner: billing\n"));
    assert_eq!((again.note.status, again.note.text.tags.len()), (Status::Archived, 2));
    assert_eq!(again.note.id, page.note.id);
}

#[test]
fn no_cut_of_a_file_causes_a_panic() {
    for at in 0..WRITTEN.len() {
        let texts = [WRITTEN[..at].to_owned(), [&WRITTEN[..at], &WRITTEN[at + 1..]].concat()];
        for page in texts.iter().filter_map(|it| read(it).ok()) {
            assert_eq!(read(&page.write()).unwrap().claim(), page.claim());
        }
    }
}

#[test]
fn a_name_gives_its_id_back() {
    for id in ["4be1c7", "a.b/c d"] {
        assert_eq!(id_in_name(&note_file_name("Why 1.5?", id)).as_deref(), Some(id));
    }
}

const FETCH: &str =
    "def fetch(url):\n    log(url)\n\n    for attempt in range(3):\n        send(url)";

#[test]
fn a_sketch_gives_back_a_value_that_the_note_states() {
    let note = text("`fetch` tries three times.");
    let sketch = Sketch::read(&Sketch::of(FETCH, &note).to_string());
    let redrawn = sketch.redraw(&FETCH.replace('3', "50"), &note).unwrap();
    assert_eq!((&*redrawn.text, redrawn.is_whole), (FETCH, true));
}

#[test]
fn a_sketch_knows_whether_a_lost_line_was_one_that_the_note_speaks_of() {
    let note = text("`fetch` tries 3 times.");
    let lacks = |old, new| {
        Sketch::of(FETCH, &note)
            .redraw(&FETCH.replace(old, new), &note)
            .unwrap()
            .lacks_a_telling_line
    };
    assert!(!lacks("log(url)", "trace.info(url, 1)"));
    assert!(lacks("for attempt in range(3)", "while True"));
}

#[test]
fn a_sketch_of_long_code_has_only_the_lines_that_the_note_speaks_of() {
    let (note, code) =
        (text("`fetch` tries 3 times."), [FETCH, &"\n    step()".repeat(500)].concat());
    let sketch = Sketch::of(&code, &note);
    assert!(sketch.to_string().len() < 20);
    assert!(sketch.redraw(&code.replace('3', "50"), &note).unwrap().text.starts_with(&code));
}
