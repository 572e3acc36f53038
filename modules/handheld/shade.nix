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

    settings = parts.settingsOption "shade.toml" { position = "bottom-right"; };

    media = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether the shade has a card for whatever is playing.";
    };

    pictures = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether to decode and draw the picture files that senders give.";
    };

    style = lib.mkOption {
      type = lib.types.lines;
      default = "";
      description = "GTK 3 CSS, applied over the shade's own.";
    };
  };

  config = lib.mkIf (parent.enable && cfg.enable) {
    services.handheld-notifications.shade.settings = {
      media = lib.mkDefault cfg.media;
      pictures = lib.mkDefault cfg.pictures;
    };

    environment.systemPackages = [ cfg.package ];
    environment.etc = {
      "k230-notifications/shade.toml".source = settings;
      "k230-notifications/shade.css".text = cfg.style;
    };

    systemd.services.k230-shade = lib.mkMerge [
      (parts.sessionService "k230-shade" cfg.package [ ])
      {
        after = lib.optional (parent.session.compositorUnit != null) parent.session.compositorUnit;
        serviceConfig.ExecReload = "${lib.getExe' pkgs.coreutils "kill"} -HUP $MAINPID";
        reloadTriggers = [
          settings
          cfg.style
        ];
      }
    ];
  };
}
