# Turns the units' definitions into NixOS services.
{
  lib,
  pkgs,
  utils,
  ...
}@arguments:
let
  units = import ./units.nix lib;
in
{
  inherit units;
  inherit (import ./options/helpers.nix arguments) packageOption;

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
      serviceConfig = unit.sandbox // unit.service // {
        ExecStart = utils.escapeSystemdExecArgs command;
      };
    };

  # For a unit whose definition has a [socket] table.
  socket = name: user: {
    wantedBy = [ "sockets.target" ];
    socketConfig = units.${name}.socket // {
      SocketUser = user;
    };
  };
}
