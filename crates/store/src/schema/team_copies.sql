-- The numbers that later changes took the place of in `note_changes`. A member that has a number
-- which is in neither table has seen more than this store: the store was restored.
CREATE TABLE replaced_changes (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    number  BIGINT NOT NULL,
    PRIMARY KEY (org, project, number)
) WITHOUT ROWID;

-- Proofs that a server erased a note, and the hashes of such proofs, which are known beforehand.
CREATE TABLE erasure_keys (
    org   TEXT NOT NULL,
    note  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (org, note, value)
) WITHOUT ROWID;

-- Whether the server has ever had the note.
ALTER TABLE team_notes ADD COLUMN sent BIGINT NOT NULL DEFAULT 1;
UPDATE team_notes SET sent = 0 WHERE outbox IS NOT NULL;
-- The row of an erased note stays, so that a restored server can be told of the erasure.
ALTER TABLE team_notes ADD COLUMN erased BIGINT NOT NULL DEFAULT 0;
-- A digest of each note in `outbox`, as it was when this one was written to replace it.
ALTER TABLE team_notes ADD COLUMN seen TEXT NOT NULL DEFAULT '{}';
-- Why the server would not take it.
ALTER TABLE team_notes ADD COLUMN refusal TEXT;
-- The team that it belongs to, if the project has logged in to another since.
ALTER TABLE team_notes ADD COLUMN former_team TEXT;
