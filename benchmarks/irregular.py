"""Measure every built-in editor on `blind-irregular`, on which none of them was developed."""

import tempfile

from repair_console.sessions.api import study

from .mend import FIRST_SEED

SEEDS = range(FIRST_SEED, FIRST_SEED + 20)


def main():
    with tempfile.TemporaryDirectory() as folder:
        comparison = study(folder, "blind-irregular", SEEDS)
    print(f"\n{'blind-irregular':18}{'evaluations':>12}{'composition':>13}{'worst':>8}{'gap':>8}")
    rows = [(g.who, f"{g.evaluations:,.0f}", g.metrics) for g in comparison.groups]
    for who, evaluations, metrics in [*rows, ("label reference", "", comparison.reference)]:
        composition, gap = metrics["composition"], metrics["gap"]
        print(
            f"{who:18}{evaluations:>12}{composition.median:13.3f}{composition.most:8.3f}"
            f"{gap.median:+8.2f}"
        )


if __name__ == "__main__":
    main()
