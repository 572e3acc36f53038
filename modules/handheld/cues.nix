# What the broker needs of the system to sound, to light an LED and to hold off sleep.
{
  config,
  lib,
  pkgs,
  ...
}:
let
  cfg = config.services.handheld-notifications;
  inherit (config.services) pipewire pulseaudio;
  cues = cfg.settings.cues or { };

  rules =
    file:
    lib.replaceStrings
      [ "@user@" "@led@" "@chown@" ]
      [ cfg.user (cues.led or "") (lib.getExe' pkgs.coreutils "chown") ]
      (lib.readFile file);

  # The broker finds a session's sound server by itself, but not one that serves the whole system.
  systemWide =
    runs: player: group:
    lib.mkIf runs {
      services.handheld-notifications.settings.cues.player = lib.mkDefault [ player ];
      users.groups.${group}.members = [ cfg.user ];
    };
in
{
  config = lib.mkIf cfg.enable (
    lib.mkMerge [
      {
        # The minimal profile would leave the sound theme out.
        xdg.sounds.enable = lib.mkIf (cues.sound or true) (lib.mkOverride 900 true);
        services.udev.extraRules = lib.mkIf (cues ? led) (rules ../cues-led.rules);
        security.polkit.extraConfig = rules ../cues-sleep.rules;
      }
      (systemWide (pipewire.enable && pipewire.systemWide && !pulseaudio.enable) "pw-play" "pipewire")
      (systemWide (pulseaudio.enable && pulseaudio.systemWide) "paplay" "pulse-access")
    ]
  );
}
