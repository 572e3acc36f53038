# The K230's existing system image has its own notification server, which cannot run beside ours.
# These assertions tell the owner which of that server's units and packages to remove.
{ config, lib, ... }:
let
  cfg = config.services.handheld-notifications;
  option = "services.handheld-notifications";

  unitIsGone = unit: clash: {
    assertion = !(config.systemd.units.${unit}.enable or false);
    message = ''
      ${option} replaces ${unit}, which ${clash}.
      Remove systemd.services.${lib.removeSuffix ".service" unit}. Where another unit names it, name
      k230-notifications.service instead.
    '';
  };

  isTheirs = package: lib.getName package == "k230-notifications" && "${package}" != "${cfg.package}";
  packageIsGone = list: packages: {
    assertion = !lib.any isTheirs (lib.filter lib.isDerivation packages);
    message = ''
      ${option} installs the command k230-notifications, and so does another package of
      that name. Remove that package from ${list}.
    '';
  };
in
{
  config.assertions = lib.optionals cfg.enable (
    [
      (unitIsGone "shell-notifications.service" "listens on the same socket")
      (packageIsGone "environment.systemPackages" config.environment.systemPackages)
      (packageIsGone "users.users.${cfg.user}.packages" (config.users.users.${cfg.user}.packages or [ ]))
    ]
    ++ lib.optional cfg.dbus (unitIsGone "shell-notification-dbus.service" "owns the same bus name")
  );
}
