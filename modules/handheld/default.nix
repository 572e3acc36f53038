# The NixOS module for the device. Its options are under services.handheld-notifications.
{
  imports = [
    ../options
    ./clashes.nix
    ./cues.nix
    ./existing-image.nix
    ./services.nix
    ./session.nix
    ./unit-pins.nix
  ];
}
