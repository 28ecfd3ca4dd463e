"""What a release promises. With that release installed: python record.py FOLDER CHECKOUT."""

import argparse
import contextlib
import dataclasses
import doctest
import gzip
import importlib
import inspect
import io
import json
import pickle
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import sklearn
from sklearn.ensemble import RandomForestClassifier, StackingRegressor
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import vrmlib
from vrmlib import cli
from vrmlib._results import Result
from vrmlib.publish import library_modules
from vrmlib.report import html_report

_STORED = ("Certificate", "Comparison", "Guarantees")


def arguments(function):
    """Return name, kind and default of each argument, or None for what is no function."""
    if not (inspect.isroutine(function) or inspect.isclass(function)):
        return None
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return None
    return [[p.name, p.kind.name, _default(p)] for p in parameters]


def _default(parameter):
    if parameter.default is parameter.empty:
        return None
    return repr(parameter.default).partition(" at 0x")[0]


def members(cls):
    """Return the public attributes and fields that vrmlib defines for a class."""
    names = set()
    for base in cls.__mro__:
        if "vrmlib" in base.__module__:
            names.update(vars(base))
    if dataclasses.is_dataclass(cls):
        names.update(field.name for field in dataclasses.fields(cls))
    # scikit-learn writes the set_*_request methods.
    return sorted(n for n in names if not n.startswith("_") and not n.endswith("_request"))


def interface():
    found = {}
    for module in [vrmlib, *library_modules()]:
        for name in module.__all__:
            path, member = f"{module.__name__}:{name}", getattr(module, name)
            found[path] = arguments(member)
            if inspect.isclass(member):
                for part in members(member):
                    found[f"{path}.{part}"] = arguments(getattr(member, part, None))
    return found


def flags():
    actions = cli.make_parser()._actions
    commands = next(a for a in actions if isinstance(a, argparse._SubParsersAction)).choices
    found = {}
    for command, parser in commands.items():
        for action in parser._actions:
            for flag in action.option_strings or [action.dest]:
                found[f"{command} {flag}"] = {
                    "nargs": action.nargs,
                    "required": action.required,
                    "choices": sorted(action.choices) if action.choices else None,
                }
    return found


def rows():
    rng = np.random.RandomState(0)
    X = pd.DataFrame(rng.normal(size=(60, 3)), columns=["a", "b", "c"])
    y_continuous = (X["a"] + 0.5 * rng.normal(size=60)).to_numpy()
    return X, np.where(y_continuous > 0, "up", "down"), y_continuous


