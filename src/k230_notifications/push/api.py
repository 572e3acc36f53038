"""The relay's HTTP API: its paths, names and limits. Text sizes are in bytes of UTF-8."""

import re

SCHEMA = 1
REGISTRATION_FENCE = 1
TRANSPORT = "webpush"

BASE = "/api/plugins/mobile-push"
CAPABILITIES = f"{BASE}/capabilities"
EVENTS = f"{BASE}/events"
# Fill these in with `.format(installation_id=...)`.
REGISTRATION = f"{BASE}/registrations/{{installation_id}}"
CONFIRM = f"{REGISTRATION}/confirm"

# A registration's status.
PENDING, ACTIVE, REVOKED = "pending", "active", "revoked"
# Its scope: the sessions that it lists, or whichever its user may read at the time.
EXPLICIT, AUTHORIZED = "explicit", "authorized"

# Use `fullmatch`.
IDENTIFIER = re.compile(r"[A-Za-z0-9_.:@-]{1,200}")  # installations, sessions, events, profiles
NONCE = re.compile(r"[A-Za-z0-9_-]{16,128}")  # challenges too

REQUEST_BYTES = 32 * 1024
ENDPOINT_CHARACTERS = 2048
SESSION_IDS = 128
LARGEST_NUMBER = 2**53 - 1  # the last that every JSON parser reads exactly
CHALLENGE_SECONDS = 300

TITLE_BYTES = 256
BODY_BYTES = 2048
PAGE_EVENTS = 100
LARGEST_PAGE_EVENTS = 200
PAGE_BYTES = 2 * 1024 * 1024  # holds the largest page of the largest events
