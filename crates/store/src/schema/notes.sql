-- A note as it stands. `body` is the whole note; the other columns repeat what queries need.
-- `updated_at` orders lists, and is later than the note's own date if the clock has gone back.
CREATE TABLE notes (
    org        TEXT   NOT NULL,
    id         TEXT   NOT NULL,
    project    TEXT   NOT NULL,
    scope      TEXT   NOT NULL,
    status     TEXT   NOT NULL,
    kind       TEXT   NOT NULL,
    tier       TEXT   NOT NULL,
    pinned     BIGINT NOT NULL,
    user_id    TEXT,
    digest     BIGINT NOT NULL,
    version    BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    body       TEXT   NOT NULL,
    PRIMARY KEY (org, id)
);
CREATE INDEX notes_by_project ON notes (org, project, updated_at, id);
CREATE INDEX notes_by_digest ON notes (org, digest);
CREATE INDEX notes_global ON notes (org, updated_at, id) WHERE scope = 'global';
CREATE INDEX notes_pinned ON notes (org, project, updated_at, id) WHERE pinned = 1;
CREATE INDEX notes_handoffs ON notes (org, project, updated_at, id) WHERE kind = 'handoff';
CREATE INDEX notes_by_user ON notes (org, user_id) WHERE user_id IS NOT NULL;

-- Each earlier state of a note, which held from `changed_at` until `replaced_at`.
CREATE TABLE note_history (
    org         TEXT   NOT NULL,
    note        TEXT   NOT NULL,
    revision    BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    status      TEXT   NOT NULL,
    changed_at  BIGINT NOT NULL,
    replaced_at BIGINT NOT NULL,
    body        TEXT   NOT NULL,
    PRIMARY KEY (org, note, revision)
);

-- Where the anchors of active notes have been seen. `handle` is a path, or `/` and a body's hash.
CREATE TABLE note_anchors (
    org     TEXT NOT NULL,
    project TEXT NOT NULL,
    handle  TEXT NOT NULL,
    note    TEXT NOT NULL,
    PRIMARY KEY (org, project, handle, note)
) WITHOUT ROWID;
CREATE INDEX note_anchors_by_note ON note_anchors (org, note);
