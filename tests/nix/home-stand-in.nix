# A stand-in for home-manager in tests. It declares just the options that modules/home.nix needs.
{ pkgs, modules }:
let
  inherit (pkgs) lib;
  option = default: lib.mkOption { inherit default; type = lib.types.anything; };
  list = lib.mkOption { default = [ ]; type = lib.types.listOf lib.types.raw; };
in
lib.evalModules {
  specialArgs = { inherit pkgs; };
  modules = modules ++ [
    {
      options = {
        assertions = list;
        home.packages = list;
        home.profileDirectory = option "/home/owner/.nix-profile";
        services.mako.enable = option false;
        systemd.user = option { };
        xdg.configFile = option { };
        xdg.dataFile = option { };
        xdg.stateHome = option "/home/owner/.local/state";
      };
    }
  ];
}
