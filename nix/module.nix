{
  config,
  lib,
  pkgs,
  ...
}:
let
  cfg = config.services.mcpd;
  inherit (config.services) ollama;

  writable = builtins.filter (folder: folder != null) [
    cfg.outputDir
    cfg.cloneRoot
  ];
  # Posts are served, so they must be visible too.
  readable = cfg.fileRoots ++ lib.optional (cfg.settings ? POSTS_DIR) cfg.settings.POSTS_DIR;

  withPort =
    host: port:
    "${if builtins.match "[^[]*:.*" host != null then "[${host}]" else host}:${toString port}";
  # systemd expands % in all of these.
  escape = builtins.replaceStrings [ "%" ] [ "%%" ];
  quote = path: ''"${escape path}"'';
  toText =
    value:
    if builtins.isBool value then
      lib.boolToString value
    else if builtins.isList value then
      builtins.concatStringsSep "," value
    else
      toString value;

  # The settings that the options stand for. An empty one is the same as none.
  managed = {
    MCPD_LISTEN = withPort cfg.address cfg.port;
    MCPD_STATE_DIR = "/var/lib/mcpd";
    ALLOWED_HOSTS = cfg.allowedHosts;
    FILE_ROOTS = builtins.concatStringsSep ";" cfg.fileRoots;
    OUTPUT_DIR = cfg.outputDir;
    CLONE_ROOT = cfg.cloneRoot;
    CF_ACCESS_TEAM_DOMAIN = cfg.access.teamDomain;
    CF_ACCESS_AUD = cfg.access.audience;
    CF_ACCESS_ALLOWED_EMAILS = cfg.access.allowedEmails;
  };
  # The service has only HTTP, so to name a folder is to grant it.
  implied = {
    HTTP_ALLOW_FILES = cfg.fileRoots != [ ] || cfg.cloneRoot != null;
    HTTP_ALLOW_WRITES = writable != [ ];
    OLLAMA_HOST = lib.optionalString ollama.enable (withPort ollama.host ollama.port);
  };
  settings = builtins.mapAttrs (_: value: escape (toText value)) (implied // cfg.settings // managed);
  secrets = lib.mapAttrs' (name: _: lib.nameValuePair "${name}_FILE" "%d/${name}") cfg.secretFiles;
in
{
  options.services.mcpd = import ./options.nix { inherit lib pkgs; };

  config = lib.mkIf cfg.enable {
    assertions = import ./assertions.nix {
      inherit lib cfg managed;
      folders = readable ++ writable;
    };

    users = lib.mkIf (cfg.user == "mcpd") {
      users.mcpd = {
        isSystemUser = true;
        group = "mcpd";
      };
      groups.mcpd = { };
    };

    networking.firewall.allowedTCPPorts = lib.optional cfg.openFirewall cfg.port;

    # With the colons, a folder that is already there keeps its owner and mode.
    systemd.tmpfiles.rules = map (folder: "d ${quote folder} :0700 :${cfg.user} - -") writable;

    systemd.services.mcpd = {
      description = "mcpd, an MCP server for a local Ollama model";
      wantedBy = [ "multi-user.target" ];
      wants = lib.optional ollama.enable "ollama.service";
      after = [ "network.target" ] ++ lib.optional ollama.enable "ollama.service";
      environment = lib.filterAttrs (_: value: value != "") settings // secrets;

      serviceConfig = import ./sandbox.nix // {
        Type = "notify";
        ExecStart = "${cfg.package}/bin/mcpd http";
        Restart = "on-failure";
        RestartSec = 2;
        # Bad settings do not get better by trying again.
        RestartPreventExitStatus = 2;
        User = cfg.user;
        StateDirectory = "mcpd";
        StateDirectoryMode = "0700";
        LoadCredential = lib.mapAttrsToList (name: file: "${name}:${escape file}") cfg.secretFiles;
        BindReadOnlyPaths = map quote readable;
        BindPaths = map quote writable;
      };
    };
  };
}
