# What the broker, the shade, the triggers and the agent have in common.
{
  config,
  lib,
  pkgs,
  ...
}@arguments:
let
  cfg = config.services.handheld-notifications;
  systemd = import ../systemd.nix arguments;
  toml = pkgs.formats.toml { };

  # A cross build cannot run the device's programs, so it checks with the build machine's.
  runnable =
    part: package:
    if pkgs.stdenv.buildPlatform.canExecute pkgs.stdenv.hostPlatform then
      package
    else
      (import ../../pkgs pkgs.pkgsBuildBuild).${part};
in
{
  inherit (systemd) packageOption units;
  inherit runnable;

  settingsOption =
    file: example:
    lib.mkOption {
      inherit (toml) type;
      inherit example;
      default = { };
      description = "The content of {file}`${file}`. A mistake in it fails the build.";
    };

  # The settings as a file that the program's own parser has accepted.
  checkedSettings =
    {
      part,
      program,
      package,
      option,
      settings,
    }:
    pkgs.runCommandLocal "${part}.toml" { nativeBuildInputs = [ (runnable part package) ]; } ''
      cp ${toml.generate "${part}.toml" settings} $out
      ${program} check-config --config $out || {
        echo "Change services.handheld-notifications.${option}." >&2
        exit 1
      }
    '';

  sessionService =
    name: package: moreArguments:
    lib.mkMerge [
      (systemd.service name package moreArguments)
      {
        serviceConfig.User = cfg.user;
        environment = {
          XDG_RUNTIME_DIR = cfg.session.runtimeDirectory;
          SWAYSOCK = cfg.session.swaySocket;
          WAYLAND_DISPLAY = cfg.session.waylandDisplay;
          DBUS_SESSION_BUS_ADDRESS = cfg.session.busAddress;
          # Installed apps' icons and desktop entries.
          XDG_DATA_DIRS = "/etc/profiles/per-user/${cfg.user}/share:/run/current-system/sw/share";
        };
      }
    ];

  sessionSocket = name: systemd.socket name cfg.user;

  pinOf =
    name:
    let
      inherit (systemd.units.${name}) pin;
    in
    {
      ${pin.id} = {
        name = lib.mkDefault pin.name;
        icon = lib.mkDefault pin.icon;
        unit = "${name}.service";
      };
    };
}
