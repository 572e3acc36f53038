# The home-manager module: runs each enabled program as a unit of `systemd --user`.
{
  config,
  lib,
  pkgs,
  ...
}:
let
  cfg = config.services.handheld-notifications;
  units = import ./units.nix lib;
  inherit (import ./enabled.nix lib cfg) configFiles enabledWith onTheBus;
  target = "k230-notifications.target";

  # Neither this function nor home-manager quotes the arguments, so none may contain a space.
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
      # `unit.sandbox` is left out. systemd can sandbox a user unit only inside a user namespace,
      # from which the broker could not identify the programs that send to it.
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

  # Has the broker trust one of our programs by the path of its script. A user unit's name would
  # prove nothing, because any program of the user can create such a unit.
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
    description = "The target that starts the services. home-manager's Sway module starts the default target.";
  };

  config = lib.mkIf cfg.enable {
    assertions = map rivalIsOff [
      "dunst"
      "fnott"
      "mako"
      "swaync"
    ];

    home.packages = lib.mapAttrsToList (_: program: program.package) cfg.programs;
    xdg.configFile = configFiles;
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
