# A whole riscv64 system, cross-built from x86_64.
{ pkgs, ... }:
{
  imports = [ ./k230.nix ];

  nixpkgs.buildPlatform = "x86_64-linux";
  nixpkgs.hostPlatform = "riscv64-linux";

  # Stand-ins: replace them with the port's kernel, bootloader and file systems.
  boot.loader.grub.enable = false;
  fileSystems."/" = {
    label = "NIXOS_SD";
    fsType = "ext4";
  };

  services.handheld-notifications = {
    push.enable = true;
    settings.cues.led = "k230::kbd_backlight"; # on the optional base
    settings.quiet_hours = {
      from = "22:00";
      until = "07:00";
    };
  };

  environment.systemPackages = [
    pkgs.foot
    pkgs.libnotify
  ];
  documentation.nixos.enable = false;
  system.stateVersion = "26.05";
}
