"""From a pair's distances and quality to the chance that a stranger comes as near.

A z here is in deviations of impostor pairs, and is higher for the same person. A score is −log10
of the false-match rate at which one pair would just match.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from math import erfc
from typing import Any, NamedTuple, Self

import numpy as np

from face3dx.arrays import Array
from face3dx.fusion.normalizers import z_score
from face3dx.fusion.opinions import evidence
from face3dx.fusion.ranking import class_sums

NEAR_ZERO = 1e-3  # keeps the logarithm of a distance finite
LEAST_SIGMA = 0.03  # of such logarithms; a few impostors can agree by accident
# For T-norm: how many people the prior's mean and its sigma are worth, and the z beyond which one
# of the cohort may be the probe's own subject.
PRIOR_MEAN_PEOPLE, PRIOR_SIGMA_PEOPLE, SUSPECT = 4, 20, 3.0
MARGIN, SKEW = 0.8, 0.05  # for experts of which nothing is known; more than real scans ask
TIE_BREAK = 0.01
SAME_SENSOR = 1.4  # the factor by which one sensor's noise and spacing stray from their usual
FALLBACK = 0.1  # the chance that only the last regression holds, as when the light has changed
VETO_RATE = 0.08  # of strangers' shapes that pass, whatever colours they wear
# A member whose colours fit very well has a shape that does too, and a picture has not. So where
# the z of all experts exceeds the shape's by more than the first, the bar rises up to the second.
USUAL_EXCESS, MOST_RISE = 3.5, 1.0

Inputs = Mapping[str, Array]  # by name, all of one shape; NaN where there is none


class PairScores(NamedTuple):
    joint: Array  # by all experts
    shape: Array  # by the last regression alone, for the veto


def inputs_of(measures: Inputs, distances: Container[str]) -> dict[str, Array]:
    """The logarithms of the distances, and the qualities as they are."""
    return {
        n: np.log(values + NEAR_ZERO) if n in distances else values
        for n, values in measures.items()
    }


@dataclass(frozen=True)
class Regression:
    """Log odds that are linear in its terms. A term is an input, or a product such as "a*b"."""

    weights: Mapping[str, float]
    bias: float = 0.0
    mean: float = 0.0  # of the impostors' log odds
    sigma: float = 1.0
    margin: float = MARGIN  # the mean z that strangers are taken to have, until a cohort shows it

    @cached_property
    def needs(self) -> set[str]:
        return {name for term in self.weights for name in term.split("*")}

    @cached_property
    def _factors(self) -> Array:
        """(most factors, terms): their places among the sorted `needs`, followed by a 1."""
        names = sorted(self.needs)
        places = (map(names.index, term.split("*")) for term in self.weights)
        return np.array([*zip_longest(*places, fillvalue=len(names))])

    def terms(self, inputs: Inputs) -> Array:
        values = [inputs[name] for name in sorted(self.needs)]
        products = np.array([*values, np.ones_like(values[0])])[self._factors].prod(axis=0)
        return np.moveaxis(products, 0, -1)

    def __call__(self, inputs: Inputs) -> Array:
        odds = self.terms(inputs) @ np.array([*self.weights.values()]) + self.bias
        return (odds - self.mean) / self.sigma

    def fitted(self, inputs: Inputs, genuine: Array, shares: Array, ridge: float) -> Self:
        """Logistic regression by Newton's method, with a Gaussian prior about these weights."""
        terms = self.terms(inputs).astype(float)
        centre, scale = terms.mean(axis=0), terms.std(axis=0) + 1e-6
        rows = np.column_stack([(terms - centre) / scale, np.ones(len(terms))])
        prior = np.append(np.array([*self.weights.values()]) * scale, 0)
        penalty = np.append(np.full(len(scale), ridge), 1e-6)
        weights = np.zeros(len(prior))
        for _ in range(100):
            chances = (1 + np.tanh(rows @ weights / 2)) / 2
            slope = rows.T @ (shares * (chances - genuine)) + penalty * (weights - prior)
            hessian = (rows.T * (shares * chances * (1 - chances))) @ rows + np.diag(penalty)
            step = np.linalg.solve(hessian, slope)
            weights -= step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-6:
                break
        raw = weights[:-1] / scale
        named = dict(zip(self.weights, raw.tolist(), strict=True))
        fitted = replace(self, weights=named, bias=float(weights[-1] - raw @ centre))
        return fitted.standardised(inputs, shares * ~genuine)

    def standardised(self, inputs: Inputs, shares: Array) -> Self:
        """So that the z of these pairs have a mean of 0 and a deviation of 1."""
        odds = self(inputs) * self.sigma + self.mean
        mean = float(np.average(odds, weights=shares))
        sigma = float(np.average((odds - mean) ** 2, weights=shares) ** 0.5)
        return replace(self, mean=mean, sigma=sigma)


