# Runs each enabled part as a system unit of the session's user.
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

  service =
    name: program:
    lib.mkMerge [
      (systemd.service name program.package program.arguments)
      {
        serviceConfig = {
          User = cfg.user;
          LoadCredential = lib.mapAttrsToList (id: file: "${id}:${file}") program.credentials;
        };
        # The sound player comes with the system's sound server, so no closure gains one for us.
        path = program.path ++ [ "/run/current-system/sw" ];
        environment = {
          XDG_RUNTIME_DIR = session.runtimeDirectory;
          SWAYSOCK = session.swaySocket;
          WAYLAND_DISPLAY = session.waylandDisplay;
          DBUS_SESSION_BUS_ADDRESS = session.busAddress;
          # Installed apps' icons and desktop entries.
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

  # The packages' own activation files would let the bus start a second copy, outside the unit.
  # These start nothing, but make the bus hold an app's calls while the unit starts.
  activation =
    name:
    lib.hiPrio (
      pkgs.writeTextDir "share/dbus-1/services/${units.${name}.bus.file}" (
        lib.replaceStrings [ "@name@" ] [ units.${name}.bus.name ] (lib.readFile ../bus-activation.service)
      )
    );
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

  enabledWith = key: lib.filter (name: units.${name} ? ${key}) (lib.attrNames cfg.programs);
  onTheBus = lib.filter (name: cfg.dbus || name != "k230-notifications") (enabledWith "bus");
  after = unit: { after = lib.optional (unit != null) unit; };
in
{
  config = lib.mkIf cfg.enable {
    environment.systemPackages =
      lib.mapAttrsToList withoutActivation cfg.programs ++ map activation onTheBus;
    environment.etc = lib.concatMapAttrs (
      _: program:
      lib.mapAttrs' (
        file: source: lib.nameValuePair "k230-notifications/${file}" { inherit source; }
      ) program.files
    ) cfg.programs;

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
