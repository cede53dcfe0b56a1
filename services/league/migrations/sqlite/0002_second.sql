-- The game programs that admins have added by name. `description` is an agon.v1.Game.
CREATE TABLE games (
    name        TEXT PRIMARY KEY,
    description BLOB NOT NULL
);

-- `revision` counts up whenever a correction changes which results count, and is 0 before the first.
-- `planned` is the number of matches that a corrected tournament will have, where that is known.
ALTER TABLE tournaments ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN planned BIGINT;

-- What organisers have changed, in order. `correction` is an agon.v1.Correction.
CREATE TABLE corrections (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    number     BIGINT NOT NULL,
    correction BLOB NOT NULL,
    PRIMARY KEY (tournament, number)
);

-- The stored matches that do not count, as follows from the corrections.
CREATE TABLE set_aside (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    number     BIGINT NOT NULL,
    PRIMARY KEY (tournament, number)
) WITHOUT ROWID;

-- What a gateway has built from an uploaded bundle, which is a bundle too.
CREATE TABLE builds (
    source TEXT PRIMARY KEY REFERENCES bundles ON DELETE CASCADE,
    build  TEXT NOT NULL REFERENCES bundles
);
CREATE INDEX builds_by_build ON builds (build);

-- Who is building a bundle, and until when. With no time, it was found to have no build to store.
CREATE TABLE build_claims (
    source     TEXT PRIMARY KEY REFERENCES bundles ON DELETE CASCADE,
    token      TEXT NOT NULL,
    expires_ms INTEGER
);
