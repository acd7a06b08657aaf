-- Pieces of work, read from agents' transcripts. They never leave the machine.
CREATE TABLE episodes (
    org      TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    id       TEXT   NOT NULL,
    session  TEXT   NOT NULL,
    ended_at BIGINT NOT NULL,
    user_id  TEXT,
    body     TEXT   NOT NULL,
    PRIMARY KEY (org, project, id)
);
CREATE INDEX episodes_in_order ON episodes (org, project, ended_at);
CREATE INDEX episodes_by_session ON episodes (org, session);

-- The files, names, commands and errors by which each episode is found.
CREATE TABLE episode_handles (
    org     TEXT NOT NULL,
    project TEXT NOT NULL,
    handle  TEXT NOT NULL,
    episode TEXT NOT NULL,
    PRIMARY KEY (org, project, handle, episode)
) WITHOUT ROWID;
CREATE INDEX episode_handles_by_episode ON episode_handles (org, project, episode);

-- How far each transcript has been read. `draft` is the episode that was open there.
CREATE TABLE episode_transcripts (
    org      TEXT   NOT NULL,
    path     TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    session  TEXT   NOT NULL,
    heard_at BIGINT NOT NULL,
    body     TEXT   NOT NULL,
    draft    TEXT,
    PRIMARY KEY (org, path)
);
CREATE INDEX episode_transcripts_in_order ON episode_transcripts (org, project, heard_at);
