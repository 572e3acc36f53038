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

    def ask(self, method, *arguments):
        """The words of the daemon's own reply, or none if it refuses."""
        call = ["--dest=org.freedesktop.DBus", "/", f"org.freedesktop.DBus.{method}", *arguments]
        return self.lab.run("dbus-send", "--print-reply=literal", *call, check=False).stdout.split()

    def has_owner(self, name):
        return "true" in self.ask("NameHasOwner", f"string:{name}")

    def pid_of(self, name):
        """None if nobody has that name."""
        reply = self.ask("GetConnectionUnixProcessID", f"string:{name}")
        return int(reply[-1]) if reply else None

    def wait_for_server(self):
        wait_for(lambda: self.has_owner("org.freedesktop.Notifications"), "a notification server")
