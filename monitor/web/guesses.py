"""Limiting how fast the token can be guessed."""

from datetime import datetime, timedelta
from threading import Lock

WINDOW = timedelta(minutes=1)
MOST_FROM_ONE_ADDRESS = 10
MOST_IN_ALL = 100


class Guesses:
    """The wrong tokens of the last minute.

    The same one sent again tells nothing new, so a program with an old token counts only once.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._wrong: dict[tuple[str, int], datetime] = {}
        self._trusted: set[str] = set()

    def admit(self, address: str, guess: str, *, right: bool, now: datetime) -> bool:
        """Whether the sender may learn if the guess is right.

        Strangers cannot lock out an address that has given the right token before.
        """
        with self._lock:
            self._wrong = {key: at for key, at in self._wrong.items() if abs(now - at) < WINDOW}
            own = sum(sender == address for sender, _ in self._wrong)
            crowded = len(self._wrong) >= MOST_IN_ALL and address not in self._trusted
            if own >= MOST_FROM_ONE_ADDRESS or crowded:
                return False
            if right:
                self._trusted.add(address)
            else:
                self._wrong[address, hash(guess)] = now
            return True
