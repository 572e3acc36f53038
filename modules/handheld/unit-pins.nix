# Checks each `trusted.ID.unit`. The build fails if the user's apps run inside that unit, since the
# broker would trust them all, or if the unit is missing or runs as another user.
{ config, lib, ... }:
let
  cfg = config.services.handheld-notifications;

  assertionsFor =
    id: pin:
    let
      option = "services.handheld-notifications.trusted.${id}";
      holdsApps =
        lib.hasPrefix "user@" pin.unit
        || lib.elem pin.unit (
          cfg.session.appUnits
          ++ [
            cfg.session.compositorUnit
            cfg.session.busUnit
          ]
        );
      name = lib.removeSuffix ".service" pin.unit;
      template = lib.head (lib.splitString "@" name) + "@";
      service = config.systemd.services.${name} or config.systemd.services.${template} or null;
      user = service.serviceConfig.User or null;
    in
    lib.optionals (pin.unit != null) [
      {
        assertion = !holdsApps;
        message = ''
          ${option}.unit is ${pin.unit}. The session's apps run inside that unit, so all of them
          would be trusted. Give the program a unit of its own, or pin its executable or script.
        '';
      }
      {
        assertion = holdsApps || service != null;
        message = "${option}.unit is ${pin.unit}, which is not in systemd.services.";
      }
      {
        assertion = holdsApps || service == null || user == cfg.user;
        message = ''
          ${option}.unit can never match: root is always "System", and other users are refused.
          Set systemd.services.${name}.serviceConfig.User = "${cfg.user}".
        '';
      }
    ];
in
{
  config.assertions = lib.optionals cfg.enable (
    lib.concatLists (lib.mapAttrsToList assertionsFor cfg.trusted)
  );
}
