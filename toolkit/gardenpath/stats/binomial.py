"""The logistic mixed model by Laplace approximation, as `glmer` has it, with an exact gradient."""

import numpy as np
from scipy.special import expit

from gardenpath.stats.blocks import Derivative, Factorisation, Layout
from gardenpath.stats.design import Design
from gardenpath.stats.kernels import Floats
from gardenpath.stats.optimise import minimise
from gardenpath.stats.solution import Solution, in_design_units, orthonormal, starting_point


class Binomial:
    """The random effects are kept as b = ΛΛ'a, since at the mode a is just Z'(y − μ)."""

    def __init__(self, design: Design) -> None:
        self.y = design.response
        self.x, self.r = orthonormal(design.fixed.values)
        self.layout = Layout(design.groups, np.empty((len(self.y), 0)))
        self.size = len(starting_point(self.layout)[0])
        self._last = self.layout.scatter(np.zeros(len(self.y)))

    def _penalised(self, roots: list[Floats], offset: Floats, a: list[Floats]) -> tuple:
        effects = [part @ root @ root.T for part, root in zip(a, roots, strict=True)]
        eta = offset + self.layout.gather(effects)
        penalty = sum(np.vdot(part, b) for part, b in zip(a, effects, strict=True))
        return 2 * (np.logaddexp(0, eta).sum() - self.y @ eta) + penalty, eta, effects

    def _modes(self, roots: list[Floats], offset: Floats) -> tuple:
        """Penalised iteratively reweighted least squares, with step halving."""
        layout, a = self.layout, self._last
        value, eta, effects = self._penalised(roots, offset, a)
        moved = np.inf
        for _ in range(60):
            mu = expit(eta)
            weights = mu * (1 - mu)
            factor = Factorisation(layout.cross_products(weights), roots)
            if moved < 1e-5:  # Newton's method squares this error
                break
            working = weights * (eta - offset) + self.y - mu
            target = layout.gather(factor.solve(layout.scatter(working)))
            proposed = layout.scatter(working - weights * target)
            for _ in range(30):
                tried = self._penalised(roots, offset, proposed)
                if tried[0] <= value + 1e-8:
                    break
                proposed = [(old + new) / 2 for old, new in zip(a, proposed, strict=True)]
            moved = np.abs(tried[1] - eta).max()
            a, (value, eta, effects) = proposed, tried
        self._last = a
        return value, mu, factor, effects

    def _leverage(self, factor: Factorisation, derivative: Derivative) -> Floats:
        """z'Λ(Λ'Z'WZΛ + I)⁻¹Λ'z for each row."""
        layout, level = self.layout, self.layout.codes[0]
        v_first = np.einsum("lji,ljk->lik", factor.l1_inv_lambda, factor.l1_inv_lambda)
        v_z = np.einsum("nij,nj->ni", v_first[level], layout.z[0])
        crossed = np.einsum("nji,nj->ni", derivative.z1_r_v[layout.pair], layout.rest)
        first = (
            layout.z[0] + np.einsum("nij,nj->ni", derivative.z1_r_v_r_z1[level], v_z) - 2 * crossed
        )
        among = derivative.v_rest[layout.where[:, :, None], layout.where[:, None, :]]
        return (v_z * first).sum(axis=1) + np.einsum(
            "ni,nij,nj->n", layout.rest, among, layout.rest
        )

    def deviance(self, parameters: Floats) -> tuple[float, Floats]:
        layout = self.layout
        roots = layout.roots(parameters[: self.size])
        value, mu, factor, _ = self._modes(roots, self.x @ parameters[self.size :])
        direct = factor.derivative(factor.inverse(layout.width))
        # The determinant also moves with the weights, and they with the modes.
        weights = mu * (1 - mu)
        push = self._leverage(factor, direct) * weights * (1 - 2 * mu)
        push -= weights * layout.gather(factor.solve(layout.scatter(push)))
        parts = zip(layout.scatter(self.y - mu), layout.scatter(push), roots, strict=True)
        indirect = [(c.T @ a + a.T @ c - 2 * a.T @ a) @ root for a, c, root in parts]
        gradient = [direct.gradient + layout.pack(indirect), self.x.T @ (push - 2 * (self.y - mu))]
        return value + factor.log_determinant(layout.width), np.concatenate(gradient)

    def loglike(self, beta: Floats, theta: Floats) -> float:
        return -self.deviance(np.concatenate([theta, self.r @ beta]))[0] / 2

    def solve(self, start: Floats | None = None, inference: bool = True) -> Solution:
        n, mean = len(self.y), self.y.mean()
        weight = mean * (1 - mean)
        theta, units = starting_point(self.layout, weight)
        beta = self.x.mean(axis=0) * np.log(mean / (1 - mean))
        errors = np.full(len(beta), np.sqrt(1 / (n * weight) + 0.1 / min(self.layout.levels + [n])))
        first = np.concatenate([theta if start is None else start, beta])
        optimum = minimise(self.deviance, first, np.concatenate([units, errors]))
        theta, beta = np.split(optimum.x, [self.size])
        roots = self.layout.roots(theta)
        roots, effects = in_design_units(self.layout, roots, self._modes(roots, self.x @ beta)[3])
        unit = np.linalg.inv(self.r)
        covariance = 2 * unit @ optimum.inverse_hessian[self.size :, self.size :] @ unit.T
        return Solution(
            optimum, theta, optimum.deviance, unit @ beta, covariance, 1.0, roots, effects
        )
