# services.handheld-notifications: everything that runs on the device.
{
  imports = [
    ./broker.nix
    ./clashes.nix
    ./push.nix
    ./session.nix
    ./shade.nix
    ./triggers.nix
    ./trusted.nix
  ];
}
