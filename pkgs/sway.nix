{ sway-unwrapped }:
sway-unwrapped.override {
  enableXWayland = false;
  trayEnabled = false;
}
