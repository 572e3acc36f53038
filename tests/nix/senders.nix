# Three trusted senders for the tests: a wrapped executable, a script and a system unit.
# The executable and the script each pass a request from standard input to the broker.
{ lib, pkgs, ... }:
let
  socket = "/run/shell-notifications/events.sock";

  wrapped =
    pkgs.runCommand "wrapped-socat"
      {
        nativeBuildInputs = [ pkgs.makeWrapper ];
        meta.mainProgram = "wrapped-socat";
      }
      ''
        install -D ${lib.getExe pkgs.socat} $out/bin/wrapped-socat
        wrapProgram $out/bin/wrapped-socat --add-flags "-t60 - UNIX-CONNECT:${socket}"
      '';

  script = pkgs.writeScriptBin "script-sender" ''
    #!${pkgs.python3.interpreter}
    import socket, sys
    with socket.socket(socket.AF_UNIX) as broker:
        broker.connect("${socket}")
        broker.sendall(sys.stdin.buffer.read())
        print(broker.makefile().readline())
  '';
in
{
  environment.systemPackages = [
    wrapped
    script
  ];

  systemd.services.unit-sender.serviceConfig = {
    Type = "oneshot";
    User = "shell";
    ExecStart = "/run/current-system/sw/bin/k230-notifications emit from-unit";
  };

  services.handheld-notifications.trusted = {
    wrapped.executable = wrapped;
    script.script = script;
    unit.unit = "unit-sender.service";
  };
}
