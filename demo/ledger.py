"""Accounts, and the transfers between them."""

from dataclasses import dataclass
from typing import Protocol

LARGE_TRANSFER = 100_000


class InsufficientFunds(Exception):
    pass


class Notifier(Protocol):
    def send(self, owner: str, text: str) -> None: ...


@dataclass(frozen=True)
class Entry:
    cents: int
    note: str


class Account:
    def __init__(self, owner: str, overdraft: int = 0) -> None:
        if not owner.strip():
            raise ValueError("an account needs an owner")
        self.owner = owner
        self.overdraft = overdraft
        self._entries: list[Entry] = []

    @property
    def balance(self) -> int:
        return sum(entry.cents for entry in self._entries)

    def deposit(self, cents: int) -> None:
        if cents <= 0:
            raise ValueError("the amount must be positive")
        self._entries.append(Entry(cents, "deposit"))

    def transfer(self, payee: "Account", cents: int, notifier: Notifier) -> None:
        if payee is self:
            raise ValueError("an account cannot pay itself")
        if cents > self.balance + self.overdraft:
            raise InsufficientFunds(f"{self.owner} cannot pay {cents}")
        payee.deposit(cents)
        self._entries.append(Entry(-cents, f"to {payee.owner}"))
        if cents >= LARGE_TRANSFER:
            notifier.send(self.owner, "a large transfer was made")


def parse_cents(text: str) -> int:
    """Reads an amount such as `EUR 12.50`."""
    text = text.removeprefix("EUR ")
    whole, _, part = text.partition(".")
    if not whole.isdigit() or len(part) > 2:
        raise ValueError(f"not an amount: {text}")
    return int(whole + part.ljust(2, "0"))
