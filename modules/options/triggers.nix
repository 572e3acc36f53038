{
  config,
  lib,
  pkgs,
  ...
}@arguments:
let
  inherit (lib) mkOption types;
  parent = config.services.handheld-notifications;
  cfg = parent.triggers;
  helpers = import ./helpers.nix arguments;

  settings = helpers.checkedSettings {
    part = "triggers";
    program = "k230-triggers";
    option = "triggers.settings";
    inherit (cfg) package;
    # triggers.toml names the plugins' folder, so the build's check of that file also loads each
    # plugin, and a broken plugin fails the build.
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

    package = helpers.packageOption "triggers";

    settings = helpers.settingsOption "triggers.toml" {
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
      description = "Packages to add to the PATH of the commands in `settings.check`.";
    };
  };

  config.services.handheld-notifications.programs.k230-triggers =
    lib.mkIf (parent.enable && cfg.enable)
      {
        inherit (cfg) package path;
        files."triggers.toml" = settings;
      };
}
