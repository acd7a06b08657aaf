-- The latest change of each note. A row whose note is gone tells mirrors of the erasure.
CREATE TABLE note_changes (
    org     TEXT   NOT NULL,
    note    TEXT   NOT NULL,
    project TEXT   NOT NULL,
    number  BIGINT NOT NULL,
    PRIMARY KEY (org, note)
) WITHOUT ROWID;
CREATE INDEX note_changes_in_order ON note_changes (org, project, number);

-- The notes here that belong on a team's server. `outbox` is set while one waits to be sent.
CREATE TABLE team_notes (
    org     TEXT   NOT NULL,
    note    TEXT   NOT NULL,
    project TEXT   NOT NULL,
    own     BIGINT NOT NULL,
    outbox  TEXT,
    PRIMARY KEY (org, note)
) WITHOUT ROWID;
CREATE INDEX team_notes_waiting ON team_notes (org, project) WHERE outbox IS NOT NULL;
