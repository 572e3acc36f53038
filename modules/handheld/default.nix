# services.handheld-notifications: everything that runs on the device.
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
