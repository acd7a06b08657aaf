-- `project` is empty outside any project. Turns are ordered by `time`, then `arrival`.
CREATE TABLE chat_turns (
    org          TEXT   NOT NULL,
    project      TEXT   NOT NULL,
    id           TEXT   NOT NULL,
    conversation TEXT   NOT NULL,
    time         BIGINT NOT NULL,
    arrival      BIGINT NOT NULL,
    user_id      TEXT,
    body         TEXT   NOT NULL,
    PRIMARY KEY (org, project, id)
);
CREATE INDEX chat_turns_in_order ON chat_turns (org, project, conversation, time, arrival);
CREATE INDEX chat_turns_by_user ON chat_turns (org, user_id) WHERE user_id IS NOT NULL;
