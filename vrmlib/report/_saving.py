"""The code with which a reader of either report takes the model home."""

from typing import NamedTuple

from vrmlib.datasets import Table


class WayHome(NamedTuple):
    """The lines that save a model, and those that use it in another process."""

    saving: str
    predicting: str
    reads_file: bool


def way_home(choosing: list[str], table: Table | None) -> WayHome:
    """Return the code, given the lines that take ``model`` from ``result``."""
    saving = ["import joblib", "", *choosing, 'joblib.dump(model, "model.joblib")']
    predicting = ["import joblib", "", 'model = joblib.load("model.joblib")']
    reads_file = table is not None and table.schema is not None
    if reads_file:
        saving.append('joblib.dump(table.schema, "schema.joblib")')
        predicting += [
            'schema = joblib.load("schema.joblib")',
            'rows = schema.read("new.csv")',
            "predictions = model.predict(rows)",
            "print(rows.assign(prediction=predictions))",
        ]
    else:
        predicting.append("predictions = model.predict(X_new)")
    return WayHome("\n".join(saving), "\n".join(predicting), reads_file)
