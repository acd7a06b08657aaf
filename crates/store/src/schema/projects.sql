CREATE TABLE projects (
    org  TEXT NOT NULL,
    id   TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (org, id),
    UNIQUE (org, name)
) WITHOUT ROWID;

-- Forks share a root commit, so an alias may lead to several projects.
CREATE TABLE project_aliases (
    org     TEXT NOT NULL,
    kind    TEXT NOT NULL,
    value   TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (org, kind, value, project)
) WITHOUT ROWID;
CREATE INDEX project_aliases_by_project ON project_aliases (org, project);
