"""xdg-activation tokens, with which an app may raise its window."""

from .toolkit import Gdk, Gio


def activation_token() -> str | None:
    """GTK ties it to the latest touch or click, and to our window that has the keyboard."""
    context = Gdk.Display.get_default().get_app_launch_context()
    # The call insists on an app, but the token is good for any.
    anyone = Gio.AppInfo.create_from_commandline("true", None, Gio.AppInfoCreateFlags.NONE)
    token: str | None = context.get_startup_notify_id(anyone, [])
    return token
