{
  config,
  lib,
  pkgs,
  ...
}@arguments:
let
  inherit (lib) mkOption types;
  parent = config.services.handheld-notifications;
  cfg = parent.push;
  helpers = import ./helpers.nix arguments;

  settings = helpers.checkedSettings {
    part = "push";
    program = "k230-push-agent";
    option = "push.settings";
    inherit (cfg) package settings;
  };

  # An absolute path outside the Nix store, which all users can read. An unquoted path is refused
  # too, because Nix would copy that file into the store.
  secretFile = types.pathWith {
    inStore = false;
    absolute = true;
  };
  credentials = cfg.credentials // lib.optionalAttrs (cfg.keyFile != null) { push-key = cfg.keyFile; };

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

    package = helpers.packageOption "push";

    settings = helpers.settingsOption "push.toml" {
      topic = [ { url = "https://ntfy.example.org/alerts"; } ];
    };

    distributor = lib.mkEnableOption ''
      push for the device's apps, as a UnifiedPush distributor. It needs `settings.push_service`
    '';

    keyFile = mkOption {
      type = types.nullOr secretFile;
      default = null;
      example = "/run/secrets/push-key";
      description = ''
        A file of at least 32 random bytes, the key that encrypts the agent's state. With null, the
        agent keeps a key beside its state.
      '';
    };

    credentials = mkOption {
      type = types.attrsOf secretFile;
      default = { };
      example.alerts-token = "/run/secrets/alerts-token";
      description = ''
        Secret files that systemd passes to the agent, so only root needs to be able to read them.
        A `token_file` in `settings` may give a file's attribute name instead of a path.
      '';
    };
  };

  config = lib.mkIf (parent.enable && cfg.enable) {
    assertions = map tokenAssertion tokenFiles ++ [
      {
        assertion = cfg.distributor -> cfg.settings ? push_service;
        message = ''
          services.handheld-notifications.push.distributor needs an ntfy server. Name one in
          services.handheld-notifications.push.settings.push_service.
        '';
      }
    ];

    services.handheld-notifications = {
      push.settings = lib.mkIf cfg.distributor { distributor = true; };
      programs.k230-push-agent = {
        inherit (cfg) package;
        inherit credentials;
        files."push.toml" = settings;
      };
    };
  };
}
