-- `project` is empty for a global link.
CREATE TABLE entity_links (
    org        TEXT   NOT NULL,
    source     TEXT   NOT NULL,
    target     TEXT   NOT NULL,
    relation   TEXT   NOT NULL,
    project    TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (org, source, target, relation, project)
) WITHOUT ROWID;
CREATE INDEX entity_links_by_target ON entity_links (org, target);
