-- Active notes are counted without reading a row.
CREATE INDEX notes_active ON notes (org, project, id) WHERE status = 'active';
