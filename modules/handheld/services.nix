# Runs each enabled program as a system unit, under the account of the user who runs Sway.
{
  config,
  lib,
  pkgs,
  utils,
  ...
}@arguments:
let
  cfg = config.services.handheld-notifications;
  inherit (cfg) session;
  systemd = import ../systemd.nix arguments;
  inherit (systemd) units;
  inherit (import ../enabled.nix lib cfg) configFiles enabledWith onTheBus;

  service =
    name: program:
    lib.mkMerge [
      (systemd.service name program.package program.arguments)
      {
        serviceConfig = {
          User = cfg.user;
          LoadCredential = lib.mapAttrsToList (id: file: "${id}:${file}") program.credentials;
        };
        # The broker finds pw-play or paplay in the system profile, so our packages need not
        # depend on a sound server.
        path = program.path ++ [ "/run/current-system/sw" ];
        environment = {
          XDG_RUNTIME_DIR = session.runtimeDirectory;
          SWAYSOCK = session.swaySocket;
          WAYLAND_DISPLAY = session.waylandDisplay;
          DBUS_SESSION_BUS_ADDRESS = session.busAddress;
          # Lets our programs find the icons and desktop entries of installed apps.
          XDG_DATA_DIRS = "/etc/profiles/per-user/${cfg.user}/share:/run/current-system/sw/share";
        };
      }
      (
        if units.${name}.reloads or false then
          {
            reloadTriggers = lib.attrValues program.files;
            serviceConfig.ExecReload = "${lib.getExe' pkgs.coreutils "kill"} -HUP $MAINPID";
          }
        else
          { restartTriggers = lib.attrValues program.files; }
      )
    ];

  pin = name: {
    ${units.${name}.pin.id} = {
      name = lib.mkDefault units.${name}.pin.name;
      icon = lib.mkDefault units.${name}.pin.icon;
      unit = "${name}.service";
    };
  };

  # A D-Bus activation file that starts nothing, but makes the bus hold an app's calls while the
  # program's unit starts.
  activation =
    name:
    lib.hiPrio (
      pkgs.writeTextDir "share/dbus-1/services/${units.${name}.bus.file}" (
        lib.replaceStrings [ "@name@" ] [ units.${name}.bus.name ] (lib.readFile ../bus-activation.service)
      )
    );

  # The package's own D-Bus activation file is left out, because with that file the bus could start
  # a second copy of the program outside its unit.
  withoutActivation =
    name: program:
    pkgs.buildEnv {
      name = "${name}-commands";
      paths = [ program.package ];
      pathsToLink = [
        "/bin"
        "/share/applications"
        "/share/bash-completion"
        "/share/fish"
        "/share/man"
        "/share/zsh"
      ];
    };

  after = unit: { after = lib.optional (unit != null) unit; };
in
{
  config = lib.mkIf cfg.enable {
    environment.systemPackages =
      lib.mapAttrsToList withoutActivation cfg.programs ++ map activation onTheBus;
    environment.etc = configFiles;

    services.handheld-notifications = {
      trusted = lib.mkMerge (map pin (enabledWith "pin"));
      programs.k230-notifications.arguments = lib.mkBefore [
        "--trusted"
        "/etc/k230-notifications/trusted.json"
      ];
    };

    systemd.sockets = lib.genAttrs (enabledWith "socket") (name: systemd.socket name cfg.user);
    systemd.services = lib.mkMerge [
      (lib.mapAttrs service cfg.programs)
      { k230-notifications = after session.busUnit; }
      (lib.mkIf cfg.shade.enable { k230-shade = after session.compositorUnit; })
    ];
  };
}
