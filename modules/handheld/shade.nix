{
  config,
  lib,
  pkgs,
  utils,
  ...
}@arguments:
let
  parent = config.services.handheld-notifications;
  cfg = parent.shade;
  parts = import ./parts.nix arguments;

  settings = parts.checkedSettings {
    part = "shade";
    program = "k230-shade";
    option = "shade.settings";
    inherit (cfg) package settings;
  };
in
{
  options.services.handheld-notifications.shade = {
    enable = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether to run the banner and the shade. Leave it out if the shell draws its own.";
    };

    package = parts.packageOption "shade";

    settings = parts.settingsOption "shade.toml" { };

    style = lib.mkOption {
      type = lib.types.lines;
      default = "";
      description = "GTK 3 CSS, applied over the shade's own.";
    };
  };

  config = lib.mkIf (parent.enable && cfg.enable) {
    environment.systemPackages = [ cfg.package ];
    environment.etc = {
      "k230-notifications/shade.toml".source = settings;
      "k230-notifications/shade.css".text = cfg.style;
    };

    systemd.services.k230-shade = lib.mkMerge [
      (parts.sessionService "k230-shade" cfg.package [ ])
      {
        after = lib.optional (parent.session.compositorUnit != null) parent.session.compositorUnit;
        restartTriggers = [
          settings
          cfg.style
        ];
      }
    ];
  };
}
