# All that make test needs. It fetches MySQL, whose program has the same name as MariaDB's, and its npm packages.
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
      git-lfs
      gnumake
      go
      golangci-lint
      haproxy
      mariadb
      nix
      micromamba
      nodejs
      ollama
      (postgresql.withPackages (extensions: [ extensions.postgis ]))
      statix
    ]
    ++ lib.optionals stdenv.hostPlatform.isLinux [
      systemd
      util-linux
    ];
  MCPD_DEV_USE_PATH = "1";
}
