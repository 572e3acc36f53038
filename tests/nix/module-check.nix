# Builds the units and configuration files of a NixOS system with all our programs enabled, so that
# each program checks its own configuration. jq then checks that trusted.json identifies the three
# senders in senders.nix correctly.
{
  self,
  jq,
  lib,
  pkgs,
  runCommand,
}:
let
  system = pkgs.nixos [
    self.nixosModules.k230
    self.nixosModules.relay
    ./senders.nix
    {
      boot.isContainer = true;
      system.stateVersion = lib.trivial.release;
      services.k230-push-relay.enable = true;
      services.handheld-notifications.push.enable = true;
    }
  ];
  inherit (system) config;

  ours = lib.filterAttrs (name: _: lib.hasPrefix "k230-" name);
  generated =
    map (file: file.source) (lib.attrValues (ours config.environment.etc))
    ++ map (unit: unit.unit) (lib.attrValues (ours config.systemd.units));
in
lib.asserts.checkAssertWarn config.assertions config.warnings (
  runCommand "module-check"
    {
      inherit generated;
      nativeBuildInputs = [ jq ];
    }
    ''
      jq --exit-status 'with_entries({key: .value.id, value: .key})
        | (.wrapped | endswith("/bin/.wrapped-socat-wrapped"))
          and (.script | test("/bin/python[0-9.]+ .*/bin/script-sender$"))
          and .unit == "unit:unit-sender.service"' \
        ${config.environment.etc."k230-notifications/trusted.json".source} >$out
    ''
)
