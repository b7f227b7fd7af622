"""Each job as its peers' public interfaces do it. The first column of an answer is checked."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
import scipy.sparse.linalg
import scipy.spatial

from transcriptions import Array as Array
from transcriptions import paper_campaign, track

Work = Callable[[], Array]


class Inputs:
    """The files of one case, and the time spent reading them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.case = json.loads((folder / "case.json").read_text())
        self.reading_seconds = 0.0

    def table(self, name: str) -> Array:
        start = time.perf_counter()
        values: Array = pd.read_csv(self.folder / f"{name}.csv").to_numpy(dtype=float)
        self.reading_seconds += time.perf_counter() - start
        return values

    def columns(self, name: str) -> Array:
        return np.ascontiguousarray(self.table(name)[:, 1:])

    def weights(self) -> Any:  # noqa: ANN401
        source, target, weight = self.table("edges").T
        size = self.case["nodes"]
        half = scipy.sparse.csr_matrix((weight, (source, target)), shape=(size, size))
        return half + half.T

    def laplacian(self) -> Any:  # noqa: ANN401
        return scipy.sparse.csgraph.laplacian(self.weights()).tocsc()


def kriging(points: Array, values: Array) -> Any:  # noqa: ANN401
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    kernel = ConstantKernel() * Matern(0.4, (0.01, 20), nu=1.5) + WhiteKernel(0.01, (1e-5, 2))
    return GaussianProcessRegressor(kernel, normalize_y=True).fit(points, values)


def learning(inputs: Inputs) -> dict[str, Work]:
    points, signal = inputs.columns("nodes"), inputs.columns("signal")[:, 0]
    kriging(points[:4], signal[:4])

    def refit_loop() -> Array:
        read = [0]
        while len(read) < 4:
            read.append(int(scipy.spatial.distance.cdist(points, points[read]).min(1).argmax()))
        while True:
            mean, sd = kriging(points[read], signal[read]).predict(points, return_std=True)
            if len(read) == 100:
                return np.array(mean)
            sd[read] = -1
            read.append(int(sd.argmax()))

    return {"scikit-learn": refit_loop}


def estimate(inputs: Inputs) -> dict[str, Work]:
    points, readings = inputs.columns("nodes"), inputs.table("readings")
    kriging(points[:4], readings[:4, 1])

    def fit_and_predict() -> Array:
        model = kriging(points[readings[:, 0].astype(int)], readings[:, 1])
        parts = np.array_split(points, len(points) // 5000 + 1)
        return np.vstack([np.c_[model.predict(part, return_std=True)] for part in parts])

    return {"scikit-learn": fit_and_predict}


def fixed_prior(inputs: Inputs) -> dict[str, Work]:
    import graphlearning

    weights = inputs.weights()

    def variance_optimal() -> Array:
        values, vectors = graphlearning.graph(weights).eigen_decomp("normalized", k=50)
        rule = graphlearning.active_learning.var_opt(np.diag(1 / (values + 1e-11)), vectors)
        unread, picks = np.arange(len(vectors)), []
        for _ in range(100):
            place = rule.compute(None, unread).argmax()
            picks.append(unread[place])
            rule.update(picks[-1:], None)
            unread = np.delete(unread, place)
        return np.array(picks)

    return {"GraphLearning": variance_optimal}


def pivots(basis: Array) -> Array:
    from pysensors.optimizers import QR

    return np.array(QR().fit(basis).get_sensors()[: basis.shape[1]])


def place(inputs: Inputs) -> dict[str, Work]:
    laplacian = inputs.laplacian()
    pivots(np.eye(2))
    shift = -1e-3 / laplacian.shape[0]
    return {
        "SciPy + PySensors": lambda: pivots(
            scipy.sparse.linalg.eigsh(laplacian, 50, sigma=shift)[1]
        )
    }


def select(inputs: Inputs) -> dict[str, Work]:
    basis = inputs.columns("basis")
    pivots(np.eye(2))
    return {"PySensors": lambda: pivots(basis)}


def neighbours(inputs: Inputs) -> dict[str, Work]:
    import pygsp

    points = inputs.columns("nodes")
    size = len(points)

    def with_scipy() -> Array:
        lengths, near = scipy.spatial.KDTree(points).query(
            points, 7, workers=-1 if size > 2000 else 1
        )
        weights = np.exp(-0.5 * (lengths[:, 1:] / lengths[:, 1:].mean()) ** 2)
        entries = (weights.ravel(), near[:, 1:].ravel(), np.arange(0, 6 * size + 1, 6))
        directed = scipy.sparse.csr_matrix(entries, shape=(size, size))
        return np.array(np.diff(directed.maximum(directed.T).indptr))

    def with_pygsp() -> Array:
        return np.array(pygsp.graphs.NNGraph(points, k=6, center=False, rescale=False).d)

    return {"SciPy": with_scipy} | ({"PyGSP": with_pygsp} if size <= 100_000 else {})


def chebyshev(inputs: Inputs) -> dict[str, Work]:
    import pygsp

    graph, signal = pygsp.graphs.Graph(inputs.weights()), inputs.columns("signal")[:, 0]
    graph.estimate_lmax(method="bounds")
    highest = 2 * graph.dw.max()
    heat = pygsp.filters.Filter(graph, lambda at: np.exp(-10 * at / highest))
    return {"PyGSP": lambda: heat.filter(signal, method="chebyshev", order=30)}


def spectrum(inputs: Inputs) -> dict[str, Work]:
    laplacian = inputs.laplacian().toarray()
    return {"NumPy": lambda: np.linalg.eigh(laplacian)[0]}


def welsch(inputs: Inputs) -> dict[str, Work]:
    basis, stream = inputs.columns("basis"), inputs.columns("stream")

    def frames() -> Array:
        state = np.zeros(basis.shape[1])
        for frame in stream:
            miss = frame - basis @ state
            state += 0.1 * ((miss * np.exp(-0.5 * miss * miss)) @ basis)
        return np.array(basis @ state)

    return {"NumPy": frames}


def tracker(inputs: Inputs) -> dict[str, Work]:
    laplacian, stream = inputs.laplacian().toarray(), inputs.columns("stream")
    return {"NumPy": lambda: track(laplacian, stream)}


def paper(inputs: Inputs) -> dict[str, Work]:
    laplacian, signal = inputs.laplacian().toarray(), inputs.columns("signal")[:, 0]
    return {"NumPy": lambda: paper_campaign(laplacian, signal, 100)}


JOBS: dict[str, Callable[[Inputs], dict[str, Work]]] = {
    job.__name__.replace("_", "-"): job
    for job in (
        learning,
        fixed_prior,
        estimate,
        place,
        select,
        neighbours,
        chebyshev,
        spectrum,
        welsch,
        tracker,
        paper,
    )
}
