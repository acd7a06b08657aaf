-- Each clone or plain folder, as it was last seen. `repository` is the id of its git folder, and is
-- empty if it has none. `project` is empty until it has one.
CREATE TABLE checkouts (
    org        TEXT NOT NULL,
    folder     TEXT NOT NULL,
    repository TEXT NOT NULL,
    project    TEXT NOT NULL,
    root       TEXT NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (org, folder, repository)
);
