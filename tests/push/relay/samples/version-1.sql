-- Format 1, as commit 202c7a6 wrote it, with a hint waiting. Its keys were made for
-- this sample, and the owner's token was changed to `sample`.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE events (
    cursor INTEGER PRIMARY KEY, event_id TEXT NOT NULL, kind TEXT NOT NULL,
    created_at INTEGER NOT NULL, expires_at INTEGER NOT NULL, session_id TEXT NOT NULL,
    title TEXT NOT NULL, body TEXT NOT NULL, turn_id TEXT, request_id TEXT,
    profile TEXT NOT NULL, publisher INTEGER, key TEXT, cancelled INTEGER NOT NULL DEFAULT 0);
INSERT INTO "events" VALUES(1798699991000,'2c602906ca4204f4b419fc61eb9dc7e8','input',1798699991,1798959191,'default','','',NULL,'disk','default',1,NULL,1);
INSERT INTO "events" VALUES(1798699991001,'baae59ce9718aca78a7cac2f0c3f7278','input_resolved',1798699991,1798959191,'default','','',NULL,'disk','default',1,NULL,0);
INSERT INTO "events" VALUES(1798699991002,'582668a2a05a66df04f10c9c74610122','message',1798699991,1798959191,'default','Olá','from a sample',NULL,NULL,'default',1,'k',0);
INSERT INTO "events" VALUES(1798699992000,'1a7ececc6716b49bf3121086aebee56f','input',1798699992,1798959192,'a','Waiting','','t',NULL,'default',NULL,NULL,0);
CREATE TABLE grants (
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE, profile TEXT NOT NULL,
    sessions TEXT, reads INTEGER NOT NULL, publishes INTEGER NOT NULL,
    PRIMARY KEY (user_id, profile));
INSERT INTO "grants" VALUES(1,'default',NULL,1,1);
INSERT INTO "grants" VALUES(2,'default','["a"]',1,0);
CREATE TABLE nonces (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, nonce TEXT NOT NULL,
    PRIMARY KEY (profile, installation_id, nonce));
INSERT INTO "nonces" VALUES('default','handheld','gj90NGoP5N1DU5htoZC5omAqlBIwLbSD');
INSERT INTO "nonces" VALUES('default','handheld','wJm7L9-L-BkiTiWLDNIZBki--vJLfe2j');
CREATE TABLE outbox (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, cursor INTEGER NOT NULL,
    PRIMARY KEY (profile, installation_id, cursor));
INSERT INTO "outbox" VALUES('default','handheld',1798699991001);
INSERT INTO "outbox" VALUES('default','handheld',1798699991002);
INSERT INTO "outbox" VALUES('default','handheld',1798699992000);
CREATE TABLE registrations (
    profile TEXT NOT NULL, installation_id TEXT NOT NULL, user_id INTEGER NOT NULL,
    status TEXT NOT NULL, generation INTEGER NOT NULL, first_cursor INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    endpoint TEXT, p256dh BLOB, auth BLOB, nonce TEXT, revision INTEGER, kinds TEXT, sessions TEXT,
    challenge_digest BLOB, challenge_expires_at INTEGER, challenge_unsent BLOB,
    PRIMARY KEY (profile, installation_id));
INSERT INTO "registrations" VALUES('default','handheld',1,'active',2,0,1798699991,'http://127.0.0.1:36763/handheld',X'04515C3D6EB9E396B904D3FECA7F54FDCD0CC1E997BF375DCA515AD0A6C3B4035F4536BE3A50F318FBF9A5475902A221502BEF0D57E08C53B2CC0A56F17D9F9354',X'00000000000000000000000000000000','wJm7L9-L-BkiTiWLDNIZBki--vJLfe2j',2,'["input", "input_resolved", "message", "turn_done", "turn_error"]',NULL,NULL,NULL,NULL);
INSERT INTO "registrations" VALUES('default','lost',1,'revoked',2,0,1798699991,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE settings (
    vapid_key BLOB NOT NULL, paused INTEGER NOT NULL, event_seconds INTEGER NOT NULL,
    last_cursor INTEGER NOT NULL);
INSERT INTO "settings" VALUES(X'81F24E6AD935524337BEC63B83B0043831C706EEAC5A88E9A226E6E783B85633',0,259200,1798699992000);
CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
    token_digest BLOB NOT NULL UNIQUE);
INSERT INTO "users" VALUES(1,'owner',X'AF2BDBE1AA9B6EC1E2ADE1D694F41FC71A831D0268E9891562113D8A62ADD1BF');
INSERT INTO "users" VALUES(2,'guest',X'AF24BB2B6341D36FFC76822EE02102643CBCF0277350AB38479F80150DB70B47');
CREATE INDEX registrations_by_user ON registrations (user_id, status);
CREATE INDEX registrations_by_status ON registrations (status);
CREATE UNIQUE INDEX events_by_key ON events (profile, session_id, key);
CREATE INDEX events_by_kind ON events (kind, profile, session_id);
CREATE INDEX events_by_publisher ON events (publisher, expires_at);
CREATE INDEX events_by_expiry ON events (expires_at);
CREATE INDEX outbox_by_event ON outbox (cursor)
;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',3);
COMMIT;
