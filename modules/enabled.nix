# What the NixOS module and the home-manager module both derive from the enabled programs.
# `cfg` is config.services.handheld-notifications.
lib: cfg:
let
  units = import ./units.nix lib;

  # The names of the enabled programs whose unit definition has `key`, such as "socket".
  enabledWith = key: lib.filter (name: units.${name} ? ${key}) (lib.attrNames cfg.programs);
in
{
  inherit enabledWith;

  # The programs that get a D-Bus activation file. The broker gets none if `dbus` is off.
  onTheBus = lib.filter (name: cfg.dbus || name != "k230-notifications") (enabledWith "bus");

  # The programs' configuration files, in the form that `environment.etc` and `xdg.configFile` take.
  configFiles = lib.concatMapAttrs (
    _: program:
    lib.mapAttrs' (
      file: source: lib.nameValuePair "k230-notifications/${file}" { inherit source; }
    ) program.files
  ) cfg.programs;
}
