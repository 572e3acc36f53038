# The options that say which user runs the services, and where that user's Sway and D-Bus are.
{ config, lib, ... }:
let
  inherit (lib) mkOption types;
  cfg = config.services.handheld-notifications;
  option = "services.handheld-notifications";
  board = lib.importTOML ../../board/session.toml;

  uid = config.users.users.${cfg.user}.uid or null;
  defaults = {
    k230 = board.session;
    login = {
      runtimeDirectory = "/run/user/${toString uid}";
      swaySocket = null;
      waylandDisplay = "wayland-1";
      busAddress = "unix:path=${cfg.session.runtimeDirectory}/bus";
      compositorUnit = null;
      busUnit = null;
    };
  };

  sessionOption =
    name: type: description:
    mkOption {
      inherit type description;
      default = defaults.${cfg.session.type}.${name};
      defaultText = lib.literalMD "set by `session.type`; on the K230, `${board.session.${name}}`";
    };
  unitName = types.nullOr (types.strMatching ".+\\.service");

  unitExists =
    name:
    let
      unit = cfg.session.${name};
    in
    {
      assertion = unit == null || config.systemd.units ? ${unit};
      message = ''
        ${option}.session.${name} is ${toString unit}, which this system does not have.
        Name the right unit, or, if ${cfg.user} logs in, set ${option}.session.type = "login".
      '';
    };
in
{
  options.services.handheld-notifications = {
    user = mkOption {
      type = types.str;
      default = board.user;
      description = "The user who runs Sway and the apps. The broker refuses every other user but root.";
    };

    session = {
      type = mkOption {
        type = types.enum (lib.attrNames defaults);
        default = "k230";
        description = ''
          Gives the other `session` options their defaults. With `k230`, Sway and the bus are system
          units, as in the board's image. With `login`, the user logs in and starts Sway.
        '';
      };
      runtimeDirectory = sessionOption "runtimeDirectory" types.str "The session's `XDG_RUNTIME_DIR`.";
      swaySocket = sessionOption "swaySocket" (types.nullOr types.str) ''
        Sway's IPC socket, or null to look for it in the runtime directory.
      '';
      waylandDisplay = sessionOption "waylandDisplay" types.str "The name of Sway's Wayland socket.";
      busAddress = sessionOption "busAddress" types.str "The session bus's address.";
      compositorUnit = sessionOption "compositorUnit" unitName "The system unit that runs Sway.";
      busUnit = sessionOption "busUnit" unitName "The system unit that runs the session bus.";
      appUnits = mkOption {
        type = types.listOf types.str;
        default = [ "shell-ui.service" ];
        description = ''
          Units besides Sway's and the bus's that start apps, such as a launcher's. The build fails
          if `trusted` names such a unit, since the broker would trust every app inside it.
        '';
      };
    };
  };

  config.assertions = lib.optionals cfg.enable [
    {
      assertion = config.users.users ? ${cfg.user};
      message = "${option}.user is ${cfg.user}, who is not in users.users. Name the user who runs Sway.";
    }
    {
      assertion = uid != 0;
      message = "${option}.user must not be root: every app would count as the system.";
    }
    {
      assertion = cfg.session.runtimeDirectory != "/run/user/";
      message = "Set users.users.${cfg.user}.uid, or ${option}.session.runtimeDirectory.";
    }
    (unitExists "compositorUnit")
    (unitExists "busUnit")
  ];
}
