//! Bringing the index in step with the files.

use std::collections::{BTreeMap, BTreeSet};

use moorline_index::Embed;
use moorline_sql::{Schema, params};
use moorline_store::{Deadline, Tx, notes};
use moorline_tree::{FileProblem, Ledger, OpenIndex, Outcome, Plan, Result};

use super::NoteFiles;
use super::files::{Content, Held};
use crate::notes::indexing::{document, project_collection};
use crate::notes::{Anchor, Note, Status};

/// Raise it when the same files would give other notes.
pub(super) const REVISION: &str = "1";
/// Up to this many notes are embedded at once; more would hold up the answer.
const EMBED_NOW_NOTES: usize = 8;

/// `note_files` has each file with the id that it gives. `moorings` has each note whose anchors are
/// not all in its file: `source` is null until they are made, and then the commit that they were
/// made from, or empty for the working tree. `spoken` is all in it that may name code.
const TABLES: &str = "
    CREATE TABLE note_files (
        org TEXT NOT NULL, path TEXT NOT NULL, note TEXT NOT NULL, is_home BIGINT NOT NULL,
        problem TEXT, PRIMARY KEY (org, path)
    ) WITHOUT ROWID;
    CREATE INDEX note_files_by_note ON note_files (org, note, is_home);
    CREATE INDEX note_files_at_fault ON note_files (org, problem) WHERE problem IS NOT NULL;
    CREATE TABLE moorings (
        org TEXT NOT NULL, note TEXT NOT NULL, claim TEXT NOT NULL, source TEXT,
        is_undated BIGINT NOT NULL DEFAULT 0, is_confirmed BIGINT NOT NULL, problem TEXT,
        spoken TEXT NOT NULL, anchors TEXT, PRIMARY KEY (org, note)
    );";

pub(super) const SCHEMA: Schema = Schema {
    kind: "index of note files",
    application_id: i32::from_be_bytes(*b"MLno"),
    migrations: &[
        moorline_store::SCHEMA.migrations[0],
        moorline_store::SCHEMA.migrations[1],
        &[Ledger::SCHEMA, TABLES],
    ],
};

impl NoteFiles {
    /// Reads the files that have changed. Says whether there are any at all.
    pub(super) fn sync(&self, open: &OpenIndex, deadline: &Deadline) -> Result<bool> {
        let files = self.snapshot()?;
        let plan = || open.read(deadline, |tx| Ok(open.ledger.plan(tx, &files)?));
        let first = plan()?;
        if first.has_new_stamps() {
            open.write(deadline, |tx| Ok(Ledger::restamp(tx, &first)?))?;
        }
        if !first.is_empty() {
            let _lock = self.index.lock(deadline)?;
            let plan = plan()?;
            if !plan.is_empty() {
                self.apply(open, &plan, deadline)?;
            }
        }
        Ok(!files.is_empty())
    }

    fn apply(&self, open: &OpenIndex, plan: &Plan, deadline: &Deadline) -> Result<()> {
        let mut paths = plan.removed.clone();
        let (mut read, mut by_id) = (Vec::new(), BTreeMap::<String, Vec<_>>::new());
        for file in plan.to_read() {
            deadline.check()?;
            let (path, (version, content)) = (file.path().to_string(), Content::read(file));
            let id = content.as_ref().map_or("", Content::note_id).to_owned();
            let problem = content
                .map(|it| by_id.entry(id.clone()).or_default().push((path.clone(), it)))
                .err();
            paths.push(path.clone());
            read.push((path, version, id, problem));
        }
        // A note is made anew from all its files, so the unchanged ones are read too.
        let unchanged = open.read(deadline, |tx| {
            let sql = "SELECT note FROM note_files WHERE org = :org AND path = ANY(?1) AND note <> ''";
            let former: BTreeSet<String> = tx.query(sql, params![paths], |row| row.get(0))?.into_iter().collect();
            let ids: Vec<String> = by_id.keys().cloned().chain(former.iter().cloned()).collect();
            for id in former {
                by_id.entry(id).or_default();
            }
            let sql = "SELECT note, path FROM note_files WHERE org = :org AND note = ANY(?1) AND NOT (path = ANY(?2))";
            Ok(tx.query(sql, params![ids, paths], |row| Ok((row.get::<String>(0)?, row.get(1)?)))?)
        })?;
        for (id, path) in unchanged {
            let contents = self.contents(&id, vec![path]);
            by_id.entry(id).or_default().extend(contents);
        }

        let (mut held, mut gone) = (Vec::new(), Vec::new());
        for (id, contents) in by_id {
            Held::of(contents).map_or_else(|| gone.push(id), |it| held.push(it));
        }
        let notes = open.read(deadline, |tx| {
            held.iter()
                .map(|it| Ok(it.note(written_anchors(tx, it)?, self.redact)))
                .collect::<Result<Vec<_>>>()
        })?;
        let (active, retired): (Vec<_>, Vec<_>) =
            notes.iter().partition(|it| it.status == Status::Active);
        let embed = if active.len() <= EMBED_NOW_NOTES { Embed::Now } else { Embed::Later };
        let documents = active.iter().map(|it| document(it, it.id.clone())).collect();
        let prepared = open.search.prepare(documents, embed, deadline);
        open.write(deadline, |tx| {
            Ledger::forget(tx, &plan.removed)?;
            tx.execute(
                "DELETE FROM note_files WHERE org = :org AND path = ANY(?1)",
                params![paths],
            )?;
            for (path, version, id, problem) in &read {
                Ledger::record(tx, path, version, &Outcome::Indexed)?;
                tx.execute(
                    "INSERT INTO note_files VALUES (:org, ?1, ?2, 0, ?3)",
                    params![path, id, problem],
                )?;
            }
            held.iter().zip(&notes).try_for_each(|(held, note)| record(tx, held, note))?;
            tx.execute("DELETE FROM moorings WHERE org = :org AND note = ANY(?1)", params![gone])?;
            notes::delete(tx, &gone)?;
            notes::rewrite(tx, &notes)?;
            let unfound: Vec<String> =
                retired.iter().map(|it| it.id.clone()).chain(gone.clone()).collect();
            open.search.remove(tx, &collection(), &unfound)?;
            Ok(open.search.put(tx, &collection(), &prepared)?)
        })
    }
}

