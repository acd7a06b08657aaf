-- These two tables belong to the directory, whose `org` is empty.
CREATE TABLE organisations (
    org        TEXT   NOT NULL,
    name       TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (org, name)
) WITHOUT ROWID;

CREATE TABLE tokens (
    org    TEXT NOT NULL,
    digest TEXT NOT NULL,
    body   TEXT NOT NULL,
    PRIMARY KEY (org, digest)
) WITHOUT ROWID;

-- A partner link as its provider holds it.
CREATE TABLE link_grants (
    org  TEXT NOT NULL,
    id   TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (org, id)
);

-- A partner link as its reader holds it.
CREATE TABLE link_subscriptions (
    org  TEXT NOT NULL,
    id   TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (org, id)
);

CREATE TABLE link_audit (
    org    TEXT   NOT NULL,
    link   TEXT   NOT NULL,
    number BIGINT NOT NULL,
    body   TEXT   NOT NULL,
    PRIMARY KEY (org, link, number)
);

-- The one link call that an organisation has in flight.
CREATE TABLE link_leases (
    org        TEXT   NOT NULL,
    holder     TEXT   NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (org)
) WITHOUT ROWID;
