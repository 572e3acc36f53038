# The K230's session under QEMU: one core, 1 GiB, and a headless output of the panel's size.
{ modulesPath, ... }:
{
  imports = [
    ./k230.nix
    "${modulesPath}/virtualisation/qemu-vm.nix"
  ];

  virtualisation = {
    cores = 1;
    memorySize = 1024;
    graphics = false;
  };

  systemd.services.seatd.environment.SEATD_VTBOUND = "0";
  systemd.services.shell.environment.WLR_BACKENDS = "headless,libinput";
}
