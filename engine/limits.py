"""The stated limits. Input past one is refused before any work starts."""

from .errors import BadInput

ROOMS = 5_000
DAYS = 730
PRICES = 120
"""The most prices on any ladder. A hotel that is simulated may have fewer, and fewer markets."""
MARKETS = 24
SIMULATED_PRICES = 24
"""The simulator's tables of demand grow with the square of the ladder, so it allows fewer."""
SIMULATED_MARKETS = 9
CELLS = 50_000
LUMPINESS = 1_000
RECURSION = 10_000_000_000
"""The most rooms × rooms × days × markets for `bid-price` against a rival at a fixed price."""
EXPORT_BYTES = 300_000_000
"""The largest export of reservations, once it is unpacked."""
WORKBOOK_BYTES = 40_000_000
"""The largest workbook of reservations, as it is on disk."""
RESERVATIONS = 2_000_000
EPISODES = 10_000_000
BUDGET = 1_000_000
RESTARTS = 256
FINALISTS = 100
ARMS = 50
PROBLEMS = 1_000
STUDY_SESSIONS = 20_000
EPISODE_ROWS = 4_000_000
"""The most rows of single episodes that a comparison writes to a CSV file."""
SEED = 2**63 - 1
INPUT_BYTES = 1_000_000
"""The largest text that is read whole, such as a scenario, a patch or a model's reply."""
GRID_WORKBOOK_BYTES = 10_000_000
GRID_UNPACKED_BYTES = 20_000_000
MEMORY_BYTES = 2_000_000_000


def check_memory(needed: float, reduce: str) -> None:
    """Refuse work that would need too many bytes. `reduce` names the keys to make smaller."""
    if needed > MEMORY_BYTES:
        raise BadInput(
            f"this would need about {needed / 1e9:.1f} GB of memory, and the limit is 2 GB. "
            f"Reduce {reduce}."
        )


def check_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise BadInput(f"{name} must be from {low:,} to {high:,}, not {value:,}.")
