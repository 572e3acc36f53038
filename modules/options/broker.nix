{
  config,
  lib,
  pkgs,
  ...
}@arguments:
let
  cfg = config.services.handheld-notifications;
  helpers = import ./helpers.nix arguments;
in
{
  options.services.handheld-notifications = {
    enable = lib.mkEnableOption "the notification broker, its shade and its triggers";

    package = helpers.packageOption "broker";

    dbus = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether to own `org.freedesktop.Notifications` on the session bus.";
    };

    settings = helpers.settingsOption "broker.toml" {
      quiet_hours = {
        from = "22:00";
        until = "07:00";
      };
    };
  };

  config.services.handheld-notifications.programs.k230-notifications = lib.mkIf cfg.enable {
    inherit (cfg) package;
    arguments = lib.optional cfg.dbus "--dbus";
    files."broker.toml" = helpers.checkedSettings {
      part = "broker";
      program = "k230-notifications";
      option = "settings";
      inherit (cfg) package settings;
    };
  };
}
