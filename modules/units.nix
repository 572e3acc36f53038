# Loads the TOML definition of each systemd unit, merged over common.toml. The files are inside the
# Python package because `k230-notifications setup` reads them too.
lib:
let
  folder = ../src/k230_notifications/units;
  files = lib.mapAttrs' (
    file: _: lib.nameValuePair (lib.removeSuffix ".toml" file) (lib.importTOML (folder + "/${file}"))
  ) (builtins.readDir folder);
in
lib.mapAttrs (_: unit: lib.recursiveUpdate files.common unit) (removeAttrs files [ "common" ])
