"""A session's seed gives its hidden problem away, so nothing hands it out before the audit."""

from itertools import pairwise

from repair_console.sessions.api import Setup, new_session

SEED = 864209753


def test_the_seed_is_withheld_until_the_audit_even_once_locked():
    with new_session("a.jsonl", Setup("blind", SEED)) as session:
        assert session.seed is None
        session.lock()
        assert session.seed is None
        session.audit()
        assert session.seed == SEED


def test_editors_of_neighbouring_seeds_get_unrelated_seeds():
    derived = []
    for seed in (SEED, SEED + 1):
        with new_session(f"{seed}.jsonl", Setup(seed=seed)) as session:
            derived += [session.derive_seed(1, restart) for restart in (0, 1)]
    numbers = sorted([SEED, *derived])
    assert min(high - low for low, high in pairwise(numbers)) > 2**64
