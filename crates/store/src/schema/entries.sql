CREATE TABLE namespace_entries (
    org        TEXT   NOT NULL,
    namespace  TEXT   NOT NULL,
    id         TEXT   NOT NULL,
    updated_at BIGINT NOT NULL,
    metadata   TEXT,
    content    TEXT   NOT NULL,
    PRIMARY KEY (org, namespace, id)
);
