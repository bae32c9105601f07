"""Flags the readings that lie over three sigma from the day before, and finds the main cycle."""

import bx
import matplotlib.pyplot as plt
import numpy as np
import polars as pl

SENSOR = "kiln_week"
WINDOW_MS = 24 * 3_600_000
SIGMAS = 3
POINTS_DRAWN = 1500


def read_block(number: int) -> pl.DataFrame:
    block = bx.mes.get_block(sensor=SENSOR, block=number)
    values = np.array(block["values"], dtype=float)
    times = block["start_ms"] + block["interval_ms"] * np.arange(len(values))
    return pl.DataFrame({"time": pl.Series(times).cast(pl.Datetime("ms")), "value": values})


# A block at a time, so that the readings are never all held as Python objects.
blocks = {row["sensor"]: row["blocks"] for row in bx.mes.get_sensors()}[SENSOR]
readings = pl.concat((read_block(number) for number in range(blocks)), rechunk=True)
interval_ms = readings["time"].head(1000).diff().dt.total_milliseconds().median()
window = round(WINDOW_MS / interval_ms)

# The window ends before the reading that it judges, which could otherwise hide itself.
before = pl.col("value").shift()
readings = readings.with_columns(deviation=pl.col("value") - before.rolling_mean(window))
anomalies = (
    readings.with_columns(sigmas=pl.col("deviation") / before.rolling_std(window))
    .filter(pl.col("sigmas").abs() > SIGMAS)
    .select("time", "value", pl.col("sigmas").round(1))
)

# The deviations have no slow drift, which would otherwise top the spectrum.
deviations = readings.drop_in_place("deviation").drop_nulls().cast(pl.Float32).to_numpy()
amplitudes = np.abs(np.fft.rfft(deviations))[1:] * 2 / len(deviations)
span_hours = len(deviations) * interval_ms / 3_600_000
cycle_hours = span_hours / (amplitudes.argmax() + 1)

# The chart shows each stretch's extremes, since plain thinning would drop the spikes.
stretch = max(1, len(readings) // POINTS_DRAWN)
slices = [readings.slice(start, stretch) for start in range(0, len(readings), stretch)]
figure, (series, spectrum) = plt.subplots(2, figsize=(11, 7), layout="constrained")
series.fill_between(
    [part["time"][0] for part in slices],
    [part["value"].min() for part in slices],
    [part["value"].max() for part in slices],
    color="tab:blue",
    linewidth=0.5,
)
series.scatter(anomalies["time"], anomalies["value"], color="tab:red", s=10, zorder=2)
series.set(title=f"{SENSOR}: {len(anomalies):,} readings beyond {SIGMAS}σ", ylabel="Reading")

bands = np.unique(np.geomspace(1, len(amplitudes), POINTS_DRAWN).astype(int))
spectrum.loglog(span_hours / bands, np.maximum.reduceat(amplitudes, bands - 1), linewidth=0.8)
spectrum.set(title=f"Main cycle: {cycle_hours:.1f} h", xlabel="Period, hours", ylabel="Amplitude")

bx.save(figure, "sensor.png")
bx.save(anomalies, "anomalies.csv")
print(f"{len(anomalies):,} of {len(readings):,} readings are beyond {SIGMAS} sigma.")
print(f"The main cycle takes {cycle_hours:.1f} hours.")
