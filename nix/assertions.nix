# The combinations that would be unsafe, or would fail only when the service starts.
{
  lib,
  cfg,
  managed,
  folders,
}:
let
  matches = pattern: text: builtins.match pattern text != null;
  refuse = condition: message: {
    assertion = !condition;
    message = "services.mcpd: ${message}";
  };
  refuseEach = items: message: refuse (items != [ ]) "${toString items}: ${message}";
  settingsThat =
    test: builtins.filter (name: test name (toString cfg.settings.${name})) (builtins.attrNames cfg.settings);

  isLoopback = matches "127\\..*|::1|localhost" cfg.address;
  usesAccess = cfg.access.teamDomain != null || cfg.access.audience != null || cfg.access.allowedEmails != [ ];
  isAnonymous = matches "1|[Tt][Rr][Uu][Ee]|[Yy][Ee][Ss]|[Oo][Nn]" (toString (cfg.settings.HTTP_ALLOW_ANONYMOUS or ""));
in
[
  (refuse (cfg.user == "root") "do not run it as root. Set user to the owner of the folders.")
  (refuse (cfg.openFirewall && isLoopback) "openFirewall does nothing on a loopback address. Set address, or use a tunnel.")
  (refuse (usesAccess && (cfg.access.teamDomain == null || cfg.access.audience == null))
    "Access needs both access.teamDomain and access.audience. accessctl show prints them."
  )
  (refuse (usesAccess && cfg.allowedHosts == [ ]) "Access needs the public host name in allowedHosts.")
  (refuse (isAnonymous && !isLoopback) "HTTP_ALLOW_ANONYMOUS would open the model to the network. Keep address on loopback.")
  (refuse (
    isAnonymous && (usesAccess || folders != [ ] || cfg.secretFiles ? MCP_AUTH_TOKEN)
  ) "HTTP_ALLOW_ANONYMOUS turns authentication off, and Access, a token and folders all need it.")
  (refuse (
    cfg.cloneRoot != null && toString (cfg.settings.GIT_ALLOWED_OWNERS or "") == ""
  ) "cloneRoot needs settings.GIT_ALLOWED_OWNERS.")
  (refuseEach (builtins.filter (matches "/+|/(home|root|etc|run|var|proc|sys|dev)/*") folders) "name the folders inside that are needed.")
  (refuseEach (builtins.filter (matches "/var/lib/mcpd(/.*)?") folders) "the state folder is never readable. Choose a folder outside it.")
  (refuseEach (builtins.filter (matches ".*[:;\"\\\\\n].*") folders) "a folder's name cannot have a colon, semicolon, quote or backslash.")
  (refuseEach (lib.optionals (cfg.user == "mcpd") (
    builtins.filter (matches "/(home|root)/.*") folders
  )) "set user to the owner of this folder.")
  (refuseEach (settingsThat (
    name: value: matches ".*_TOKEN" name || matches ".*(://[^/]*:.*@|[Pp]assword=).*" value
  )) "a secret in settings is readable by everyone in the Nix store. Use secretFiles.")
  (refuseEach (settingsThat (name: _: matches "(.*_TOKEN|MCPD_DB_.*)_FILE" name)) "use secretFiles, with the name less _FILE.")
  (refuseEach (settingsThat (name: _: managed ? ${name})) "this has its own option, which also opens the sandbox for it.")
  (refuseEach (builtins.filter (name: lib.hasPrefix builtins.storeDir cfg.secretFiles.${name}) (
    builtins.attrNames cfg.secretFiles
  )) "this secret's file is in the Nix store, where everyone can read it.")
]
