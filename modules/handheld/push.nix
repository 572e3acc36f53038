{
  config,
  lib,
  pkgs,
  utils,
  ...
}@arguments:
let
  inherit (lib) mkOption types;
  parent = config.services.handheld-notifications;
  cfg = parent.push;
  parts = import ./parts.nix arguments;

  settings = parts.checkedSettings {
    part = "push";
    program = "k230-push-agent";
    option = "push.settings";
    inherit (cfg) package settings;
  };

  # Refuses a Nix path too, which would be copied into the store.
  secretFile = types.pathWith {
    inStore = false;
    absolute = true;
  };
  credentials = cfg.credentials // lib.optionalAttrs (cfg.keyFile != null) { push-key = cfg.keyFile; };

  # The package's own file would let the bus start an agent outside the unit.
  activation = pkgs.writeTextDir "share/dbus-1/services/org.k230.PushAgent.service" ''
    [D-BUS Service]
    Name=org.k230.PushAgent
    Exec=/bin/sh -c :
  '';

  tokenFiles =
    lib.toList (cfg.settings.push_service_token_file or [ ])
    ++ lib.catAttrs "token_file" (lib.toList (cfg.settings.topic or [ ]));
  tokenAssertion = file: {
    assertion = secretFile.check file || (lib.isString file && credentials ? ${file});
    message = ''
      services.handheld-notifications.push.settings names the token file ${toString file}. Give a name
      from services.handheld-notifications.push.credentials, or a path in quotes outside the store.
    '';
  };
in
{
  options.services.handheld-notifications.push = {
    enable = lib.mkEnableOption "the push agent";

    package = parts.packageOption "push";

    settings = parts.settingsOption "push.toml" {
      topic = [ { url = "https://ntfy.example.org/alerts"; } ];
    };

    keyFile = mkOption {
      type = types.nullOr secretFile;
      default = null;
      example = "/run/secrets/push-key";
      description = ''
        At least 32 random bytes that encrypt the agent's state. With null, the agent keeps a key
        beside its state.
      '';
    };

    credentials = mkOption {
      type = types.attrsOf secretFile;
      default = { };
      example.alerts-token = "/run/secrets/alerts-token";
      description = "Files that only root need be able to read. A `token_file` may name one.";
    };
  };

  config = lib.mkIf (parent.enable && cfg.enable) {
    assertions = map tokenAssertion tokenFiles;

    environment.systemPackages = [
      cfg.package
      (lib.hiPrio activation)
    ];
    environment.etc."k230-notifications/push.toml".source = settings;
    services.handheld-notifications.trusted = parts.pinOf "k230-push-agent";

    systemd.sockets.k230-push-agent = parts.sessionSocket "k230-push-agent";
    systemd.services.k230-push-agent = lib.mkMerge [
      (parts.sessionService "k230-push-agent" cfg.package [ ])
      {
        restartTriggers = [ settings ];
        path = [ "/run/current-system/sw" ];
        serviceConfig.LoadCredential = lib.mapAttrsToList (name: file: "${name}:${file}") credentials;
      }
    ];
  };
}
