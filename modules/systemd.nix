# Turns the files in units/ into NixOS services, and gives the modules their packages.
{
  lib,
  pkgs,
  utils,
  ...
}:
let
  folder = ../src/k230_notifications/units;
  files = lib.mapAttrs' (
    file: _: lib.nameValuePair (lib.removeSuffix ".toml" file) (lib.importTOML (folder + "/${file}"))
  ) (builtins.readDir folder);
  units = removeAttrs files [ "common" ];
  parts = import ../pkgs pkgs;
in
{
  inherit units;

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
      unit = units.${name};
      command = [ (lib.getExe' package name) ] ++ unit.arguments ++ moreArguments;
      socket = lib.optional (unit ? socket) "${name}.socket";
    in
    {
      inherit (unit) description;
      requires = socket;
      after = unit.after or [ ] ++ socket;
      wantedBy = [ "multi-user.target" ];
      startLimitIntervalSec = 0;
      # One restart after the switch, rather than a gap for the whole of it.
      stopIfChanged = false;
      serviceConfig = files.common // unit.service // {
        ExecStart = utils.escapeSystemdExecArgs command;
      };
    };

  # For a unit whose file has a [socket] table.
  socket = name: user: {
    wantedBy = [ "sockets.target" ];
    socketConfig = units.${name}.socket // {
      SocketUser = user;
    };
  };
}
