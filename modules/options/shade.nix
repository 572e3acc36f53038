{
  config,
  lib,
  pkgs,
  ...
}@arguments:
let
  parent = config.services.handheld-notifications;
  cfg = parent.shade;
  helpers = import ./helpers.nix arguments;

  style = pkgs.writeText "shade.css" cfg.style;
  settings = helpers.checkedSettings {
    part = "shade";
    program = "k230-shade";
    option = "shade.settings";
    inherit (cfg) package settings;
    beside."shade.css" = style;
  };
in
{
  options.services.handheld-notifications.shade = {
    enable = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether to run `k230-shade`, which draws the banners and the pull-down list.";
    };

    package = helpers.packageOption "shade";

    settings = helpers.settingsOption "shade.toml" { position = "bottom-right"; };

    media = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether the shade shows a card for the media that is playing.";
    };

    pictures = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether to decode and draw the picture files that senders give.";
    };

    style = lib.mkOption {
      type = lib.types.lines;
      default = "";
      description = "CSS that the shade applies over its built-in stylesheet.";
    };
  };

  config.services.handheld-notifications = lib.mkIf (parent.enable && cfg.enable) {
    shade.settings = {
      media = lib.mkDefault cfg.media;
      pictures = lib.mkDefault cfg.pictures;
    };

    programs.k230-shade = {
      inherit (cfg) package;
      files = {
        "shade.toml" = settings;
        "shade.css" = style;
      };
    };
  };
}
