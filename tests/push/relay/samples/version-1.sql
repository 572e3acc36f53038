-- A format 1 database. Its keys were made for this sample.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE events (
    cursor INTEGER PRIMARY KEY, event_id TEXT NOT NULL, kind TEXT NOT NULL,
    created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL, session_id TEXT NOT NULL,
    title TEXT NOT NULL, body TEXT NOT NULL, turn_id TEXT, request_id TEXT,
    profile TEXT NOT NULL, publisher INTEGER, key TEXT, cancelled INTEGER NOT NULL DEFAULT 0);
INSERT INTO "events" VALUES(1798588809000,'69f4c94ecaab125752a7090965cc0acf','message',1798588809,1798848009,'default','Olá','from version 1',NULL,NULL,'default',1,'k',0);
CREATE TABLE grants (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE, profile TEXT NOT NULL,
    sessions TEXT, reads INTEGER NOT NULL, publishes INTEGER NOT NULL,
    PRIMARY KEY (user_id, profile));
INSERT INTO "grants" VALUES(1,'default',NULL,1,1);
INSERT INTO "grants" VALUES(2,'default','["a"]',1,1);
CREATE TABLE nonces (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, nonce TEXT NOT NULL,
    PRIMARY KEY (profile, installation_id, nonce));
INSERT INTO "nonces" VALUES('default','4b12271915c9e5f0','NYF8NvoOA_jOQyn2AT8fjhFtKPiwl0Vd');
CREATE TABLE outbox (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, cursor INTEGER NOT NULL,
    PRIMARY KEY (profile, installation_id, cursor));
CREATE TABLE registrations (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, user_id INTEGER NOT NULL,
    status TEXT NOT NULL, generation INTEGER NOT NULL, first_cursor INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    endpoint TEXT, p256dh BLOB, auth BLOB, nonce TEXT, revision INTEGER, kinds TEXT, sessions TEXT,
    challenge_digest BLOB, challenge_expires_at INTEGER, challenge_unsent BLOB,
    PRIMARY KEY (profile, installation_id));
INSERT INTO "registrations" VALUES('default','4b12271915c9e5f0',1,'active',1,0,1798588809,'http://127.0.0.1:45781/4b12271915c9e5f0',X'04A1F18F9203DB8DB2C267DC14C7D28BCE782BBFE435A35771C83978BDD8DA07F46E96FDBE9656A5E308DE40DC4AC2C114DC30E767C63CECD0B60D989DBFB936F8',X'939C05014B25D7B1BA49852022F18CB9','NYF8NvoOA_jOQyn2AT8fjhFtKPiwl0Vd',1,'["input", "input_resolved", "message", "turn_done", "turn_error"]',NULL,NULL,NULL,NULL);
CREATE TABLE settings (
    vapid_key BLOB NOT NULL, paused INTEGER NOT NULL, event_seconds INTEGER NOT NULL,
    last_cursor INTEGER NOT NULL);
INSERT INTO "settings" VALUES(X'C49F87CC73A859229F28DEFC9BF0834637727D2E3589D7940232DF6B6EF1BBA5',0,259200,1798588809000);
CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
    token_digest BLOB NOT NULL UNIQUE);
INSERT INTO "users" VALUES(1,'owner',X'F983D7ED0ECA04202B837E209245B3E10E30B883EC347DCDE7A44C66AB69EE4B');
INSERT INTO "users" VALUES(2,'guest',X'AE1F38FE778D7078F8BBDFB93535560C046843C90751B42D2BF4C452282C0403');
CREATE INDEX registrations_by_user ON registrations (user_id, status);
CREATE INDEX registrations_by_status ON registrations (status);
CREATE UNIQUE INDEX events_by_key ON events (profile, session_id, key);
CREATE INDEX events_by_kind ON events (kind, profile, session_id);
CREATE INDEX events_by_publisher ON events (publisher, expires_at);
CREATE INDEX events_by_expiry ON events (expires_at);
CREATE INDEX outbox_by_event ON outbox (cursor)
;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',2);
COMMIT;
