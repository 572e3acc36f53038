# What the shade needs around it to draw on a system that has no desktop: GTK, icons and fonts.
{
  fontconfig,
  gobject-introspection,
  gtk3,
  librsvg,
  makeFontsConf,
  pkgsBuildBuild,
  wrapGAppsHook3,
}:
let
  # Fonts and icons are the same on every processor, so none is cross-built.
  data = pkgsBuildBuild;

  fonts = makeFontsConf {
    fontDirectories = [
      data.inter
      data.dejavu_fonts
      data.noto-fonts-color-emoji
      data.wqy_microhei
    ];
    # Fontconfig's own rules scale the emoji, even where the system has no fonts set up.
    includes = [
      "/etc/fonts/conf.d"
      "${fontconfig.out}/etc/fonts/conf.d"
    ];
  };
in
{
  nativeBuildInputs = [
    gobject-introspection
    wrapGAppsHook3
  ];

  buildInputs = [
    gtk3
    librsvg # for its gdk-pixbuf loader
  ];

  preFixup = ''
    makeWrapperArgs+=(
      "''${gappsWrapperArgs[@]}"
      --set-default FONTCONFIG_FILE ${fonts}
      --suffix XDG_DATA_DIRS : ${data.adwaita-icon-theme}/share:${data.hicolor-icon-theme}/share
    )
  '';
}
