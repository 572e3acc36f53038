# Sets the system up so that the broker can play sounds, light an LED and block suspend.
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

  # The broker detects only a per-user sound server. For a system-wide server, name the player
  # command and add the user to the group that may connect.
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
        # NixOS's minimal profile turns the sound theme off with mkDefault. Priority 900 beats that,
        # and still yields to the owner's own setting.
        xdg.sounds.enable = lib.mkIf (cues.sound or true) (lib.mkOverride 900 true);
        services.udev.extraRules = lib.mkIf (cues ? led) (rules ../cues-led.rules);
        security.polkit.extraConfig = rules ../cues-sleep.rules;
      }
      (systemWide (pipewire.enable && pipewire.systemWide && !pulseaudio.enable) "pw-play" "pipewire")
      (systemWide (pulseaudio.enable && pulseaudio.systemWide) "paplay" "pulse-access")
    ]
  );
}
