# All that make test needs. Only its npm packages are fetched when it runs.
pkgs:
pkgs.mkShell {
  packages =
    with pkgs;
    [
      actionlint
      clickhouse
      curl
      deadnix
      git
      gnumake
      go
      golangci-lint
      haproxy
      nix
      nodejs
      ollama
      postgresql
      statix
    ]
    ++ lib.optionals stdenv.hostPlatform.isLinux [
      systemd
      util-linux
    ];
  MCPD_DEV_USE_PATH = "1";
}
