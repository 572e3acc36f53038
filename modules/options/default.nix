# The options that the NixOS module and the home-manager module share.
#
# Each imported file declares options, and records in the internal option `programs` what to run
# and with which files. handheld/services.nix and home.nix turn `programs` into systemd units.
{ lib, ... }:
let
  inherit (lib) mkOption types;

  program.options = {
    package = mkOption { type = types.package; };
    # These follow the arguments in the unit's TOML definition on the command line.
    arguments = mkOption {
      type = types.listOf types.str;
      default = [ ];
    };
    # Configuration files, keyed by file name, such as "broker.toml".
    files = mkOption { type = types.attrsOf types.path; };
    # Packages to add to the service's PATH.
    path = mkOption {
      type = types.listOf types.package;
      default = [ ];
    };
    # Paths of secret files for systemd's LoadCredential, keyed by credential name.
    credentials = mkOption {
      type = types.attrsOf types.str;
      default = { };
    };
  };
in
{
  imports = [
    ./broker.nix
    ./push.nix
    ./shade.nix
    ./triggers.nix
    ./trusted.nix
  ];

  options.services.handheld-notifications.programs = mkOption {
    type = types.attrsOf (types.submodule program);
    default = { };
    internal = true;
    description = "The enabled programs, keyed by command name, such as `k230-shade`.";
  };
}
