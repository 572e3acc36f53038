# The K230 handheld's session: its user, Sway on the panel, a message bus and notifications.
# The kernel, device tree, bootloader and file systems come from the board's port.
{
  config,
  lib,
  pkgs,
  utils,
  ...
}:
let
  board = lib.importTOML ./session.toml;
  inherit (config.services.handheld-notifications) session;

  sway = pkgs.callPackage ../pkgs/sway.nix { };

  service =
    name: package:
    let
      unit = board.units.${name};
      command = [ (lib.getExe' package unit.program) ] ++ unit.arguments;
    in
    {
      inherit (unit) description;
      after = unit.after or [ ];
      wantedBy = [ "multi-user.target" ];
      startLimitIntervalSec = 0;
      # A restart would close every app.
      restartIfChanged = false;
      path = [
        "/run/wrappers"
        "/run/current-system/sw"
      ];
      # No WAYLAND_DISPLAY: Sway would take it for a parent to nest in.
      environment = {
        XDG_RUNTIME_DIR = session.runtimeDirectory;
        XDG_DATA_DIRS = "/run/current-system/sw/share";
        SWAYSOCK = session.swaySocket;
        DBUS_SESSION_BUS_ADDRESS = session.busAddress;
      };
      serviceConfig = unit.service // {
        User = board.user;
        ExecStart = utils.escapeSystemdExecArgs command;
      };
    };
in
{
  imports = [ ../modules/handheld ];

  services.handheld-notifications.enable = lib.mkDefault true;

  users.users.${board.user} = {
    inherit (board) uid;
    isNormalUser = true;
    extraGroups = [ "video" ];
  };

  # NixOS's own seatd unit needs s6 and execline, which do not cross-build.
  systemd.services.seatd = {
    description = "Seat management daemon";
    wantedBy = [ "multi-user.target" ];
    restartIfChanged = false;
    serviceConfig = {
      ExecStart = "${lib.getExe' pkgs.seatd "seatd"} -u ${board.user}";
      Restart = "always";
    };
  };
  systemd.services.shell = service "shell" sway;
  systemd.services.shell-session-bus = service "shell-session-bus" config.services.dbus.dbusPackage;

  environment.etc."sway/config".source = ./sway.conf;
  environment.systemPackages = [ sway ];

  system.forbiddenDependenciesRegexes = [ "-xwayland-" ];
}
