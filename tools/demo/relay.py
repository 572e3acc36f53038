import json

from k230_notifications.push.relay.http.publishers import ALERTS
from tools.lab.ntfy import direct
from tools.lab.relay import Relay


def show(stage):
    stage.say("An operator's view of a relay: the usual senders, its metrics and a backup")
    relay = Relay(stage.lab, name="operated")
    stage.command("ntfy", "publish", "--token", relay.token, f"{relay.url}/backups", "Finished")
    alerts = json.dumps({"alerts": [{"status": "firing", "labels": {"alertname": "DiskFull"}}]})
    stage.command("curl", "-su", f":{relay.token}", "-d", alerts, relay.url + ALERTS)
    with direct.open(f"{relay.url}/metrics") as metrics:
        print(*(line for line in map(bytes.decode, metrics) if "accepted_total " in line), sep="")
    data = ("--data", str(relay.data))
    stage.command("k230-push-relay", "backup", str(stage.lab.root / "relay-backup"), *data)
    stage.command("k230-push-relay", "user", "list", *data)
