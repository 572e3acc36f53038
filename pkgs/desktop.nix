# The typelibs, icons and fonts that k230-shade needs to draw on a system with no desktop installed.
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
  # Fonts and icons are the same on every processor, so a cross build takes the build machine's.
  data = pkgsBuildBuild;

  fonts = makeFontsConf {
    fontDirectories = [
      data.inter
      data.dejavu_fonts
      data.noto-fonts-color-emoji
      data.wqy_microhei
    ];
    # Fontconfig's stock rules scale bitmap emoji to the text's size. The second path supplies those
    # rules on a system that has no /etc/fonts.
    includes = [
      "/etc/fonts/conf.d"
      "${fontconfig.out}/etc/fonts/conf.d"
    ];
  };

  typelibs = lib.makeSearchPathOutput "out" "lib/girepository-1.0" [
    gdk-pixbuf
    glib
    gobject-introspection-unwrapped # has cairo's typelib
    harfbuzz
    pango
  ];
in
{
  inherit typelibs;

  wrapperArguments = lib.concatLists [
    [ "--set" "GI_TYPELIB_PATH" typelibs ]
    # librsvg's loaders.cache lists gdk-pixbuf's image loaders as well as the SVG loader.
    [ "--set" "GDK_PIXBUF_MODULE_FILE" "${librsvg.out}/${gdk-pixbuf.binaryDir}/loaders.cache" ]
    [ "--set-default" "FONTCONFIG_FILE" "${fonts}" ]
    [ "--suffix" "XDG_DATA_DIRS" ":" "${data.adwaita-icon-theme}/share:${data.hicolor-icon-theme}/share" ]
  ];
}
