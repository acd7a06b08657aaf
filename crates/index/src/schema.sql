-- The model of an organisation's vectors, and who is embedding its queue. `signature` is that
-- model's vector of a fixed text.
CREATE TABLE index_state (
    org TEXT NOT NULL PRIMARY KEY,
    model TEXT,
    dimensions BIGINT,
    signature BLOB,
    lease_holder BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- The embedding queue is the `pending` documents, from `queue_start` on, that have no vectors.
CREATE TABLE index_collections (
    org TEXT NOT NULL,
    name TEXT NOT NULL,
    collection BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    next_document BIGINT NOT NULL,
    documents BIGINT NOT NULL,
    pending BIGINT NOT NULL,
    queue_start BIGINT NOT NULL,
    dead_vectors BIGINT NOT NULL,
    PRIMARY KEY (org, name)
) WITHOUT ROWID;
CREATE INDEX index_collections_in_queue ON index_collections (org, pending) WHERE pending > 0;

-- `body` is a title or a speaker's name and then the text, which begins at byte `text_start`.
CREATE TABLE index_documents (
    org TEXT NOT NULL,
    collection BIGINT NOT NULL,
    document BIGINT NOT NULL,
    key TEXT NOT NULL,
    digest BIGINT NOT NULL,
    text_start BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (org, collection, document),
    UNIQUE (org, collection, key)
);

-- A segment covers the documents from `first_document` to the next segment's.
CREATE TABLE index_segments (
    org TEXT NOT NULL,
    collection BIGINT NOT NULL,
    first_document BIGINT NOT NULL,
    segment BIGINT NOT NULL,
    documents BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    bucket_bits BIGINT NOT NULL,
    dead BLOB NOT NULL,
    PRIMARY KEY (org, collection, first_document)
) WITHOUT ROWID;

-- `part` is a segment plus the number of a bucket of terms, or of its header. `data` ends in a
-- checksum, as does a block's.
CREATE TABLE index_postings (
    org TEXT NOT NULL,
    collection BIGINT NOT NULL,
    part BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (org, collection, part)
);

-- Each chunk of a document: where it lies in the body, and its vector in a byte a dimension.
CREATE TABLE index_vectors (
    org TEXT NOT NULL,
    collection BIGINT NOT NULL,
    document BIGINT NOT NULL,
    spans BLOB NOT NULL,
    vectors BLOB NOT NULL,
    PRIMARY KEY (org, collection, document)
);

-- The same vectors packed for scanning: whole while a block is small, as sketches once it is full.
CREATE TABLE index_blocks (
    org TEXT NOT NULL,
    collection BIGINT NOT NULL,
    block BIGINT NOT NULL,
    vectors BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (org, collection, block)
);

-- PostgreSQL searches vectors itself, so it keeps each chunk's here and leaves the blocks empty.
-- postgres: CREATE EXTENSION IF NOT EXISTS vector;
-- postgres: CREATE TABLE index_chunks (
-- postgres:     org TEXT NOT NULL,
-- postgres:     collection BIGINT NOT NULL,
-- postgres:     document BIGINT NOT NULL,
-- postgres:     embedding halfvec NOT NULL
-- postgres: );
-- postgres: CREATE INDEX index_chunks_by_document ON index_chunks (org, collection, document);
