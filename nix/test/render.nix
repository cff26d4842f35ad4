# Gives the module's unit, as NixOS would write it, for the services in a JSON text.
{ services }:
let
  lib = import ./nixpkgs/lib.nix;
  given = builtins.fromJSON services;
  withDefaults =
    options: values:
    assert removeAttrs values (builtins.attrNames options) == { };
    builtins.mapAttrs (
      name: option:
      if option ? isOption then values.${name} or option.default else withDefaults option (values.${name} or { })
    ) options;
  module = import ../module.nix {
    inherit lib;
    pkgs = { };
    config.services = {
      ollama = given.ollama or { enable = false; };
      mcpd = withDefaults module.options.services.mcpd given.mcpd;
    };
  };
  service = module.config.systemd.services.mcpd;
  lines =
    key: value:
    if builtins.isList value then
      builtins.concatMap (lines key) value
    else
      [ "${key}=${if builtins.isBool value then lib.boolToString value else toString value}" ];
  section = title: set: [ "[${title}]" ] ++ builtins.concatLists (lib.mapAttrsToList lines set);
in
{
  failures = map (failed: failed.message) (builtins.filter (each: !each.assertion) module.config.assertions);
  tmpfiles = builtins.concatStringsSep "\n" module.config.systemd.tmpfiles.rules;
  unit = builtins.concatStringsSep "\n" (
    section "Unit" {
      Description = service.description;
      After = service.after;
      Wants = service.wants;
    }
    ++ section "Service" (
      service.serviceConfig
      // {
        Environment = lib.mapAttrsToList (name: value: builtins.toJSON "${name}=${value}") service.environment;
      }
    )
    ++ section "Install" { WantedBy = service.wantedBy; }
  );
}
