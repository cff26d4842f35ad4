{ lib, pkgs }:
let
  inherit (lib) mkOption types;
  # A string, since Nix would copy a path into the store, where everyone can read it.
  absolutePath = types.strMatching "/.*";
  optional =
    type: example: description:
    mkOption {
      inherit example description;
      type = types.nullOr type;
      default = null;
    };
  list =
    type: example: description:
    mkOption {
      inherit example description;
      type = types.listOf type;
      default = [ ];
    };
in
{
  enable = lib.mkEnableOption "mcpd, an MCP server for a local Ollama model";

  package = mkOption {
    type = types.package;
    default = pkgs.callPackage ./package.nix { };
    defaultText = lib.literalMD "mcpd, built with this host's nixpkgs";
    description = "The package to run.";
  };

  address = mkOption {
    type = types.str;
    default = "127.0.0.1";
    description = "The address to listen on. A tunnel needs only loopback.";
  };
  port = mkOption {
    type = types.port;
    default = 3000;
    description = "The port to listen on.";
  };
  openFirewall = mkOption {
    type = types.bool;
    default = false;
    description = "Whether to open the port. The traffic is not encrypted.";
  };
  allowedHosts = list types.str [ "mcp.example.com" ] "Host names to answer to, besides the loopback names.";

  user = mkOption {
    type = types.str;
    default = "mcpd";
    description = "Who the service runs as. The default is created. To read folders in a home, name their owner.";
  };

  fileRoots = list absolutePath [ "/home/me/src" ] "Folders that callers may read. They are bound read-only, and the rest of /home is hidden.";
  outputDir = optional absolutePath "/srv/mcpd/answers" "Where callers may save answers. It is created.";
  cloneRoot = optional absolutePath "/srv/mcpd/clones" "Where callers may clone repositories of `settings.GIT_ALLOWED_OWNERS`. It is created.";

  access = {
    teamDomain = optional types.str "example.cloudflareaccess.com" "The Cloudflare Access team domain.";
    audience = optional types.str "0123abcd" "The Access application's audience tag.";
    allowedEmails = list types.str [ "me@example.com" ] "Who may come in. With none, the Access policy alone decides.";
  };

  settings = mkOption {
    type = types.attrsOf (
      types.oneOf [
        types.bool
        types.int
        types.str
        (types.listOf types.str)
      ]
    );
    default = { };
    example = {
      DEFAULT_MODEL = "qwen3:8b";
    };
    description = "Any other settings, by name. They end up in the Nix store, so no secret belongs here.";
  };

  secretFiles = mkOption {
    type = types.attrsOf absolutePath;
    default = { };
    example = {
      MCP_AUTH_TOKEN = "/run/secrets/mcpd-token";
    };
    description = "The file that holds each secret setting. systemd reads it, so only root needs access.";
  };
}
