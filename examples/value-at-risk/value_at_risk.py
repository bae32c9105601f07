"""Prices a book of options by Black-Scholes, and finds its value at risk by Monte Carlo."""

from typing import Any

import bx
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import ndtr, ndtri

PATHS = 10_000
DAYS = 10
CONFIDENCE = 0.99
DAY = 1 / 252

# Rates and prices are declared decimal, so they arrive as Decimal. A model wants floats.
curve = bx.treasury.get_rate_curve.frame().astype(float)
book = bx.treasury.get_positions.frame().astype({"strike": float})
quote = bx.treasury.get_quote()
spot, volatility = float(quote["spot"]), quote["volatility"]


def rate(years: float) -> float:
    return float(np.interp(years, curve["years"], curve["zero_rate"]))


def black_scholes(
    kind: str, level: Any, strike: float, years: float, r: float, sigma: float
) -> Any:
    spread = sigma * np.sqrt(years)
    d1 = (np.log(level / strike) + r * years) / spread + spread / 2
    side = 1 if kind == "call" else -1
    return side * (
        level * ndtr(side * d1) - strike * np.exp(-r * years) * ndtr(side * (d1 - spread))
    )


def price(option: Any, level: Any, elapsed: float = 0) -> Any:
    left = option.years - elapsed
    return black_scholes(option.kind, level, option.strike, left, rate(left), volatility)


def loss(level: Any) -> Any:
    """What the book loses if the index stands at this level on the last day."""
    options = book.itertuples()
    return sum(o.quantity * (price(o, spot) - price(o, level, DAYS * DAY)) for o in options)


drift = rate(DAYS * DAY) - volatility**2 / 2
shocks = np.random.default_rng(seed=1).standard_normal((PATHS, DAYS))
paths = spot * np.exp(np.cumsum(drift * DAY + volatility * np.sqrt(DAY) * shocks, axis=1))
losses = loss(paths[:, -1])
value_at_risk = np.quantile(losses, CONFIDENCE)


def closed_form(confidence: float) -> float:
    """Bought calls and sold puts lose as the index falls, so its quantile gives the loss's."""
    shock = ndtri(1 - confidence) * volatility * np.sqrt(DAYS * DAY)
    return float(loss(spot * np.exp(drift * DAYS * DAY + shock)))


assert ((book["kind"] == "call") == (book["quantity"] > 0)).all(), "This book has no closed form."
margin = 3 * np.sqrt(CONFIDENCE * (1 - CONFIDENCE) / PATHS)
low, high = closed_form(CONFIDENCE - margin), closed_form(CONFIDENCE + margin)
assert low < value_at_risk < high, "The simulation is over three standard errors from the formula."

plt.hist(losses, bins=80)
plt.axvline(value_at_risk, color="tab:red")
plt.gca().set(title=f"Loss over {DAYS} days, {PATHS:,} paths", xlabel="Loss", ylabel="Paths")
bx.save(plt.gcf(), "losses.png")

book["price"] = [price(option, spot) for option in book.itertuples()]
print(book.to_string(index=False))
print(f"Value at risk at {CONFIDENCE:.0%}: {value_at_risk:,.0f}")
print(f"Closed form: {closed_form(CONFIDENCE):,.0f}; sampling allows {low:,.0f} to {high:,.0f}")
