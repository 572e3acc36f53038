"""A riscv64 machine under QEMU, driven through QEMU's guest agent. It has no network device."""

import base64
import itertools
import json
import os
import shlex
import socket
import subprocess
import time
from pathlib import Path

MASKED = (
    # They would only slow the boot.
    *("ntfy.service", "postgresql.service", "timers.target", "getty.target", "ldconfig.service"),
    # They would fail, for want of a kernel module, and the triggers would tell of it.
    *("systemd-binfmt.service", "proc-sys-fs-binfmt_misc.automount"),
)
KERNEL_OPTIONS = [
    "root=/dev/vda rw console=ttyS0 quiet systemd.firstboot=off",
    "no4lvl init_on_alloc=0 audit=0",  # less to emulate; the board, too, has three page levels
    *(f"systemd.mask={unit}" for unit in MASKED),
]
SPARE_DISK_SLOT = "10.0"  # on the PCI bus, from which a test can unplug it
BOOT_SECONDS = 600
REPLY_SECONDS = 90


class Machine:
    """Its disk lasts through a reboot, and is thrown away when it stops."""

    def __init__(self):
        image = Path(os.environ["K230_VM_IMAGE"])
        self._ids = itertools.count(1)
        self.console = Path(os.environ["K230_OUTPUT"], "vm-console.log")
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._qemu = subprocess.Popen(
                [
                    # Ends QEMU even when the test run is killed.
                    *("setpriv", "--pdeathsig", "KILL"),
                    *("qemu-system-riscv64", "-machine", "virt", "-m", "1G", "-smp", "1"),
                    *("-cpu", "rv64,pmp=false,h=false"),
                    *("-nodefaults", "-display", "none", "-nic", "none"),
                    *("-serial", f"file:{self.console}"),
                    *("-kernel", image / "kernel", "-initrd", image / "initrd"),
                    *("-append", " ".join(KERNEL_OPTIONS)),
                    *("-drive", f"file={image}/disk,format=raw,if=virtio,snapshot=on"),
                    *("-blockdev", "null-co,node-name=spare,size=64000000,read-zeroes=on"),
                    *("-device", f"virtio-blk-pci,drive=spare,addr={SPARE_DISK_SLOT}"),
                    *("-device", "virtio-keyboard-pci"),  # for its LEDs
                    *("-device", "virtio-rng-pci", "-device", "virtio-serial-pci"),
                    *("-chardev", f"socket,id=agent,fd={theirs.fileno()}"),
                    *("-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0"),
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                # Linux shares the processor out by session, and each lab process has its own.
                start_new_session=True,
            )
        self._received = b""

    def __enter__(self):
        self._await_agent()
        return self

    def __exit__(self, *_):
        self._qemu.kill()
        self._qemu.wait()
        self._channel.close()

    def run(self, *command, input=b"", check=True, timeout=300):
        """Run a command as root, and return a CompletedProcess with text output."""
        words = [str(word) for word in command]
        data = input if isinstance(input, bytes) else input.encode()
        request = {"path": words[0], "arg": words[1:], "capture-output": True}
        if data:
            request["input-data"] = base64.b64encode(data).decode()
        pid = self._call("guest-exec", request)["pid"]
        status = self.wait_for(lambda: self._exit_status(pid), shlex.join(words), timeout, 0.1)
        out, err = (
            base64.b64decode(status.get(stream, "")).decode(errors="replace")
            for stream in ("out-data", "err-data")
        )
        code = status["exitcode"] if "exitcode" in status else -status["signal"]
        assert not check or code == 0, f"{shlex.join(words)} exited with {code}: {out}{err}"
        return subprocess.CompletedProcess(words, code, out, err)

    def write(self, path, content, mode=0o644, owner="root"):
        command = ("install", "-D", f"--mode={mode:o}", f"--owner={owner}", "/dev/stdin", path)
        self.run(*command, input=content)

    def read(self, path):
        return base64.b64decode(self.run("base64", path).stdout)

    def open(self, path):
        """Open a device for `write_records`. It stays open until the next reboot."""
        return self._call("guest-file-open", {"path": path, "mode": "r+"})

    def write_records(self, handle, *records):
        """One write(2) for each record, with no trip to the host between them."""
        sent = []
        for record in records:
            data = base64.b64encode(record).decode()
            sent.append(self._send("guest-file-write", {"handle": handle, "buf-b64": data}))
            sent.append(self._send("guest-file-flush", {"handle": handle}))
        for request in sent:
            self._reply(request)

    def reboot(self):
        def restarts():
            return self.console.read_bytes().count(b"reboot: Restarting system")

        before = restarts()
        self._send("guest-exec", {"path": "systemctl", "arg": ["reboot"]})
        self.wait_for(lambda: restarts() > before, "the shutdown", BOOT_SECONDS)
        self._await_agent()

    def wait_for(self, condition, what="a condition", timeout=180, pause=0.5):
        """Poll until the condition is true, and return its value. Each poll slows the guest."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert self._qemu.poll() is None, f"QEMU has stopped; see {self.console}"
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            time.sleep(pause)
        return value

    def _exit_status(self, pid):
        status = self._call("guest-exec-status", {"pid": pid})
        return status if status["exited"] else None

    def _await_agent(self):
        def answers():
            # This byte makes the agent drop any half-read request.
            self._write(b"\xff")
            try:
                return self._call("guest-ping", {}, timeout=3) == {}
            except TimeoutError:
                return False

        self.wait_for(answers, f"the guest agent; see {self.console}", BOOT_SECONDS)

    def _call(self, name, arguments, timeout=REPLY_SECONDS):
        return self._reply(self._send(name, arguments), timeout)

    def _send(self, name, arguments):
        request = {"execute": name, "arguments": arguments, "id": next(self._ids)}
        self._write(json.dumps(request).encode() + b"\n")
        return request

    def _write(self, data):
        # In a slow boot the channel fills, and has no room until the agent starts to read.
        self._channel.settimeout(BOOT_SECONDS)
        self._channel.sendall(data)

    def _reply(self, request, timeout=REPLY_SECONDS):
        self._channel.settimeout(timeout)
        while (reply := json.loads(self._read_line())).get("id") != request["id"]:
            pass  # It answers a request that we gave up on.
        assert "error" not in reply, f"{request['execute']}: {reply['error']['desc']}"
        return reply["return"]

    def _read_line(self):
        while b"\n" not in self._received:
            chunk = self._channel.recv(1 << 20)
            assert chunk, f"QEMU has stopped; see {self.console}"
            self._received += chunk
        line, _, self._received = self._received.partition(b"\n")
        return line
