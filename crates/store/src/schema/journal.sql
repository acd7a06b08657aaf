-- On a team's server, the latest change of each record that is no note. See `journal.rs`.
CREATE TABLE journal (
    org          TEXT   NOT NULL,
    project      TEXT   NOT NULL,
    id           TEXT   NOT NULL,
    number       BIGINT NOT NULL,
    made_at      BIGINT NOT NULL,
    keeper       TEXT,
    record_key   TEXT,
    erasure_keys TEXT,
    PRIMARY KEY (org, project, id)
);
CREATE INDEX journal_in_order ON journal (org, number);

-- On a member's machine, the changes that it keeps for a server that may lose them.
CREATE TABLE kept_changes (
    org     TEXT   NOT NULL,
    team    TEXT   NOT NULL,
    id      TEXT   NOT NULL,
    erased  BIGINT NOT NULL,
    waits   BIGINT NOT NULL,
    user_id TEXT,
    body    TEXT   NOT NULL,
    PRIMARY KEY (org, team, id)
);
CREATE INDEX kept_changes_waiting ON kept_changes (org, team, erased) WHERE waits = 1;

-- The times of an entry's latest writes.
ALTER TABLE namespace_entries ADD COLUMN writes TEXT;
