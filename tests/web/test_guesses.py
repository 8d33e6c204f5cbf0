from monitor.web.guesses import Guesses
from tests.support.newsroom import NOON, minutes

TOKEN = "a-long-shared-secret"


def test_strangers_cannot_lock_out_an_address_that_knows_the_token():
    guesses = Guesses()
    assert guesses.admit("office", TOKEN, right=True, now=NOON)
    admitted = [guesses.admit(f"stranger {n}", str(n), right=False, now=NOON) for n in range(150)]
    assert sum(admitted) == 100
    assert guesses.admit("office", TOKEN, right=True, now=NOON)
    assert guesses.admit("newcomer", TOKEN, right=True, now=NOON + minutes(1))
