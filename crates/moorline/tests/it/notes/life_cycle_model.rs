//! Random lives of notes, compared step by step with a model that keeps every past state.

use std::collections::BTreeMap;

use fastrand::Rng;
use moorline_store::Time;
use serde_json::json;

use crate::support::{Client, Sandbox, column, fact, with};

#[derive(Clone)]
struct ModelNote {
    versions: Vec<String>,
    active: bool,
}

type Model = BTreeMap<String, ModelNote>;

/// Takes one random step in both, expecting a refusal exactly where the model does.
fn step(server: &mut Client, model: &mut Model, random: &mut Rng, text: &str) {
    let Some(id) = random.choice(model.keys().cloned()).filter(|_| random.u8(0..5) > 0) else {
        let id = server.remember(fact("note", text));
        model.insert(id, ModelNote { versions: vec![text.to_owned()], active: true });
        return;
    };
    let note = model.get_mut(&id).unwrap();
    let (was_active, version) = (note.active, random.usize(1..=note.versions.len()));
    let mut attempt = |tool: &str, arguments, allowed: bool| {
        let (result, failed) = server.attempt(tool, arguments);
        assert_eq!(
            (failed, result["error"] == "conflict"),
            (!allowed, !allowed),
            "{tool}: {result}"
        );
        allowed.then_some(result)
    };
    match random.u8(0..12) {
        0..4 => {
            let allowed = was_active && version == note.versions.len();
            let edit = attempt(
                "update_note",
                json!({ "note_id": id, "content": text, "if_version": version }),
                allowed,
            );
            note.versions.extend(edit.map(|_| text.to_owned()));
        }
        4 | 5 => {
            note.active &=
                attempt("deprecate_note", json!({ "note_id": id }), was_active).is_none();
        }
        6 | 7 => {
            attempt("restore_note", json!({ "note_id": id, "version": version }), true);
            let restored = Some(note.versions[version - 1].clone());
            note.versions.extend(restored.filter(|it| Some(it) != note.versions.last()));
            note.active = true;
        }
        8 => drop(attempt("promote_note", json!({ "note_id": id }), was_active)),
        9 | 10 => {
            if let Some(new) = attempt(
                "remember_note",
                with(fact("note", text), json!({ "supersedes": id })),
                was_active,
            ) {
                note.active = false;
                let id = new["item"]["item_id"].as_str().unwrap().to_owned();
                model.insert(id, ModelNote { versions: vec![text.to_owned()], active: true });
            }
        }
        _ => {
            attempt("delete_note", json!({ "note_id": id }), true);
            model.remove(&id);
        }
    }
}

/// Search and listing both give exactly the active notes of `then`, less those since erased.
fn assert_believes(server: &mut Client, then: &Model, now: &Model, as_of: Option<Time>) {
    let believed = then.iter().filter(|(id, note)| note.active && now.contains_key(*id));
    let wanted: Vec<_> =
        believed.map(|(id, note)| (id.as_str(), note.versions.last().unwrap().as_str())).collect();
    for (tool, more) in [("semantic_search", json!({ "query": "note" })), ("list_notes", json!({}))]
    {
        let result = server.call(tool, with(json!({ "limit": 50, "as_of": as_of }), more));
        let mut found: Vec<_> = column(&result["items"], "item_id")
            .into_iter()
            .zip(column(&result["items"], "compressed_summary"))
            .collect();
        found.sort_unstable();
        assert_eq!(found, wanted, "{tool} as of {as_of:?}");
    }
}

#[test]
fn any_life_of_notes_agrees_with_the_model_at_every_instant() {
    for seed in 0..3 {
        let sandbox = Sandbox::offline();
        sandbox.open_gate();
        let (mut server, mut random) = (sandbox.serve(), Rng::with_seed(seed));
        let (mut model, mut past) = (Model::new(), Vec::new());
        for number in 0..50 {
            step(&mut server, &mut model, &mut random, &format!("text {number}"));
            past.push((Time::now(), model.clone()));
            assert_believes(&mut server, &model, &model, None);
        }
        for (instant, then) in &past {
            assert_believes(&mut server, then, &model, Some(*instant));
        }
    }
}
