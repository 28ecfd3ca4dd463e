"""Examples for the guide to users' own data."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from vrmlib._checks import Seed, as_generator
from vrmlib.datasets import Table, load_dataset
from vrmlib.estimators import VicinalClassifier, VicinalRidge
from vrmlib.vicinities import Gaussian


@contextmanager
def file_or_example(path: str | None) -> Iterator[Path]:
    """Yield the reader's file, or else the penguins saved as a European spreadsheet would."""
    if path:
        yield Path(str(path))
        return
    penguins = load_dataset("penguins")
    columns = pd.DataFrame(penguins.X, columns=list(penguins.feature_names))
    species = columns.filter(like="species_")
    frame = columns.drop(columns=species.columns).assign(
        species=species.idxmax(axis=1).str.removeprefix("species_"),
        sex=np.array(penguins.target_names)[penguins.y],
    )
    frame.index += 1
    text = frame.to_csv(sep=";", decimal=",", index_label="No", lineterminator="\n")
    with tempfile.TemporaryDirectory() as folder:
        example = Path(folder, "penguins.csv")
        example.write_text(f"Palmer penguins\n\n{text}", encoding="utf-8-sig")
        yield example


def start_of_example(n_lines: int = 5) -> str:
    """Return the first lines of the example file."""
    with file_or_example(None) as path:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    return "\n".join(lines[:n_lines])


def column_overview(table: Table, limit: int = 40) -> pd.DataFrame:
    """Return the first columns' roles, with each name in a code span so that it stays text."""
    overview = table.columns.head(limit).rename(columns={"n_missing": "missing"})
    # Outside a code span, the site would typeset an option's two hyphens as a dash.
    detail = overview["detail"].str.replace("(--[a-z]+)", r"`\1`", regex=True)
    return overview.assign(name=overview["name"].map(_code_span), detail=detail)


def _code_span(text: str) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}"


def slopes_under_measurement_error(
    *, error_sd: float, n_rows: int, random_state: Seed
) -> pd.DataFrame:
    """Fit y = x + noise, with and without ``x_std``, where the training inputs are exact or not."""
    rng = as_generator(random_state)
    exact = rng.normal(size=(n_rows, 1))
    y = exact[:, 0] + 0.3 * rng.normal(size=n_rows)
    errors = np.full_like(exact, error_sd)
    vicinal = VicinalRidge(Gaussian(sigma=0.0), alpha=0.0)
    rows = []
    noisy = exact + rng.normal(scale=errors)
    for inputs, X in {"exact": exact, "noisy": noisy}.items():
        models = {
            "least squares": LinearRegression().fit(X, y),
            "VRM with x_std": vicinal.fit(X, y, x_std=errors),
        }
        for method, model in models.items():
            slope = model.coef_[0]
            # The exact mean squared error on new rows whose inputs are noisy.
            risk = (1 - slope) ** 2 + (slope * error_sd) ** 2 + model.intercept_**2 + 0.3**2
            rows.append((inputs, method, slope, risk))
    return pd.DataFrame(
        rows, columns=["training inputs", "method", "slope", "error on noisy inputs"]
    )


def errors_on_coin_flips(
    *, n_rows: int, n_draws: int, sigma: float, n_repeats: int, random_state: Seed
) -> pd.DataFrame:
    """Cross-validate on random labels, copying the rows before the split and after it."""
    rng = as_generator(random_state)
    vicinity = Gaussian(sigma=sigma)
    rows = []
    for seed in rng.integers(2**31, size=n_repeats).tolist():
        X, y = rng.normal(size=(n_rows, 10)), rng.permutation(np.arange(n_rows) % 2)
        folds = StratifiedKFold(3, shuffle=True, random_state=seed)
        copies = vicinity.fit(X, y).sample(X, y, n_draws=n_draws, random_state=seed)
        wrapped = VicinalClassifier(SVC(), vicinity, n_draws=n_draws, random_state=seed)
        rows.append(
            {
                "copy, then split": 1 - cross_val_score(SVC(), copies.X, copies.y, cv=folds).mean(),
                "split, then copy": 1 - cross_val_score(wrapped, X, y, cv=folds).mean(),
            }
        )
    return pd.DataFrame(rows)
