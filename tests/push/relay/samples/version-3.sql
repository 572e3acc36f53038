-- Format 3: the sample of format 2, upgraded, with a private inbox whose token is `private`.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE dismissals (cursor INTEGER CHECK (cursor BETWEEN 0 AND 9007199254740991) NOT NULL, user_id INTEGER CHECK (user_id BETWEEN 0 AND 9007199254740991) NOT NULL, PRIMARY KEY (cursor, user_id)) STRICT;
INSERT INTO "dismissals" VALUES(1798699996985443,1);
CREATE TABLE events (cursor INTEGER CHECK (cursor BETWEEN 0 AND 9007199254740991) PRIMARY KEY, event_id TEXT CHECK (event_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL UNIQUE, inbox TEXT CHECK (inbox NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, session_id TEXT CHECK (session_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, kind TEXT CHECK (kind NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, publisher INTEGER CHECK (publisher BETWEEN 0 AND 9007199254740991) NOT NULL, created_at INTEGER CHECK (created_at BETWEEN 0 AND 9007199254740991) NOT NULL, expires_at INTEGER CHECK (expires_at BETWEEN 0 AND 9007199254740991) NOT NULL, state TEXT CHECK (state NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, swept INTEGER CHECK (swept BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, title TEXT NOT NULL, body TEXT NOT NULL, link TEXT, choices TEXT, takes_text INTEGER CHECK (takes_text BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, placeholder TEXT, priority INTEGER CHECK (priority BETWEEN 0 AND 9007199254740991), turn_id TEXT CHECK (turn_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), request_id TEXT CHECK (request_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), key TEXT CHECK (key NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), withdraws TEXT, only_for INTEGER CHECK (only_for BETWEEN 0 AND 9007199254740991), answer_device TEXT CHECK (answer_device NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), answer_user TEXT CHECK (answer_user NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), answer_at INTEGER CHECK (answer_at BETWEEN 0 AND 9007199254740991), answer_choice TEXT, answer_text TEXT, links TEXT, is_private INTEGER CHECK (is_private BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, reason TEXT CHECK (reason NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), card_id TEXT CHECK (card_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), picture_type TEXT CHECK (picture_type NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), picture_size INTEGER CHECK (picture_size BETWEEN 0 AND 9007199254740991), checksum INTEGER CHECK (checksum BETWEEN 0 AND 9007199254740991) NOT NULL) STRICT;
INSERT INTO "events" VALUES(1798699996394962,'41dd1ca2cff7bf5219116f43380374f0','default','default','input',1,1798699996,1798959196,'withdrawn',0,'','',NULL,NULL,0,NULL,NULL,NULL,'disk',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,3324180253);
INSERT INTO "events" VALUES(1798699996430245,'b38ece184f3b6cd0a537dcc8e72ebd7b','default','default','input_resolved',1,1798699996,1798959196,'open',0,'','',NULL,NULL,0,NULL,NULL,NULL,'disk',NULL,'41dd1ca2cff7bf5219116f43380374f0',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,3324180253);
INSERT INTO "events" VALUES(1798699996451656,'294cf16c2ef502a7b332adbeb306aa44','default','default','message',1,1798699996,1798959196,'open',0,'Olá','from a sample',NULL,NULL,0,NULL,NULL,NULL,NULL,'k',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,2292153979);
INSERT INTO "events" VALUES(1798699996886881,'42fc021aacd1cb74db878dffcff4365c','default','a','input',0,1798699996,1798959196,'open',0,'Waiting','',NULL,NULL,0,NULL,NULL,'t',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,588067517);
INSERT INTO "events" VALUES(1798699996961035,'66fb9adc0f9c88569eb06e713579afc4','default','default','input',1,1798699996,1798959196,'open',0,'Deploy?','','https://example.org/','Yes
No',1,'Why',4,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,3881062727);
INSERT INTO "events" VALUES(1798699996968030,'ab5cf3a0c66ed9a963675280ac9f4035','default','default','input',1,1798699996,1798959196,'answered',0,'','',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'default/handheld','owner',1798699996,'Yes',NULL,NULL,0,NULL,NULL,NULL,NULL,3324180253);
INSERT INTO "events" VALUES(1798699996977611,'4047423145e4ad16913b75ea9fb740ca','default','default','input_resolved',9007199254740991,1798699996,1798959196,'open',0,'','',NULL,NULL,0,NULL,NULL,NULL,'ab5cf3a0c66ed9a963675280ac9f4035',NULL,'ab5cf3a0c66ed9a963675280ac9f4035',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,3324180253);
INSERT INTO "events" VALUES(1798699996985443,'a75e8be62b97d1f99b21884ec8a91187','default','default','message',1,1798699996,1798959196,'open',0,'Dismissed','',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,1152659831);
INSERT INTO "events" VALUES(1798740226872223,'b3aed86f9444d60e42afa38295a9d868','default*4','default','turn_done',4,1798740226,1798999426,'open',0,'Door','',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'https://example.org/ Open it',1,NULL,NULL,'image/gif',6,190857498);
CREATE TABLE forgotten (inbox TEXT CHECK (inbox NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, session_id TEXT CHECK (session_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, cursor INTEGER CHECK (cursor BETWEEN 0 AND 9007199254740991) NOT NULL, PRIMARY KEY (inbox, session_id)) STRICT;
CREATE TABLE grants (user_id INTEGER CHECK (user_id BETWEEN 0 AND 9007199254740991) NOT NULL, profile TEXT CHECK (profile NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, sessions TEXT, reads INTEGER CHECK (reads BETWEEN 0 AND 9007199254740991) NOT NULL, publishes INTEGER CHECK (publishes BETWEEN 0 AND 9007199254740991) NOT NULL, inbox_owner INTEGER CHECK (inbox_owner BETWEEN 0 AND 9007199254740991), PRIMARY KEY (user_id, profile)) STRICT;
INSERT INTO "grants" VALUES(1,'default',NULL,1,1,NULL);
INSERT INTO "grants" VALUES(2,'default','a',1,0,NULL);
INSERT INTO "grants" VALUES(4,'default',NULL,1,1,4);
CREATE TABLE interests (inbox TEXT CHECK (inbox NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, session_id TEXT CHECK (session_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, device TEXT CHECK (device NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, user_id INTEGER CHECK (user_id BETWEEN 0 AND 9007199254740991) NOT NULL, kinds TEXT NOT NULL, PRIMARY KEY (session_id, inbox, device)) STRICT;
INSERT INTO "interests" VALUES('default','*','default/handheld',1,'<input><input_resolved><message><turn_done><turn_error>');
CREATE TABLE nonces (device TEXT CHECK (device NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, nonce TEXT CHECK (nonce NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, PRIMARY KEY (device, nonce)) STRICT;
INSERT INTO "nonces" VALUES('default/handheld','oUYFXLcZltmaDIaC-qpgY6eV7kO2U9nE');
INSERT INTO "nonces" VALUES('default/handheld','iyLFkmMbQcTp6AiawexcFIG28dnpylIB');
CREATE TABLE outbox (device TEXT CHECK (device NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') PRIMARY KEY, origin TEXT NOT NULL DEFAULT '', seen_at INTEGER CHECK (seen_at BETWEEN 0 AND 9007199254740991) NOT NULL, hinted INTEGER CHECK (hinted BETWEEN 0 AND 9007199254740991) NOT NULL, cursor INTEGER CHECK (cursor BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, event_id TEXT CHECK (event_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL DEFAULT '', kind TEXT CHECK (kind NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL DEFAULT '', expires_at INTEGER CHECK (expires_at BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, urgency INTEGER CHECK (urgency BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, queued_at INTEGER CHECK (queued_at BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, challenge BLOB, due_ms INTEGER CHECK (due_ms BETWEEN 0 AND 9007199254740991), demanded_ms INTEGER CHECK (demanded_ms BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, claim INTEGER CHECK (claim BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, failures INTEGER CHECK (failures BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0, refusals INTEGER CHECK (refusals BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0) STRICT;
INSERT INTO "outbox" VALUES('default/handheld','http://127.0.0.1:46533',1798699996,1798699996394962,1798699996977611,'4047423145e4ad16913b75ea9fb740ca','input_resolved',1798959196,2,1798699996,NULL,0,1798699996470,0,1,0);
CREATE TABLE pictures (cursor INTEGER CHECK (cursor BETWEEN 0 AND 9007199254740991) PRIMARY KEY, content BLOB NOT NULL) STRICT;
INSERT INTO "pictures" VALUES(1798740226872223,X'474946383961');
CREATE TABLE registrations (device TEXT CHECK (device NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') PRIMARY KEY, user_id INTEGER CHECK (user_id BETWEEN 0 AND 9007199254740991) NOT NULL, status TEXT CHECK (status NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, generation INTEGER CHECK (generation BETWEEN 0 AND 9007199254740991) NOT NULL, first_cursor INTEGER CHECK (first_cursor BETWEEN 0 AND 9007199254740991) NOT NULL, endpoint TEXT, p256dh BLOB, auth BLOB, nonce TEXT CHECK (nonce NOT GLOB '*[^A-Za-z0-9_.:@/*-]*'), revision INTEGER CHECK (revision BETWEEN 0 AND 9007199254740991), kinds TEXT, sessions TEXT, challenge_digest BLOB, challenge_expires_at INTEGER CHECK (challenge_expires_at BETWEEN 0 AND 9007199254740991)) STRICT;
INSERT INTO "registrations" VALUES('default/handheld',1,'active',2,0,'http://127.0.0.1:46533/handheld',X'04515C3D6EB9E396B904D3FECA7F54FDCD0CC1E997BF375DCA515AD0A6C3B4035F4536BE3A50F318FBF9A5475902A221502BEF0D57E08C53B2CC0A56F17D9F9354',X'00000000000000000000000000000000','iyLFkmMbQcTp6AiawexcFIG28dnpylIB',2,'input
input_resolved
message
turn_done
turn_error',NULL,NULL,NULL);
INSERT INTO "registrations" VALUES('default/lost',1,'revoked',2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE settings (version INTEGER CHECK (version BETWEEN 0 AND 9007199254740991) NOT NULL, home INTEGER CHECK (home BETWEEN 0 AND 9007199254740991) NOT NULL, vapid_key BLOB NOT NULL, paused INTEGER CHECK (paused BETWEEN 0 AND 9007199254740991) NOT NULL, restored INTEGER CHECK (restored BETWEEN 0 AND 9007199254740991) NOT NULL, event_seconds INTEGER CHECK (event_seconds BETWEEN 0 AND 9007199254740991) NOT NULL, session_events INTEGER CHECK (session_events BETWEEN 0 AND 9007199254740991) NOT NULL, last_cursor INTEGER CHECK (last_cursor BETWEEN 0 AND 9007199254740991) NOT NULL, gap_cursor INTEGER CHECK (gap_cursor BETWEEN 0 AND 9007199254740991) NOT NULL, last_user INTEGER CHECK (last_user BETWEEN 0 AND 9007199254740991) NOT NULL, picture_megabytes INTEGER CHECK (picture_megabytes BETWEEN 0 AND 9007199254740991) NOT NULL) STRICT;
INSERT INTO "settings" VALUES(3,0,X'951906574447881645EEE33831CBFE8F602B9CB03E294828284CE7CB0711CFF7',0,0,259200,10000,1798740226872223,0,4,256);
CREATE TABLE usage (inbox TEXT CHECK (inbox NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, session_id TEXT CHECK (session_id NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL, publisher INTEGER CHECK (publisher BETWEEN 0 AND 9007199254740991) NOT NULL, unswept INTEGER CHECK (unswept BETWEEN 0 AND 9007199254740991) NOT NULL, swept INTEGER CHECK (swept BETWEEN 0 AND 9007199254740991) NOT NULL, PRIMARY KEY (publisher, inbox, session_id)) STRICT;
INSERT INTO "usage" VALUES('default','a',0,1,0);
INSERT INTO "usage" VALUES('default','default',1,6,0);
INSERT INTO "usage" VALUES('default','default',9007199254740991,1,0);
INSERT INTO "usage" VALUES('*','*',0,1,0);
INSERT INTO "usage" VALUES('*','*',1,6,0);
INSERT INTO "usage" VALUES('*','*',9007199254740991,1,0);
INSERT INTO "usage" VALUES('default*4','default',4,1,0);
INSERT INTO "usage" VALUES('*','*',4,1,0);
CREATE TABLE users (id INTEGER CHECK (id BETWEEN 0 AND 9007199254740991) PRIMARY KEY, name TEXT CHECK (name NOT GLOB '*[^A-Za-z0-9_.:@/*-]*') NOT NULL UNIQUE, token_digest BLOB NOT NULL UNIQUE, bucket_full_at_us INTEGER CHECK (bucket_full_at_us BETWEEN 0 AND 9007199254740991) NOT NULL DEFAULT 0) STRICT;
INSERT INTO "users" VALUES(1,'owner',X'AF2BDBE1AA9B6EC1E2ADE1D694F41FC71A831D0268E9891562113D8A62ADD1BF',1798699996995444);
INSERT INTO "users" VALUES(2,'guest',X'C0590AD03099024423F6D7EA14F24F9F94619C915216330BCC858979C2102CAF',0);
INSERT INTO "users" VALUES(4,'private',X'715DC8493C36579A5B116995100F635E3572FDF8703E708EF1A08D943B36774E',0);
CREATE INDEX registrations_by_user ON registrations (user_id, status);
CREATE INDEX interests_by_device ON interests (device);
CREATE INDEX events_by_inbox ON events ((inbox || '/'), (cursor - 0));
CREATE INDEX events_by_session ON events ((inbox || '/' || session_id), (cursor + 0));
CREATE INDEX events_by_key ON events (key, inbox, session_id, cursor) WHERE key IS NOT NULL;
CREATE INDEX events_by_request ON events (request_id, inbox, session_id, cursor) WHERE request_id IS NOT NULL;
CREATE INDEX events_by_turn ON events (turn_id, inbox, session_id, cursor) WHERE turn_id IS NOT NULL;
CREATE INDEX events_by_expiry ON events (swept, expires_at);
CREATE INDEX events_by_publisher ON events (publisher, swept, expires_at);
CREATE INDEX events_with_pictures ON events (publisher, cursor, picture_size) WHERE picture_size IS NOT NULL;
CREATE INDEX forgotten_by_inbox ON forgotten ((inbox || '/'), (cursor - 0));
CREATE INDEX forgotten_by_session ON forgotten ((inbox || '/' || session_id), (cursor + 0));
CREATE INDEX outbox_first_tries ON outbox (due_ms, seen_at DESC) WHERE due_ms IS NOT NULL AND failures = 0;
CREATE INDEX outbox_retries ON outbox (due_ms, seen_at DESC) WHERE due_ms IS NOT NULL AND failures > 0;
COMMIT;