@dataclass(frozen=True, eq=False)
class Impostors:
    """The inputs of pairs of different people, for experts that no regression knows."""

    names: Sequence[str]
    means: Array
    covariance: Array
    people: int

    @classmethod
    def of(cls, inputs: Inputs, people: int) -> Self:
        known = {name: v for name, v in inputs.items() if np.isfinite(v).sum() > 1}
        values = np.array([*known.values()], float).reshape(len(known), -1 if known else 0)
        valid = 1.0 * np.isfinite(values)
        means = np.nansum(values, axis=1) / valid.sum(axis=1)
        centred = np.nan_to_num(values - means[:, None])
        covariance = centred @ centred.T / np.maximum(valid @ valid.T - 1, 1)
        return cls(list(known), means, covariance + LEAST_SIGMA**2 * np.eye(len(known)), people)

    @classmethod
    def among(cls, distances: Inputs, people: int) -> Self:
        """From the lower triangles of matrices over one scan of each."""
        pairs = np.tri(people, k=-1, dtype=bool)
        return cls.of(inputs_of({n: d[pairs] for n, d in distances.items()}, distances), people)

    def __call__(self, inputs: Inputs, weights: Mapping[str, float]) -> tuple[Array, Array]:
        """The z of the weighted sum of the experts' z, and the weight of those that took part."""
        absent = np.nan * next(iter(inputs.values()))
        values = np.stack([inputs.get(name, absent) for name in self.names], axis=-1)
        valid = np.isfinite(values) * np.array([weights.get(name, 0) for name in self.names])
        scaled = valid / np.sqrt(np.diag(self.covariance))
        sigma = np.sqrt((scaled @ self.covariance * scaled).sum(axis=-1).clip(1e-12))
        return np.nansum(scaled * (self.means - values), axis=-1) / sigma, valid.sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The fusion rule that gives scores. The first regression that has its inputs counts most."""

    regressions: Sequence[Regression] = ()
    least: Mapping[str, float] = field(default_factory=dict)  # quality that a score takes
    pairs: int = 0  # of different people, that it was checked on
    skew: float = SKEW  # of the impostors' tail: z = t + skew·t², for a normal t
    impostors: Impostors | None = None
    # Far below the threshold, it is the experts that stand out for this probe that rank best.
    ranking: Mapping[str, float] = field(default_factory=dict)  # their evidence's weight beside z
    embedding: Mapping[str, float] = field(default_factory=dict)  # weights of experts' cosines
    veto: float = 0.0  # taken off the last regression's z, so that the veto has its rate
    # With less noise to keep them apart, look-alikes come nearer. No real set shows how near.
    precision: float = 0.0  # its logarithm, in the finest real set
    fine_skew: float = 0.0  # more skew, for a sensor that is finer

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        impostors = fields.get("impostors") and Impostors(**fields["impostors"])
        regressions = [Regression(**regression) for regression in fields["regressions"]]
        return cls(**{**fields, "regressions": regressions, "impostors": impostors})

    @cached_property
    def needs(self) -> set[str]:
        return set[str]().union(*(regression.needs for regression in self.regressions))

    def unknown(self, weights: Mapping[str, float]) -> list[str]:
        return [name for name, weight in weights.items() if weight and name not in self.needs]

    def known_weight(self, weights: Mapping[str, float]) -> float:
        return sum(weight for name, weight in weights.items() if name in self.needs)

    def is_enough(self, inputs: Inputs) -> Array:
        enough = np.ones(next(iter(inputs.values())).shape, bool)
        for name in self.least.keys() & inputs.keys():
            enough &= inputs[name] >= self.least[name]
        return enough

    def __call__(
        self, inputs: Inputs, weights: Mapping[str, float], cohort: Array, shares: Array
    ) -> PairScores:
        """Of (probes, scans), given the scans that are the cohort, and their shares."""
        joint, margin = self.z(inputs, weights)
        z, alone = t_norm(joint, margin, cohort, shares), np.where(np.isnan(joint), np.nan, np.inf)
        skew = self.skew + self.fine_skew * self.finer(inputs.get("precision", np.zeros(())))
        normal = 2 * z / (1 + np.sqrt(1 + 4 * skew * np.maximum(z, 0)))
        if self.ranking:
            terms = evidence_of(inputs, [*self.ranking], np.isfinite(z))
            share = self.known_weight(weights) / sum(weights.values())
            normal = in_order_of(z + share * terms @ [*self.ranking.values()], normal)
        if self.regressions and self.regressions[-1].needs <= inputs.keys():
            alone = self.regressions[-1](inputs) - self.veto
            alone -= np.clip(joint - alone - USUAL_EXCESS, 0, MOST_RISE)
        return PairScores(score_of(normal), score_of(alone))

    def finer(self, precision: Array) -> Array:
        """From 0, for what may be the finest real set's sensor, to 1."""
        return np.clip((precision - self.precision) / np.log(SAME_SENSOR) - 1, 0, 1)

    def z(self, inputs: Inputs, weights: Mapping[str, float]) -> tuple[Array, Array]:
        """And its margin. Unknown experts join by their weights: a mean is safer than its parts."""
        z = np.full(next(iter(inputs.values())).shape, np.nan)
        margin, last = np.full(z.shape, MARGIN), None
        for regression in (r for r in reversed(self.regressions) if r.needs <= inputs.keys()):
            own, sigma = regression(inputs), regression.sigma
            valid, last = np.isfinite(own), own if last is None else last
            odds = sigma * own[valid] + np.log(1 - FALLBACK), sigma * last[valid] + np.log(FALLBACK)
            z[valid], margin[valid] = np.logaddexp(*odds) / sigma, regression.margin
        z[~self.is_enough(inputs)] = np.nan
        if self.impostors is None or not self.impostors.names:
            return z, margin
        theirs, weight = self.impostors(inputs, weights)
        if not self.regressions:
            return np.where(weight > 0, theirs, np.nan), margin
        known = self.known_weight(weights)
        return (known * z + weight * theirs) / (known + weight), margin


