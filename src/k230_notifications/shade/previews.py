"""Which of the broker's previews the banner shows."""

from typing import Any

Preview = dict[str, Any]
_Alert = tuple[int, int]


class Previews:
    """The latest alert wins, so that an ongoing one does not hide what comes after it."""

    def __init__(self) -> None:
        self._live: dict[_Alert, Preview] = {}  # in order of arrival
        self._hidden: set[_Alert] = set()

    def update(self, *previews: Preview | None) -> None:
        """Take all that the broker offers, the most urgent first."""
        offered = {_alert(preview): preview for preview in reversed(previews) if preview}
        self._live = {alert: offered[alert] for alert in self._live if alert in offered} | offered
        self._hidden &= offered.keys()

    def hide(self, preview: Preview) -> None:
        self._hidden.add(_alert(preview))

    def hide_passing(self) -> None:
        self._hidden.update(alert for alert, each in self._live.items() if not each["ongoing"])

    @property
    def shown(self) -> Preview | None:
        visible = (self._live[alert] for alert in reversed(self._live) if alert not in self._hidden)
        return next(visible, None)

    @property
    def ongoing(self) -> bool:
        return any(preview["ongoing"] for preview in self._live.values())


def _alert(preview: Preview) -> _Alert:
    return preview["id"], preview["alert"]
