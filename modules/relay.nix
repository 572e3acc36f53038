# services.k230-push-relay: the server that publishes events to devices.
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

  flags = lib.cli.toCommandLineGNU { } {
    inherit (cfg) listen;
    push-service = cfg.pushService;
    allow-endpoint = cfg.allowEndpoints;
  };
in
{
  options.services.k230-push-relay = {
    enable = lib.mkEnableOption "the push relay";

    package = systemd.packageOption "push";

    listen = mkOption {
      type = types.strMatching ".+:[0-9]+";
      default = "127.0.0.1:8230";
      description = "The host and port for plain HTTP. Put a proxy with TLS in front of it.";
    };

    pushService = mkOption {
      type = types.nullOr (types.strMatching "https?://.+");
      default = null;
      example = "https://ntfy.example.org";
      description = "The ntfy server that devices are told to use. With null, each names its own.";
    };

    allowEndpoints = mkOption {
      type = types.listOf (types.strMatching "https?://[^/]+");
      default = [ ];
      example = [ "http://127.0.0.1:2586" ];
      description = "Origins of push services that are allowed although they are not public HTTPS.";
    };
  };

  config = lib.mkIf cfg.enable {
    environment.systemPackages = [ cfg.package ];

    # Not a DynamicUser: the operator's commands open the same database.
    users.groups.${account} = { };
    users.users.${account} = {
      isSystemUser = true;
      group = account;
    };

    systemd.services.k230-push-relay = systemd.service "k230-push-relay" cfg.package flags;
  };
}
