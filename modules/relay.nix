# The NixOS module for the push relay, the server that forwards notifications to devices.
{
  config,
  lib,
  pkgs,
  utils,
  ...
}@arguments:
let
  inherit (lib) mkOption types;
  cfg = config.services.k230-push-relay;
  systemd = import ./systemd.nix arguments;
  account = systemd.units.k230-push-relay.service.User;

  inherit (cfg) database;
  hasPassword = database.passwordFile != null;
  # The PostgreSQL role has the name of the relay's Unix account, so peer authentication on the
  # local socket lets the relay in without a password.
  localUrl = "postgresql:///${account}?host=/run/postgresql&port=${toString config.services.postgresql.settings.port}";

  flags = lib.cli.toCommandLineGNU { } {
    inherit (cfg) listen;
    push-service = cfg.pushService;
    allow-endpoint = cfg.allowEndpoints;
    database = if database.createLocally then localUrl else database.url;
    database-password-file =
      if hasPassword then "/run/credentials/k230-push-relay.service/database-password" else null;
  };
in
{
  options.services.k230-push-relay = {
    enable = lib.mkEnableOption "the push relay";

    package = systemd.packageOption "relay";

    listen = mkOption {
      type = types.strMatching ".+:[0-9]+";
      default = "127.0.0.1:8230";
      description = "The host and port for plain HTTP. Put a proxy with TLS in front of it.";
    };

    pushService = mkOption {
      type = types.nullOr (types.strMatching "https?://.+");
      default = null;
      example = "https://ntfy.example.org";
      description = "An ntfy server for devices to use. With null, devices connect to the relay itself.";
    };

    allowEndpoints = mkOption {
      type = types.listOf (types.strMatching "https?://[^/]+");
      default = [ ];
      example = [ "http://127.0.0.1:2586" ];
      description = "Origins of push services that the relay may send to, although they are not public HTTPS servers.";
    };

    extraArguments = mkOption {
      type = types.listOf types.str;
      default = [ ];
      example = [
        "--pictures=1024"
        "--lifetime=7d"
      ];
      description = "More options for `k230-push-relay serve`, such as its limits.";
    };

    database = {
      url = mkOption {
        type = types.nullOr (types.strMatching "postgres(ql)?://.*");
        default = null;
        example = "postgresql://relay@db.example.org/relay";
        description = ''
          A PostgreSQL database, which several relays can share. With null, and without
          `createLocally`, the relay keeps a SQLite file in /var/lib/k230-push-relay.
        '';
      };

      passwordFile = mkOption {
        type = types.nullOr (
          types.pathWith {
            absolute = true;
            inStore = false;
          }
        );
        default = null;
        example = "/run/secrets/relay-database";
        description = "A file with the password for `url`. Only root needs to be able to read it.";
      };

      createLocally = lib.mkEnableOption "a PostgreSQL database for the relay on this machine";
    };
  };

  config = lib.mkIf cfg.enable {
    assertions = [
      {
        assertion = !(database.createLocally && database.url != null);
        message = "Set only one of services.k230-push-relay.database.url and createLocally.";
      }
      {
        assertion = hasPassword -> database.url != null;
        message = "services.k230-push-relay.database.passwordFile needs database.url.";
      }
      {
        assertion =
          database.url == null || builtins.match ".*(://[^/@]*:.*@|password=).*" database.url == null;
        message = ''
          services.k230-push-relay.database.url holds a password, which would reach the Nix store.
          Use database.passwordFile.
        '';
      }
    ];

    services.postgresql = lib.mkIf database.createLocally {
      enable = true;
      ensureDatabases = [ account ];
      ensureUsers = [
        {
          name = account;
          ensureDBOwnership = true;
        }
      ];
    };

    environment.systemPackages = [ cfg.package ];

    # A fixed account rather than a DynamicUser, because the operator runs `k230-push-relay`
    # commands outside the unit, and those open the service's database.
    users.groups.${account} = { };
    users.users.${account} = {
      isSystemUser = true;
      group = account;
    };

    systemd.services.k230-push-relay = lib.mkMerge [
      (systemd.service "k230-push-relay" cfg.package (flags ++ cfg.extraArguments))
      # With `requires`, systemd would stop the relay whenever PostgreSQL stops. The relay can
      # reconnect instead.
      (lib.mkIf database.createLocally {
        wants = [ "postgresql.target" ];
        after = [ "postgresql.target" ];
      })
      (lib.mkIf hasPassword {
        serviceConfig.LoadCredential = "database-password:${database.passwordFile}";
      })
    ];
  };
}
