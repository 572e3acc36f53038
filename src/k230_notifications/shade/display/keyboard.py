"""Keys, and text from an input method."""

import mmap
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from .loop import Timer
from .text_input import Edit, TextInput

_EVDEV_OFFSET = 8  # XKB's key codes are the kernel's plus this


class Key(NamedTuple):
    """A key press, as the keyboard layout translates it."""

    name: str  # the keysym's name, such as "Escape"
    text: str = ""
    control: bool = False
    shift: bool = False
    repeated: bool = False


class Typist(Protocol):
    """What receives keys, and the edits of an input method."""

    def key(self, key: Key) -> None: ...

    def text(self, text: str) -> None:
        """Insert finished text at the caret."""

    def delete(self, before: int, after: int) -> None:
        """Delete this many code points on each side of the caret."""

    def compose(self, text: str) -> None:
        """Replace the unfinished (preedit) text at the caret. An empty string removes it."""


class Keyboard:
    """Sends keys, key repeats and an input method's edits to the current `Typist`.

    A keymap is large, so it is compiled only when a key comes, and freed when the typist changes.
    """

    def __init__(self, text_input: Any, pressed: Callable[[int], None]) -> None:
        self._pressed = pressed
        self._text_input = text_input and TextInput(text_input, self._text_entered, self._edited)
        # A callback for each wl_surface, which is told whether that surface now has the keyboard.
        self.focus_watchers: dict[Any, Callable[[bool], None]] = {}
        self.focus_serial = 0  # the serial of the latest `enter` event
        self._typist: Typist | None = None
        self._keymap_file: tuple[int, int] | None = None
        self._keymap: _Keymap | None = None
        self._modifiers = (0, 0, 0, 0)
        self._held = 0
        self._repeat = Timer(self._repeat_key)
        self._repeats_a_second, self._repeat_delay = 25, 0.6

    def attach(self, device: Any) -> None:
        device.dispatcher["keymap"] = self._new_keymap
        device.dispatcher["modifiers"] = lambda _, serial, *masks: setattr(
            self, "_modifiers", masks
        )
        device.dispatcher["key"] = self._key
        device.dispatcher["enter"] = self._entered
        device.dispatcher["leave"] = lambda _, serial, surface: self._focus(surface, False)
        device.dispatcher["repeat_info"] = self._repeat_info

    def send_to(self, typist: Typist | None) -> None:
        self.stop()
        self._typist, self._keymap = typist, None

    def want_text(self, wanted: bool) -> None:
        """Tell the input method whether a text field is open, so it can show or hide a keyboard."""
        if self._text_input:
            self._text_input.want(wanted)

    def surround(self, text: str, caret: int) -> None:
        """Tell the input method what the field holds, so that it can correct and predict."""
        if self._text_input:
            self._text_input.surround(text, caret)

    def stop(self, *_: object) -> None:
        self._repeat.stop()

    def _focus(self, surface: Any, has_keyboard: bool) -> None:
        self.stop()
        if watcher := self.focus_watchers.get(surface):
            watcher(has_keyboard)

    def _entered(self, _: object, serial: int, surface: Any, keys: object) -> None:
        self.focus_serial = serial
        self._focus(surface, True)

    def _text_entered(self, surface: Any) -> None:
        """Count text-input focus as keyboard focus, which a seat with no keyboard never reports."""
        self._focus(surface, True)

    def _new_keymap(self, _: object, kind: int, descriptor: int, size: int) -> None:
        if self._keymap_file:
            os.close(self._keymap_file[0])
        self._keymap_file, self._keymap = (descriptor, size), None
        self.stop()

    def _repeat_info(self, _: object, rate: int, delay: int) -> None:
        self._repeats_a_second, self._repeat_delay = rate, delay / 1000

    def _key(self, _: object, serial: int, time: int, code: int, is_down: int) -> None:
        if is_down:
            self._pressed(serial)
            self._held = code
            self._send(self._repeat_delay)
        elif code == self._held:
            self.stop()

    def _repeat_key(self) -> None:
        self._send(1 / self._repeats_a_second, repeated=True)

    def _send(self, repeat_after: float, *, repeated: bool = False) -> None:
        self.stop()
        if not self._typist or not self._keymap_file or not self._keymap_file[1]:
            return
        self._keymap = self._keymap or _Keymap(*self._keymap_file)
        if key := self._keymap.translate(self._held + _EVDEV_OFFSET, self._modifiers):
            if self._repeats_a_second and self._keymap.repeats(self._held + _EVDEV_OFFSET):
                self._repeat.start(repeat_after)
            self._typist.key(key._replace(repeated=repeated))

    def _edited(self, edit: Edit) -> None:
        if typist := self._typist:
            if edit.delete_before or edit.delete_after:
                typist.delete(edit.delete_before, edit.delete_after)
            if edit.text:
                typist.text(edit.text)
            if edit.composing is not None:
                typist.compose(edit.composing)


class _Keymap:
    """Turns key codes into keys, by the layout that the compositor sent."""

    def __init__(self, descriptor: int, size: int) -> None:
        from xkbcommon import xkb

        self._xkb, self._context = xkb, xkb.Context()
        with mmap.mmap(descriptor, size, mmap.MAP_PRIVATE, mmap.PROT_READ) as text:
            self._keymap = self._context.keymap_new_from_string(text.read().rstrip(b"\0").decode())
        self._state = self._keymap.state_new()

    def repeats(self, code: int) -> bool:
        return bool(self._keymap.key_repeats(code))

    def translate(self, code: int, modifiers: tuple[int, int, int, int]) -> Key | None:
        """Return the key for a key code, or None for a dead key (an accent for the next key)."""
        xkb, state = self._xkb, self._state
        state.update_mask(*modifiers[:3], 0, 0, modifiers[3])
        symbol, text = state.key_get_one_sym(code), state.key_get_string(code)
        if compose := self._compose:
            compose.feed(symbol)
            status = compose.get_status()
            if status == xkb.ComposeStatus.XKB_COMPOSE_COMPOSED:
                text = compose.get_utf8()
                compose.reset()
            elif status != xkb.ComposeStatus.XKB_COMPOSE_NOTHING:
                return None
        effective = xkb.StateComponent.XKB_STATE_MODS_EFFECTIVE
        control, shift = (
            state.mod_name_is_active(name, effective) for name in ("Control", "Shift")
        )
        return Key(xkb.keysym_get_name(symbol), text if text.isprintable() else "", control, shift)

    @cached_property
    def _compose(self) -> Any:
        """The XKB compose state for dead keys, or None if the system has no compose table."""
        try:
            return self._context.compose_table_new_from_locale("en_US.UTF-8").compose_state_new()
        except self._xkb.XKBError:
            return None
