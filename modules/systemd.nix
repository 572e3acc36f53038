# Turns the TOML unit definitions that units.nix loads into NixOS services and sockets.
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

  # `name` is the name both of the unit and of the program in the package's bin/.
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
      # `nixos-rebuild switch` then restarts a changed unit in one step. By default it stops the
      # unit first, and the unit stays down while the new system is activated.
      stopIfChanged = false;
      serviceConfig = unit.sandbox // unit.service // {
        ExecStart = utils.escapeSystemdExecArgs command;
      };
    };

  # Makes the socket unit from the [socket] table, which the definition of `name` must have.
  socket = name: user: {
    wantedBy = [ "sockets.target" ];
    socketConfig = units.${name}.socket // {
      SocketUser = user;
    };
  };
}
