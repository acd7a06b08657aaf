CREATE TABLE marks (
    org   TEXT NOT NULL,
    name  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (org, name)
) WITHOUT ROWID;
