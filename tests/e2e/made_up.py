"""Made-up logs whose truth is known, for the tests of report and compare."""
import csv
import io
import time

START_UNIX_S = 1767225600


def table(columns, intervals=None, events=None, states=None, gpu="0000:03:00.0"):
    """The header and rows of a log. `columns` maps each key to its values; None is unknown."""
    rows, end_ms = [["time", "mono_s", "interval_s", "gpu", "samples", "state", *columns, "event"]], 0
    for index, values in enumerate(zip(*columns.values())):
        length_ms = round(1000 * (intervals[index] if intervals else 1))
        end_ms += length_ms
        date = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(START_UNIX_S + end_ms // 1000))
        rows.append([f"{date}.{end_ms % 1000:03}Z", f"{5000 + end_ms / 1000:.3f}", f"{length_ms / 1000:.3f}", gpu,
                     str(length_ms), states[index] if states else "active",
                     *("" if value is None else f"{value:.3f}" for value in values), (events or {}).get(index, "")])
    return rows


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(as_text(rows), encoding="utf-8")
    return path
