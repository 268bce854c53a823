"""A checkbox whose state shows without colour."""

from textual.widgets import Checkbox


class Toggle(Checkbox):
    def __init__(self, label: str, value: bool = False) -> None:
        super().__init__(label, value, compact=True)

    @property
    def BUTTON_INNER(self) -> str:  # type: ignore[override]  # noqa: N802
        return "✓" if self.value else "·"
