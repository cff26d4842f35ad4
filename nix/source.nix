# Only what the programs are built from, so that a change to a test or a page rebuilds nothing.
let
  top = toString ../.;
  matches = pattern: path: builtins.match pattern path != null;
in
builtins.path {
  name = "mcpd-source";
  path = ../.;
  filter =
    path: _type:
    let
      below = builtins.substring (builtins.stringLength top) (-1) path;
    in
    matches "/(go\\.mod|go\\.sum|(cmd|internal|pkg)(/.*)?)" below
    && !matches ".*(_test\\.go|/testdata)" below;
}
