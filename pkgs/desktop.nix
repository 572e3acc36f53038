# What the shade needs around it to draw on a system that has no desktop: typelibs, icons and fonts.
{
  lib,
  fontconfig,
  gdk-pixbuf,
  glib,
  gobject-introspection-unwrapped,
  harfbuzz,
  librsvg,
  makeFontsConf,
  pango,
  pkgsBuildBuild,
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

  typelibs = lib.makeSearchPathOutput "out" "lib/girepository-1.0" [
    gdk-pixbuf
    glib
    gobject-introspection-unwrapped # for cairo's
    harfbuzz
    pango
  ];
in
{
  inherit typelibs;

  wrapperArguments = lib.concatLists [
    [ "--set" "GI_TYPELIB_PATH" typelibs ]
    # librsvg's list of picture loaders has gdk-pixbuf's own too.
    [ "--set" "GDK_PIXBUF_MODULE_FILE" "${librsvg.out}/${gdk-pixbuf.binaryDir}/loaders.cache" ]
    [ "--set-default" "FONTCONFIG_FILE" "${fonts}" ]
    [ "--suffix" "XDG_DATA_DIRS" ":" "${data.adwaita-icon-theme}/share:${data.hicolor-icon-theme}/share" ]
  ];
}
