# Turns units.toml into NixOS services, and gives the modules their packages.
{
  lib,
  pkgs,
  utils,
  ...
}:
let
  shipped = lib.importTOML ./units.toml;
  parts = import ../pkgs pkgs;
in
{
  inherit (shipped) units;

  packageOption =
    part:
    lib.mkOption {
      type = lib.types.package;
      default = parts.${part};
      defaultText = lib.literalMD "the flake's `${part}` package, built from this system's `pkgs`";
      description = "The package to run.";
    };

  # Each unit is named for its program.
  service =
    name: package: moreArguments:
    let
      unit = shipped.units.${name};
      command = [ (lib.getExe' package name) ] ++ unit.arguments ++ moreArguments;
    in
    {
      inherit (unit) description;
      after = unit.after or [ ];
      wantedBy = [ "multi-user.target" ];
      startLimitIntervalSec = 0;
      # One restart after the switch, rather than a gap for the whole of it.
      stopIfChanged = false;
      serviceConfig = shipped.common // unit.service // {
        ExecStart = utils.escapeSystemdExecArgs command;
      };
    };
}
