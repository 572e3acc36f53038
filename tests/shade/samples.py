"""The broker's messages, for tests that need no broker."""


def event(event_id, source="Mail", **fields):
    return {
        "id": event_id,
        "source": source,
        "source_id": source.lower(),
        "name": source,
        "summary": f"Event {event_id}",
        "body": "",
        "priority": "ordinary",
        "group": None,
        "progress": None,
        "ongoing": False,
        "category": None,
        "offer": False,
        "since_boot": 0.0,
        "error": None,
        "dismissible": True,
        "action_available": False,
        "actions": [],
        "reply": None,
        "unread": False,
        "preview_level": "hidden",
        **fields,
    }


def state(*events, **fields):
    dnd = {"active": False, "until": None, "quiet_hours": False}
    empty = {"missed": 0, "earlier": 0, "muted": [], "snoozed": [], "banners": [], "previews": {}}
    return {"events": list(events), "dnd": dnd, **empty, **fields}


def preview(event_id, **fields):
    usual = {"private": False, "seconds": 5.0, "ongoing": False, "ringing": False, "actions": []}
    return {"id": event_id, "alert": event_id, **usual, **fields}
