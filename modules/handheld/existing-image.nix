# Adapts our settings to the K230's existing system image, whose own graphical shell already draws
# banners and a list of notifications.
{
  config,
  lib,
  pkgs,
  ...
}:
let
  inherit (lib) mkDefault mkOption types;
  parent = config.services.handheld-notifications;
  cfg = parent.existingImage;
  option = "services.handheld-notifications";
  image = lib.importTOML ../../board/existing-image.toml;
  asDefaults = lib.mapAttrsRecursive (_: value: if lib.isList value then value else mkDefault value);
in
{
  options.services.handheld-notifications.existingImage = {
    enable = lib.mkEnableOption "the settings for the K230's existing image and its own shell";

    timerScript = mkOption {
      type = types.nullOr types.pathInStore;
      description = ''
        The Python script of the image's Timer app, which the broker then trusts. Give the path that
        the Timer's launcher runs, or null to trust no Timer.
      '';
    };

    python = lib.mkPackageOption pkgs "python3" { extraDescription = "Give the Python that runs the Timer."; };

    pipewire = lib.mkPackageOption pkgs "pipewire" {
      extraDescription = "Give the PipeWire that the image runs, so that Nix builds no second copy.";
    };
  };

  config = lib.mkIf (parent.enable && cfg.enable) {
    services.handheld-notifications = {
      settings = lib.mkMerge [
        (asDefaults image.broker)
        { cues.player = mkDefault [ (lib.getExe' cfg.pipewire "pw-play") ]; }
      ];
      shade.settings = asDefaults image.shade;
      triggers.settings = asDefaults image.triggers;
      trusted.timer = lib.mkIf (cfg.timerScript != null) {
        name = mkDefault "Timer";
        icon = mkDefault "alarm-symbolic";
        script = cfg.timerScript;
        interpreter = lib.getExe' cfg.python "python3";
      };
    };

    assertions = [
      {
        assertion = parent.settings.cues.led or null != "k230::kbd_backlight";
        message = ''
          The image's keyboard daemon drives the LED k230::kbd_backlight, and the two would fight
          over it. Remove ${option}.settings.cues.led.
        '';
      }
      {
        assertion = parent.shade.enable -> !parent.shade.settings.banners && !parent.shade.settings.edge;
        message = ''
          The image's shell draws its own banners and claims the top edge. Remove banners and edge
          from ${option}.shade.settings.
        '';
      }
    ];
  };
}
