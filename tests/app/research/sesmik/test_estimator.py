import tracemalloc

import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from prostate_cad.app.research.metrics import auc
from prostate_cad.app.research.sesmik.estimator import SeSMiKGE
from prostate_cad.app.research.sesmik.ridge import coarse_to_fine

CHANNELS = ["a"] * 4 + ["b"] * 3


def two_channels(count, gaps=(1.0, 0.0), seed=0):
    """Bounded noise, and in each channel a gap between the classes."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2, count)
    return random.uniform(-1.5, 1.5, (count, 7)) + labels[:, None] * np.repeat(gaps, (4, 3)), labels


def plain_kernels(train, other):
    scaler = StandardScaler().fit(train)
    ours, theirs = scaler.transform(other), scaler.transform(train)
    parts = ((slice(0, 4), 8), (slice(4, 7), 6))
    return [np.exp(-cdist(ours[:, part], theirs[:, part], "sqeuclidean") / sigma) for part, sigma in parts]


def held_out_auc(estimator, samples, labels, new, new_labels):
    return auc(
        new_labels,
        make_pipeline(estimator, StandardScaler(), LogisticRegression())
        .fit(samples, labels)
        .decision_function(new),
    )


@parametrize_with_checks([SeSMiKGE(n_components=3)])
def test_scikit_learns_conventions(estimator, check):
    if check.func.__name__ != "check_array_api_input":  # It is for GPU arrays, and skips itself.
        check(estimator)


@pytest.mark.parametrize("count", [150, 600])
def test_the_embedding_matches_a_dense_generalised_eigensolver(count):
    samples, labels = two_channels(count)
    labels[::3] = -1
    fitted = SeSMiKGE(CHANNELS, n_landmarks=None).fit(samples, labels)

    known = (labels[:, None] >= 0) & (labels >= 0)
    same = labels[:, None] == labels
    graphs = [
        np.where(known, np.where(same, g * (1 + g), g * (1 - g)), g) for g in plain_kernels(samples, samples)
    ]
    weights = np.mean(graphs, axis=0) * (1 - np.eye(count))
    values, vectors = linalg.eigh(weights, np.diag(weights.sum(axis=1)))
    assert fitted.eigenvalues_ == pytest.approx(values[-2:-17:-1])
    assert np.abs(fitted.eigenvectors_) == pytest.approx(np.abs(vectors[:, -2:-17:-1]), abs=1e-8)


def test_new_and_held_out_samples_are_placed_by_kernel_ridge_regression():
    (samples, labels), (new, _) = two_channels(120), two_channels(30, seed=1)
    patients = np.random.default_rng(0).integers(0, 20, 120)
    fitted = SeSMiKGE(CHANNELS, weights=(7, 3), ridge=0.5).fit(samples, labels, patients)
    among, towards = (np.average(plain_kernels(samples, x), axis=0, weights=(7, 3)) for x in (samples, new))
    among, towards = map(KernelCenterer().fit(among).transform, (among, towards))
    ridge = KernelRidge(alpha=0.5, kernel="precomputed")
    assert fitted.transform(new) == pytest.approx(ridge.fit(among, fitted.eigenvectors_).predict(towards))

    out = patients == 3
    ridge.fit(among[np.ix_(~out, ~out)], fitted.eigenvectors_[~out])
    assert fitted.held_out_[out] == pytest.approx(ridge.predict(among[np.ix_(out, ~out)]))


@pytest.mark.parametrize("gaps", [(1.0, 0.0), (0.0, 1.0)])
def test_the_weights_favour_the_informative_channel(gaps):
    fitted = SeSMiKGE(CHANNELS).fit(*two_channels(300, gaps))
    assert fitted.weights_ @ gaps > 0.8
    assert fitted.weights_.sum() == pytest.approx(1)


def test_the_weights_matter_to_new_samples():
    sets = (*two_channels(200), *two_channels(500, seed=1))
    assert held_out_auc(SeSMiKGE(CHANNELS), *sets) > 0.88
    assert held_out_auc(SeSMiKGE(CHANNELS, weights=(0, 1)), *sets) < 0.58


def test_the_search_finds_a_minimum_among_many_channels():
    best = np.array([0.5, 0.0, 0.3, 0.15, 0.05])
    found = coarse_to_fine(lambda weights: np.square(weights - best).sum(), np.full(5, 0.2))
    assert found == pytest.approx(best, abs=1 / 32)
    assert found.min() >= 0


@pytest.mark.parametrize(("shuffled", "expected"), [(False, 0.92), (True, 0.5)])
def test_the_transductive_form_finds_hidden_labels_only_from_their_features(shuffled, expected):
    samples, labels = two_channels(900)
    if shuffled:
        labels = np.random.default_rng(1).permutation(labels)
    hidden = np.arange(900) >= 300
    placed = SeSMiKGE(CHANNELS, n_landmarks=None).fit_transform(samples, np.where(hidden, -1, labels))
    reader = make_pipeline(StandardScaler(), LogisticRegression()).fit(placed[~hidden], labels[~hidden])
    assert auc(labels[hidden], reader.decision_function(placed[hidden])) == pytest.approx(expected, abs=0.06)


def test_samples_may_lack_a_channel_in_training_and_after_it():
    (samples, labels), (new, new_labels) = two_channels(300, (1, 1)), two_channels(500, (1, 1), seed=1)
    samples[:60, :4] = samples[60:120, 5] = samples[120] = np.nan
    whole = held_out_auc(SeSMiKGE(CHANNELS), samples, labels, new, new_labels)
    new[:, :4] = np.nan
    assert whole > held_out_auc(SeSMiKGE(CHANNELS), samples, labels, new, new_labels) > 0.85


def test_landmarks_keep_a_rare_class_and_bound_the_memory():
    samples, labels = two_channels(100_000)
    rare = (labels == 1) & (np.arange(100_000) >= 400)
    samples[rare, :4] -= 1
    labels[rare] = 0
    tracemalloc.start()
    fitted = SeSMiKGE(CHANNELS, n_landmarks=300).fit(samples, labels)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 200e6
    assert labels[fitted.landmarks_].sum() > 80
    new, new_labels = two_channels(500, seed=1)
    assert abs(auc(new_labels, fitted.transform(new)[:, 0]) - 0.5) > 0.38


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"channels": ["a"]}, "names 1 columns"),
        ({"channels": CHANNELS, "weights": (1,)}, "2 numbers"),
        ({"ridge": 0}, "ridge"),
        ({"n_landmarks": None}, "n_landmarks"),
    ],
)
def test_wrong_parameters_are_named(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        SeSMiKGE(**parameters).fit(*two_channels(7000))
