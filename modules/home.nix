# services.handheld-notifications for home-manager: the same parts, as units of `systemd --user`.
{
  config,
  lib,
  pkgs,
  ...
}:
let
  cfg = config.services.handheld-notifications;
  units = import ./units.nix lib;
  target = "k230-notifications.target";

  # home-manager writes these words into the unit as they are.
  command =
    name: program:
    toString ([ (lib.getExe' program.package name) ] ++ units.${name}.arguments ++ program.arguments);

  service =
    name: program:
    let
      unit = units.${name};
      socket = lib.optional (unit ? socket) "${name}.socket";
      reloads = unit.reloads or false;
      searched = program.path ++ [
        config.home.profileDirectory
        "/run/current-system/sw"
        "/usr"
      ];
    in
    {
      Unit = {
        Description = unit.description;
        Requires = socket;
        After = unit.after or [ ] ++ socket;
        PartOf = [ target ];
        StartLimitIntervalSec = 0;
        ${if reloads then "X-Reload-Triggers" else "X-Restart-Triggers"} = map toString (
          lib.attrValues program.files
        );
      };
      # Without `unit.sandbox`: a user's unit can have that only in a user namespace, from which
      # the broker could not see who its senders are.
      Service =
        unit.service
        // {
          ExecStart = command name program;
          Environment = [ "PATH=${lib.makeBinPath searched}" ];
          LoadCredential = lib.mapAttrsToList (id: file: "${id}:${file}") program.credentials;
        }
        // lib.optionalAttrs reloads {
          ExecReload = "${lib.getExe' pkgs.coreutils "kill"} -HUP $MAINPID";
        };
    };

  socket = name: {
    Unit.PartOf = [ target ];
    Socket = units.${name}.socket // {
      ListenStream =
        lib.replaceStrings [ "%S" ] [ config.xdg.stateHome ]
          units.${name}.socket.ListenStream;
    };
  };

  # Any program of the user can make a user's unit, so these are pinned by their scripts.
  pin = name: {
    ${units.${name}.pin.id} = {
      name = lib.mkDefault units.${name}.pin.name;
      icon = lib.mkDefault units.${name}.pin.icon;
      script = lib.getExe' cfg.programs.${name}.package name;
    };
  };

  activation =
    name:
    lib.nameValuePair "dbus-1/services/${units.${name}.bus.file}" {
      text = ''
        [D-BUS Service]
        Name=${units.${name}.bus.name}
        Exec=${command name cfg.programs.${name}}
        SystemdService=${name}.service
      '';
    };

  enabledWith = key: lib.filter (name: units.${name} ? ${key}) (lib.attrNames cfg.programs);
  onTheBus = lib.filter (name: cfg.dbus || name != "k230-notifications") (enabledWith "bus");

  rivalIsOff = rival: {
    assertion = !(cfg.dbus && config.services.${rival}.enable or false);
    message = "services.handheld-notifications replaces ${rival}. Set services.${rival}.enable = false.";
  };
in
{
  imports = [ ./options ];

  options.services.handheld-notifications.systemdTarget = lib.mkOption {
    type = lib.types.str;
    default = "sway-session.target";
    description = "The target that starts the parts. home-manager's Sway module starts the default.";
  };

  config = lib.mkIf cfg.enable {
    assertions = map rivalIsOff [
      "dunst"
      "fnott"
      "mako"
      "swaync"
    ];

    home.packages = lib.mapAttrsToList (_: program: program.package) cfg.programs;
    xdg.configFile = lib.concatMapAttrs (
      _: program:
      lib.mapAttrs' (
        file: source: lib.nameValuePair "k230-notifications/${file}" { inherit source; }
      ) program.files
    ) cfg.programs;
    xdg.dataFile = lib.listToAttrs (map activation onTheBus);

    services.handheld-notifications.trusted = lib.mkMerge (map pin (enabledWith "pin"));

    systemd.user = {
      services = lib.mapAttrs service cfg.programs;
      sockets = lib.genAttrs (enabledWith "socket") socket;
      targets.k230-notifications = {
        Unit = {
          Description = "Notifications";
          Wants = map (name: "${name}.service") (lib.attrNames cfg.programs);
          PartOf = [ cfg.systemdTarget ];
        };
        Install.WantedBy = [ cfg.systemdTarget ];
      };
    };
  };
}
