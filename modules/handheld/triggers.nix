{
  config,
  lib,
  pkgs,
  utils,
  ...
}@arguments:
let
  inherit (lib) mkOption types;
  parent = config.services.handheld-notifications;
  cfg = parent.triggers;
  parts = import ./parts.nix arguments;

  settings = parts.checkedSettings {
    part = "triggers";
    program = "k230-triggers";
    option = "triggers.settings";
    inherit (cfg) package;
    # Named in the file, so that the build loads each plugin too.
    settings = cfg.settings // {
      plugins = pkgs.linkFarm "trigger-plugins" (
        lib.mapAttrs' (name: lib.nameValuePair "${name}.py") cfg.plugins
      );
    };
  };
in
{
  options.services.handheld-notifications.triggers = {
    enable = mkOption {
      type = types.bool;
      default = true;
      description = "Whether to run device alerts, reminders and the owner's checks.";
    };

    package = parts.packageOption "triggers";

    settings = parts.settingsOption "triggers.toml" {
      check.backup = {
        command = [ "backup-is-overdue" ];
        throttle = "12h";
        summary = "Backup overdue";
      };
    };

    plugins = mkOption {
      type = types.attrsOf types.path;
      default = { };
      example = lib.literalExpression "{ deadlines = ./deadlines.py; }";
      description = "Python files that define notification types, by module name.";
    };

    path = mkOption {
      type = types.listOf types.package;
      default = [ ];
      description = "Packages whose programs the checks can run, besides the system's.";
    };
  };

  config = lib.mkIf (parent.enable && cfg.enable) {
    environment.systemPackages = [ cfg.package ];
    environment.etc."k230-notifications/triggers.toml".source = settings;
    services.handheld-notifications.trusted = parts.pinOf "k230-triggers";

    systemd.services.k230-triggers = lib.mkMerge [
      (parts.sessionService "k230-triggers" cfg.package [ ])
      {
        restartTriggers = [ settings ];
        path = cfg.path ++ [ "/run/current-system/sw" ];
      }
    ];
  };
}
