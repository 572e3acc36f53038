# The options that the NixOS module and the home-manager module share.
#
# Each file here declares one part's options, and describes that part in `programs`: what to run,
# and with which files. handheld/services.nix and home.nix turn that description into units.
{ lib, ... }:
let
  inherit (lib) mkOption types;

  program.options = {
    package = mkOption { type = types.package; };
    # After those that the unit's definition gives.
    arguments = mkOption {
      type = types.listOf types.str;
      default = [ ];
    };
    # By their names in the configuration folder.
    files = mkOption { type = types.attrsOf types.path; };
    # Packages whose programs it may run.
    path = mkOption {
      type = types.listOf types.package;
      default = [ ];
    };
    # Secret files, by the names under which systemd passes them.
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
    description = "The parts that are enabled, by the names of their programs.";
  };
}
