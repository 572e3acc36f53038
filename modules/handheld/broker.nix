{
  config,
  lib,
  pkgs,
  utils,
  ...
}@arguments:
let
  cfg = config.services.handheld-notifications;
  parts = import ./parts.nix arguments;

  settings = parts.checkedSettings {
    part = "broker";
    program = "k230-notifications";
    option = "settings";
    inherit (cfg) package settings;
  };

  # The package's activation file would let the bus start a second broker, outside the unit.
  commands = pkgs.buildEnv {
    name = "k230-notifications-commands";
    paths = [ cfg.package ];
    pathsToLink = [
      "/bin"
      "/share/bash-completion"
      "/share/fish"
      "/share/man"
      "/share/zsh"
    ];
  };
  activation = pkgs.writeTextDir "share/dbus-1/services/k230-notifications.service" (
    lib.readFile ../bus-activation.service
  );
in
{
  options.services.handheld-notifications = {
    enable = lib.mkEnableOption "the notification broker, its shade and its triggers";

    package = parts.packageOption "broker";

    dbus = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether to own `org.freedesktop.Notifications` on the session bus.";
    };

    settings = parts.settingsOption "broker.toml" {
      quiet_hours = {
        from = "22:00";
        until = "07:00";
      };
    };
  };

  config = lib.mkIf cfg.enable {
    environment.systemPackages = [ commands ] ++ lib.optional cfg.dbus activation;
    environment.etc."k230-notifications/broker.toml".source = settings;

    systemd.services.k230-notifications = lib.mkMerge [
      (parts.sessionService "k230-notifications" cfg.package (lib.optional cfg.dbus "--dbus"))
      {
        after = lib.optional (cfg.session.busUnit != null) cfg.session.busUnit;
        reloadTriggers = [ settings ];
        serviceConfig.ExecReload = "${lib.getExe' pkgs.coreutils "kill"} -HUP $MAINPID";
      }
    ];
  };
}