/// In the index, all notes are of the project that has no id.
pub(super) fn collection() -> String {
    project_collection("")
}

/// The anchors that were made for what a page says, or else those that it has.
fn written_anchors(tx: &Tx<'_>, Held { page, .. }: &Held) -> Result<Vec<Anchor>> {
    if page.needs_mooring() {
        let sql = "SELECT anchors FROM moorings WHERE org = :org AND note = ?1 AND claim = ?2 AND source IS NOT NULL";
        if let Some(json) =
            tx.query_one(sql, params![page.note.id, page.claim()], |row| row.get::<String>(0))?
        {
            return Ok(serde_json::from_str(&json).map_err(moorline_tree::packing::damaged)?);
        }
    }
    Ok(page.anchors.moored.clone())
}

fn record(tx: &Tx<'_>, held: &Held, note: &Note) -> Result<()> {
    let Held { path, page, copies, .. } = held;
    let id = &page.note.id;
    let sql = "UPDATE note_files SET is_home = ?2, problem = ?3 WHERE org = :org AND path = ?1";
    let outside = page.anchors.refused.first().map(|it| {
        format!("its anchor {} leads outside the project, and is ignored", crate::quote(it))
    });
    tx.execute(sql, params![path, true, outside])?;
    for copy in copies {
        let problem = format!("it has the id of {path}, so it is not read; remove its `id` line");
        tx.execute(sql, params![copy, false, problem])?;
    }
    let claim = page.needs_mooring().then(|| page.claim());
    tx.execute(
        "DELETE FROM moorings WHERE org = :org AND note = ?1 AND claim IS NOT ?2",
        params![id, claim],
    )?;
    if let Some(claim) = claim {
        let sql = "INSERT INTO moorings (org, note, claim, is_confirmed, spoken) VALUES (:org, ?1, ?2, ?3, ?4)
                   ON CONFLICT (org, note) DO UPDATE SET is_confirmed = ?3";
        let (text, anchors) = (&note.text, &page.anchors);
        let places = anchors.moored.iter().map(Anchor::reference).chain(anchors.spelled.clone());
        let spoken =
            places.chain([text.title.clone(), text.content.clone()]).collect::<Vec<_>>().join("\n");
        tx.execute(sql, params![id, claim, !held.standing().is_empty(), spoken])?;
    }
    Ok(())
}

/// The ids of all notes, in order.
pub(super) fn ids(tx: &Tx<'_>) -> Result<Vec<String>> {
    let sql = "SELECT note FROM note_files WHERE org = :org AND is_home = 1 ORDER BY note";
    Ok(tx.query(sql, &[], |row| row.get(0))?)
}

/// The files that have a note's id.
pub(super) fn paths_of(tx: &Tx<'_>, id: &str) -> Result<Vec<String>> {
    let sql = "SELECT path FROM note_files WHERE org = :org AND note = ?1";
    Ok(tx.query(sql, params![id], |row| row.get(0))?)
}

pub(super) fn problems(tx: &Tx<'_>) -> Result<Vec<FileProblem>> {
    let sql = "SELECT path, problem FROM note_files WHERE org = :org AND problem IS NOT NULL
               UNION ALL SELECT f.path, m.problem FROM moorings m
               JOIN note_files f ON f.org = m.org AND f.note = m.note AND f.is_home = 1
               WHERE m.org = :org AND m.problem IS NOT NULL ORDER BY 1";
    Ok(tx.query(sql, &[], |row| Ok(FileProblem { path: row.get(0)?, reason: row.get(1)? }))?)
}
