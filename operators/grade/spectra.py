"""From decays to the MRS features: apodise, transform, align, phase, correct the baseline, integrate."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .pooling import Features, in_channel
from .spectroscopy import Spectroscopy

APODISATION_HZ = 1.0  # The width at half height of a Gaussian, as in the paper.
STEP_PPM = 0.005
PPM = np.linspace(3.7, 2.1, 321)
BANDS_PPM = {"choline": (3.12, 3.30), "creatine": (2.94, 3.12), "citrate": (2.44, 2.80)}
BANDS = {name: (low < PPM) & (high >= PPM) for name, (low, high) in BANDS_PPM.items()}
PEAKS = np.any(list(BANDS.values()), axis=0)
LINES_PPM = ((3.21, 0.03), (3.03, 0.03), (2.62, 0.05))  # The centre and half-width that each is sought with.
GRID_SHIFT_STEPS = 50  # The whole grid may be off by 0.25 ppm,
VOXEL_SHIFT_STEPS = 16  # and each voxel by a further 0.08: under half the way from choline to creatine.
BASELINE = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(PPM)), 3)  # The tails of water and fat.
MIN_SIGNAL_TO_NOISE = 5.0
STEPS_A_BIN = 4
FEATURE_POINTS = slice(60, 276)  # From 3.4 to 2.3 ppm.


@dataclass(frozen=True, eq=False)
class Spectra:
    real: np.ndarray  # (voxels, points), on `PPM`.
    signal_to_noise: np.ndarray  # (voxels,), of the highest metabolite peak.

    @property
    def areas(self) -> Features:
        return {name: self.real[:, band].sum(axis=1) * STEP_PPM for name, band in BANDS.items()}


def transformed(
    spectroscopy: Spectroscopy, fids: np.ndarray, points: int, apodisation_hz: float = APODISATION_HZ
) -> tuple[np.ndarray, np.ndarray]:
    """The ppm of each point, falling, and the complex spectra of decays (..., time), filled with zeros."""
    seconds = np.arange(fids.shape[-1]) / spectroscopy.bandwidth_hz
    window = np.exp(-((np.pi * apodisation_hz * seconds) ** 2) / (4 * np.log(2)))
    hz = np.fft.fftshift(np.fft.fftfreq(points, 1 / spectroscopy.bandwidth_hz))
    spectra = np.fft.fftshift(np.fft.fft(fids * window, points), axes=-1) / spectroscopy.bandwidth_hz
    return spectroscopy.centre_ppm - hz / spectroscopy.frequency_mhz, spectra


def processed(spectroscopy: Spectroscopy, voxels: np.ndarray) -> Spectra:
    """The spectra of these voxels, which are indices into the flattened grid."""
    fids = spectroscopy.fid.reshape(-1, spectroscopy.fid.shape[-1])[voxels]
    fids = np.where(np.isfinite(fids).all(axis=1, keepdims=True), fids, 0)
    points = round(spectroscopy.bandwidth_hz / spectroscopy.frequency_mhz / STEP_PPM)
    ppm, spectra = transformed(spectroscopy, fids, points)

    def starting_at(first_ppm: float, margin: int = 0) -> np.ndarray:
        first = round((ppm[0] - first_ppm) / STEP_PPM)
        return spectra.take(range(first - margin, first + len(PPM) + margin), axis=1, mode="wrap")

    wide = starting_at(PPM[0], GRID_SHIFT_STEPS + VOXEL_SHIFT_STEPS)
    real = _without_baseline(np.real(_aligned_and_phased(wide)))
    across_the_water = starting_at(2 * spectroscopy.centre_ppm - PPM[-1])  # The prostate has no peak there.
    noise = _without_baseline(np.real(across_the_water))[:, PEAKS].std(axis=1)
    return Spectra(real, real[:, PEAKS].max(axis=1) / np.maximum(noise, np.finfo(np.float32).tiny))


def _aligned_and_phased(wide: np.ndarray) -> np.ndarray:
    """Cut to `PPM` at the shift, and turned by the phase, at which the three lines explain most of it."""
    lines = np.column_stack([1 / (width - 1j * (PPM - centre)) for centre, width in LINES_PPM])
    lines -= BASELINE @ np.linalg.lstsq(BASELINE, lines)[0]
    values, vectors = np.linalg.eigh((lines.conj().T @ lines).real)
    lines = lines @ (vectors / np.sqrt(values)) @ vectors.T  # Orthonormal, for real amplitudes.

    windows = sliding_window_view(wide, len(PPM), axis=1)
    amplitudes = windows @ lines.conj()
    squares = (amplitudes**2).sum(axis=2)
    explained = (np.abs(amplitudes) ** 2).sum(axis=2) + np.abs(squares)  # At the best common phase.
    common = explained.sum(axis=0)[VOXEL_SHIFT_STEPS:-VOXEL_SHIFT_STEPS].argmax()
    best = np.arange(len(wide)), common + explained[:, common:][:, : 2 * VOXEL_SHIFT_STEPS + 1].argmax(axis=1)
    turn = np.exp(-0.5j * np.angle(squares[best]))
    turn[(amplitudes[best].sum(axis=1) * turn).real < 0] *= -1
    return windows[best] * turn[:, None]


def _without_baseline(real: np.ndarray) -> np.ndarray:
    """Less a cubic through the points between the peaks."""
    return real - real[:, ~PEAKS] @ np.linalg.pinv(BASELINE[~PEAKS]).T @ BASELINE.T


def spectral_features(spectroscopy: Spectroscopy, voxels: np.ndarray) -> Features:
    """The spectrum at unit length, and each metabolite's share of the areas. NaN with no clear peak."""
    spectra = processed(spectroscopy, voxels)
    clear = np.where(spectra.signal_to_noise >= MIN_SIGNAL_TO_NOISE, 1, np.nan)
    bins = spectra.real[:, FEATURE_POINTS].reshape(len(voxels), -1, STEPS_A_BIN).mean(axis=2)
    bins /= np.linalg.norm(bins, axis=1, keepdims=True) * clear[:, None]
    names = [f"at_{ppm:.2f}_ppm" for ppm in PPM[FEATURE_POINTS][::STEPS_A_BIN]]
    areas = spectra.areas
    total = np.abs(list(areas.values())).sum(axis=0) * clear
    shares = {name: area / total for name, area in areas.items()}
    return in_channel("mrs", dict(zip(names, bins.T, strict=True)) | shares)