def score_of(z: Array) -> Array:
    """−log10 of the chance that a normal deviate is higher, up to about 300."""
    scores, known = np.full(z.shape, np.nan), ~np.isnan(z)
    tails = np.fromiter(map(erfc, (z[known].clip(max=37) / 2**0.5).tolist()), float)
    scores[known] = -np.log10(tails / 2)
    return scores


def cohort_shares(cohort: Array, labels: Array, sensors: Array) -> Array:
    """(cohort, scans): each person counts once, but not for their own scans (leave-one-out), and
    hardly for those of another sensor (HT-norm), since to be far from these proves nothing.
    """
    members = labels[cohort, None]
    apart = np.log(sensors[cohort, None] / sensors) / np.log(SAME_SENSOR**2)
    alike = np.exp(-(np.vecdot(apart, apart) ** 2))
    return alike * (members != labels) / (members == members.T).sum(axis=1, keepdims=True)


def t_norm(z: Array, margin: Array, cohort: Array, shares: Array) -> Array:
    """Against each probe's z on the cohort's scans.

    Their mean and sigma are shrunk towards a cautious prior, so a cohort may be of any size. It can
    raise the bar or wear the margin down, but no more: it may be of people unlike these two.
    """
    valid, theirs = np.isfinite(z[:, cohort]), np.nan_to_num(z[:, cohort]).clip(None, SUSPECT)
    people, total, squares = ((v[:, None] @ shares)[:, 0] for v in (valid, theirs, theirs**2))
    mean = (total.clip(0) + PRIOR_MEAN_PEOPLE * margin) / (people + PRIOR_MEAN_PEOPLE)
    scatter = squares - total**2 / np.maximum(people, 1e-9)
    variance = (scatter + PRIOR_SIGMA_PEOPLE) / (np.maximum(people - 1, 0) + PRIOR_SIGMA_PEOPLE)
    return (z - mean) / np.sqrt(np.maximum(variance, 1))


def evidence_of(inputs: Inputs, names: Sequence[str], compared: Array) -> Array:
    """(probes, scans, names): each expert's, by its z score among the compared scans."""
    logs = np.array([np.where(compared, inputs.get(name, np.nan), np.nan) for name in names])
    return np.moveaxis(np.nan_to_num(-evidence(z_score(logs))), 0, -1)


def in_order_of(ranking: Array, z: Array) -> Array:
    """Each z lowered to below all that rank before it. None is raised, so the rate still holds."""
    slack = TIE_BREAK * ranking
    return _least_so_far(z - slack, ranking) + slack


def _least_so_far(values: Array, ranking: Array) -> Array:
    """Along the last axis, from the highest in the ranking down."""
    order, least = np.argsort(-ranking, kind="stable"), np.empty(values.shape)
    ordered = np.take_along_axis(values, order, axis=-1)
    np.put_along_axis(least, order, np.minimum.accumulate(ordered, axis=-1), axis=-1)
    return least


def combined(scores: Array, weights: Array, labels: Array) -> Array:
    """For each label along the last axis, the score of the weighted harmonic mean of the chances.

    That mean is itself such a chance, however alike the scans are (Wilson, 2019), and a poor scan
    costs the others no more than its share of the weight. NaN adds nothing.
    """
    shares = weights / np.bincount(labels, weights)[labels]
    odds = class_sums(shares * 10 ** np.minimum(scores, 300), labels)
    return np.log10(odds)


def vetoed(joint: Array, shape: Array) -> Array:
    """Unless the shape agrees, a score is no more than the shape's; nor are the lower ones then."""
    caps = np.where(shape < threshold(VETO_RATE, 1), shape, np.inf)
    return np.minimum(joint, _least_so_far(caps, joint))


def threshold(rate: float, people: Any) -> Any:
    """Bonferroni over the people searched, each of whom is a chance to err."""
    return np.log10(np.maximum(people, 1) / rate)


def pairs_among(people: int) -> int:
    return people * (people - 1) // 2


def lowest_rate(pairs: int) -> float:
    """The rule of three: the least that so many impostor pairs could show."""
    return min(1.0, 3 / max(pairs, 1))
