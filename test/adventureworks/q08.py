"""Punctuality of work orders, quarter by quarter through 2013."""

from decimal import ROUND_HALF_UP, Decimal

import bx
import pandas as pd


def ratio(numerator, denominator):
    exact = Decimal(int(numerator)) / denominator
    return str(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))


def punctuality(delays):
    late = delays[delays > 0]
    return {
        "due": len(delays),
        "late": len(late),
        "on_time_pct": ratio(100 * (len(delays) - len(late)), len(delays)),
        "mean_days_late": ratio(late.sum(), len(late)),
    }


work = bx.erp.list_work_order.frame(DueDate_gte="2013-01-01", DueDate_lte="2013-12-31")
due = pd.to_datetime(work["DueDate"])
days_late = (pd.to_datetime(work["EndDate"]) - due).dt.days

{f"Q{quarter}": punctuality(delays) for quarter, delays in days_late.groupby(due.dt.quarter)}