def _json_output(*words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        cli.main(words)
    return json.loads(printed.getvalue())


def _key_paths(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _key_paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _key_paths(item, path)


def json_keys():
    X, y, _ = rows()
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/rows.csv"
        X.assign(y=y).to_csv(path, index=False)
        options = [path, "--target", "y", "--json"]
        printed = {
            "compare": _json_output("compare", *options, "--quick", "--jobs", "1"),
            "bounds": _json_output("bounds", *options),
        }
    printed["claims"] = {finding["id"]: finding for finding in _json_output("claims", "--json")}
    keys = set()
    for command, output in printed.items():
        keys.update(_key_paths(output, command))
    return sorted(keys)


def jitter(X, rng):
    return X + rng.normal(size=X.shape)


def stored_objects():
    X, y, y_continuous = rows()
    scales = (None, "std", "covariance", "neighbors", "norm")
    vicinities = [vrmlib.Gaussian(0.3, scale) for scale in scales]
    vicinities += [vrmlib.UniformBall(0.3), vrmlib.Mixup(), vrmlib.Dirac()]
    vicinities.append(vrmlib.FunctionVicinity(importlib.import_module("record").jitter))
    vicinities += [vrmlib.Affine(shape=(1, 3)), vrmlib.Elastic(shape=(1, 3)), vrmlib.Dropout()]
    vicinities += [vrmlib.TimeShift(), vrmlib.TimeWarp()]
    vicinities.append(vrmlib.Compose([vrmlib.Dropout(), vrmlib.Gaussian()]))
    seeded = {"random_state": 0}
    objects = [sklearn.clone(vicinity).fit(X, y) for vicinity in vicinities]
    for vicinity in vicinities:
        objects += [
            vrmlib.VicinalClassifier(LogisticRegression(), vicinity, **seeded).fit(X, y),
            vrmlib.VicinalRegressor(Ridge(), vicinity, **seeded).fit(X, y_continuous),
            vrmlib.VicinalRidge(vicinity, **seeded).fit(X, y_continuous),
            vrmlib.VicinalLogisticRegression(vicinity, **seeded).fit(X, y),
        ]
    mixed = X.assign(kind=pd.Categorical(np.resize(["p", "q", None], 60)))
    members = [("a", make_pipeline(StandardScaler(), Ridge())), ("b", RidgeCV())]
    names = ("linear", "svm", "tree", "boosting")
    return [
        *objects,
        vrmlib.VicinalClassifier(RandomForestClassifier(3, **seeded), **seeded).fit(X, y),
        vrmlib.VicinalRegressor(StackingRegressor(members), **seeded).fit(X, y_continuous),
        vrmlib.VicinalLinearClassifier().fit(X, y),
        vrmlib.PACBayesClassifier(**seeded).fit(X, y),
        vrmlib.certify(LogisticRegression(), X, y, **seeded),
        vrmlib.certify_margin(LogisticRegression(), X, y, **seeded),
        vrmlib.certify_margin("vicinal", X, y, **seeded),
        vrmlib.certify_robust(LogisticRegression(), X, y, sigma=0.2, radius=0.1, **seeded),
        vrmlib.guarantees("linear", X, y, **seeded),
        *(vrmlib.compare(name, X, y, quick=True, cv=3, **seeded) for name in names),
        vrmlib.compare("boosting", X, y_continuous, quick=True, cv=3, **seeded),
        vrmlib.compare("svm", mixed, y_continuous, quick=True, cv=3, **seeded),
    ]


def results_of_the_examples():
    """Run the API's examples, and return the smallest result of each kind that they make."""
    made = {}

    def new(kind, *args, **options):
        result = object.__new__(kind)
        made.setdefault(kind.__name__, []).append(result)
        return result

    with mock.patch.object(Result, "__new__", new):
        for module in library_modules():
            for name in module.__all__:
                doctest.run_docstring_examples(getattr(module, name), {})
    # Certificates and comparisons are among the stored objects, which are also put to use.
    kinds = [results for name, results in made.items() if name not in _STORED]
    return [min(results, key=lambda each: len(pickle.dumps(each))) for results in kinds]


def behaviour(stored):
    """Use an object as its owner would, and return the numbers or labels that come out."""
    X, y, y_continuous = rows()
    repr(stored)
    if hasattr(stored, "best_estimator"):
        assert stored.recommendation in html_report(stored).lower()
        assert str(stored)
        if stored.best_estimator.n_features_in_ > 3:
            X = X.assign(kind=pd.Categorical(np.resize(["p", "q", None], 60)))
        return [stored.table["score"].to_numpy(), stored.best_estimator.predict(X)]
    if hasattr(stored, "statement"):
        assert stored.statement
        return [stored.bound, stored.model.predict(X)]
    if hasattr(stored, "sample"):
        model = LogisticRegression().fit(X, y)
        risk = vrmlib.vicinal_risk(model, X, y, stored, n_draws=8, random_state=0)
        return [np.asarray(stored.sample(X, y, 2, random_state=0).X), risk.value]
    target = y if sklearn.base.is_classifier(stored) else y_continuous
    # A refit must work, but a later release may fit better.
    assert sklearn.clone(stored).fit(X, target).predict(X).shape == target.shape
    return [stored.predict(X)]


def shown_code(checkout):
    """Return the Python that each page shows, less the sketches."""
    pages = {"README": _python_blocks(Path(checkout, "README.md").read_text(encoding="utf-8"))}
    for path in sorted(Path(checkout, "book").glob("*.ipynb")):
        pages[path.stem] = []
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "markdown":
                pages[path.stem] += _python_blocks(source)
            elif "remove-input" not in cell["metadata"].get("tags", []):
                pages[path.stem].append(source)
    return {name: "\n".join(blocks) for name, blocks in pages.items()}


def _python_blocks(markdown):
    return re.findall(r"```python\n(.*?)```", markdown, re.DOTALL)


def main(folder, checkout):
    Path(folder).mkdir()
    promises = {"names": interface(), "flags": flags(), "json_keys": json_keys()}
    promises["scikit-learn"] = sklearn.__version__
    files = {
        "promises.json": json.dumps(promises).encode(),
        "shown_code.json": json.dumps(shown_code(checkout)).encode(),
        "objects.pickle": pickle.dumps([(each, behaviour(each)) for each in stored_objects()]),
        "results.pickle": pickle.dumps([(each, repr(each)) for each in results_of_the_examples()]),
        "results.json": Path(checkout, "book", "reference", "quick.json").read_bytes(),
    }
    for name, content in files.items():
        Path(folder, f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
