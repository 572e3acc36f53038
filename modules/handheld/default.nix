# services.handheld-notifications: everything that runs on the device.
{
  imports = [
    ./broker.nix
    ./clashes.nix
    ./cues.nix
    ./push.nix
    ./session.nix
    ./shade.nix
    ./triggers.nix
    ./trusted.nix
  ];
}
