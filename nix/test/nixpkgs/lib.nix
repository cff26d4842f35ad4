# The few library functions that the flake and the module use. Option types are not checked.
rec {
  nameValuePair = name: value: { inherit name value; };
  genAttrs = names: make: builtins.listToAttrs (map (name: nameValuePair name (make name)) names);
  mapAttrsToList = make: set: builtins.attrValues (builtins.mapAttrs make set);
  mapAttrs' = make: set: builtins.listToAttrs (mapAttrsToList make set);
  filterAttrs = keep: set: removeAttrs set (builtins.filter (name: !keep name set.${name}) (builtins.attrNames set));
  optionals = condition: items: if condition then items else [ ];
  optional = condition: item: optionals condition [ item ];
  optionalString = condition: text: if condition then text else "";
  boolToString = builtins.toJSON;
  hasPrefix = prefix: text: builtins.substring 0 (builtins.stringLength prefix) text == prefix;
  makeBinPath = packages: builtins.concatStringsSep ":" (map (package: "${package}/bin") packages);
  licenses.asl20 = "Apache-2.0";
  platforms.unix = [ ];

  mkIf = condition: content: if condition then content else { };
  mkOption = option: option // { isOption = true; };
  mkEnableOption = _: mkOption { default = false; };
}
