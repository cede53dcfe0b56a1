-- The game programs that admins have added by name. `description` is an agon.v1.Game.
CREATE TABLE games (
    name        TEXT COLLATE "C" PRIMARY KEY,
    description BYTEA NOT NULL
);

-- `revision` counts up whenever a correction changes which results count, and is 0 before the first.
-- `planned` is the number of matches that a corrected tournament will have, where that is known.
ALTER TABLE tournaments ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN planned BIGINT;

-- A tuning run's values, separated by spaces, and the pairs that they were learned from.
ALTER TABLE tournaments ADD COLUMN tuned_values TEXT NOT NULL DEFAULT '';
ALTER TABLE tournaments ADD COLUMN tuned_pairs BIGINT NOT NULL DEFAULT 0;

-- What organisers have changed, in order. `correction` is an agon.v1.Correction.
CREATE TABLE corrections (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    number     BIGINT NOT NULL,
    correction BYTEA NOT NULL,
    PRIMARY KEY (tournament, number)
);

-- The stored matches that do not count, as follows from the corrections.
CREATE TABLE set_aside (
    tournament BIGINT NOT NULL REFERENCES tournaments,
    number     BIGINT NOT NULL,
    PRIMARY KEY (tournament, number)
);

-- What a gateway has built from an uploaded bundle, which is a bundle too.
CREATE TABLE builds (
    source TEXT COLLATE "C" PRIMARY KEY REFERENCES bundles ON DELETE CASCADE,
    build  TEXT COLLATE "C" NOT NULL REFERENCES bundles
);
CREATE INDEX builds_by_build ON builds (build);

-- Who is building a bundle, and until when. With no time, it was found to have no build to store.
CREATE TABLE build_claims (
    source     TEXT COLLATE "C" PRIMARY KEY REFERENCES bundles ON DELETE CASCADE,
    token      TEXT NOT NULL,
    expires_ms BIGINT
);

-- `closes_ms` is a ladder's deadline, and it is `resting` while it has nothing more to schedule.
-- A challenge has its ladder in `challenge_of`. The records up to the sequence `logs_cleared` have
-- outlived the retention of stderr. A deleted tournament leaves a blank row in the state `deleted`.
ALTER TABLE tournaments ADD COLUMN closes_ms BIGINT;
ALTER TABLE tournaments ADD COLUMN resting BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE tournaments ADD COLUMN challenge_of BIGINT;
ALTER TABLE tournaments ADD COLUMN challenger TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE tournaments ADD COLUMN logs_cleared BIGINT NOT NULL DEFAULT 0;
CREATE INDEX tournaments_by_ladder ON tournaments (challenge_of, id);
CREATE INDEX tournaments_by_challenger ON tournaments (challenger, created_ms);
CREATE INDEX tournaments_to_sweep ON tournaments (state, scheduled) WHERE state = 'deleted';

-- When an upload's last byte came, until it is submitted.
ALTER TABLE bundle_owners ADD COLUMN arrived_ms BIGINT;
CREATE INDEX submissions_by_digest ON submissions (digest);
ALTER TABLE findings ADD COLUMN has_logs BOOLEAN NOT NULL DEFAULT TRUE;

-- `code_hash` is of a sign-in code and, once that is used, of the secret that it was traded for.
ALTER TABLE tokens ADD COLUMN expires_ms BIGINT;
ALTER TABLE tokens ADD COLUMN code_hash BYTEA;
ALTER TABLE tokens ADD COLUMN code_used BOOLEAN NOT NULL DEFAULT FALSE;
CREATE UNIQUE INDEX tokens_by_code ON tokens (code_hash);

-- What an admin has set, in one row at most. `settings` is an agon.v1.LeagueSettings.
CREATE TABLE settings (
    id       BIGINT PRIMARY KEY,
    settings BYTEA NOT NULL
);

-- The last day's calls that had a request id, by a hash of it and its caller.
CREATE TABLE requests (
    id         BYTEA PRIMARY KEY,
    request    BYTEA NOT NULL,               -- a hash of the request
    made       BIGINT NOT NULL,              -- the id of what it created
    created_ms BIGINT NOT NULL
);
CREATE INDEX requests_by_age ON requests (created_ms);
