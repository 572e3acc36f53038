# The units' definitions, which the package ships because `k230-notifications setup` reads them too.
lib:
let
  folder = ../src/k230_notifications/units;
  files = lib.mapAttrs' (
    file: _: lib.nameValuePair (lib.removeSuffix ".toml" file) (lib.importTOML (folder + "/${file}"))
  ) (builtins.readDir folder);
in
lib.mapAttrs (_: unit: lib.recursiveUpdate files.common unit) (removeAttrs files [ "common" ])
