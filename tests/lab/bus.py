"""A real, private dbus-daemon."""

from .session import Daemon, wait_for

# Not the system's session.conf, which would start whatever notification server is installed.
CONFIG = """<busconfig>
  <type>session</type>
  <listen>{address}</listen>
  <auth>EXTERNAL</auth>
  <servicedir>{services}</servicedir>
  <policy context="default">
    <allow user="*"/> <allow own="*"/>
    <allow send_destination="*" eavesdrop="true"/> <allow eavesdrop="true"/>
  </policy>
  <limit name="max_replies_per_connection">50000</limit>
</busconfig>
"""


class Bus(Daemon):
    def __init__(self, lab):
        self.lab = lab
        self.address = lab.env["DBUS_SESSION_BUS_ADDRESS"]
        self.services = lab.root / ".local/share/dbus-1/services"
        self.services.mkdir(parents=True, exist_ok=True)
        self.config = lab.write("bus.conf", CONFIG.format_map(vars(self)))
        self.start()

    def start(self):
        self.process = self.lab.spawn("dbus-daemon", "--nofork", f"--config-file={self.config}")
        wait_for(lambda: self.has_owner("org.freedesktop.DBus"), "the bus")

    def has_owner(self, name):
        call = ["--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.NameHasOwner"]
        reply = self.lab.run("dbus-send", "--print-reply", *call, f"string:{name}", check=False)
        return "true" in reply.stdout

    def pid_of(self, name):
        """None if nobody has that name."""
        ask = "org.freedesktop.DBus.GetConnectionUnixProcessID"
        call = ["--dest=org.freedesktop.DBus", "/", ask, f"string:{name}"]
        reply = self.lab.run("dbus-send", "--print-reply=literal", *call, check=False)
        return int(reply.stdout.split()[-1]) if reply.returncode == 0 else None

    def wait_for_server(self):
        wait_for(lambda: self.has_owner("org.freedesktop.Notifications"), "a notification server")
