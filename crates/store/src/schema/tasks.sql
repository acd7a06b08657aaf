-- `created_at` orders lists, and is later than the task's own date if the clock has gone back.
CREATE TABLE tasks (
    org        TEXT   NOT NULL,
    id         TEXT   NOT NULL,
    project    TEXT   NOT NULL,
    state      TEXT   NOT NULL,
    owner      TEXT   NOT NULL,
    parent     TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    body       TEXT   NOT NULL,
    PRIMARY KEY (org, id)
);
CREATE INDEX tasks_by_state ON tasks (org, project, state, created_at);
CREATE INDEX tasks_by_parent ON tasks (org, parent, created_at);
