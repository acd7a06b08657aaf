CREATE TABLE ingested_files (
    org      TEXT   NOT NULL,
    id       TEXT   NOT NULL,
    corpus   TEXT   NOT NULL,
    passages BIGINT NOT NULL,
    body     TEXT   NOT NULL,
    PRIMARY KEY (org, id)
);
CREATE INDEX ingested_files_by_corpus ON ingested_files (org, corpus, passages);

CREATE TABLE file_passages (
    org      TEXT   NOT NULL,
    file     TEXT   NOT NULL,
    position BIGINT NOT NULL,
    body     TEXT   NOT NULL,
    PRIMARY KEY (org, file, position)
);
