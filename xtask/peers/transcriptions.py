"""Two of our methods in plain NumPy, since no package has them."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def paper_campaign(laplacian: Array, signal: Array, budget: int) -> Array:
    """Algorithm 2 of the sampling paper at order 1, without repeats, with gsp's stopping rule."""
    size, rough = len(signal), laplacian @ laplacian
    powers = np.linalg.eigvalsh(laplacian).clip(0) ** 2
    read, known = [0], np.zeros(size)
    alpha = signal[0] ** -2
    gamma, beta = alpha / np.quantile(powers, 0.2), 20 * alpha
    while True:
        known[read], values, before = 1, signal[read], -np.inf
        for _ in range(200):
            precision = gamma * rough + np.diag(alpha + beta * known)
            covariance = np.linalg.inv(precision)
            mean = beta * covariance[:, read] @ values
            evidence = np.log(alpha + gamma * powers).sum() + len(read) * np.log(beta)
            evidence -= 2 * np.log(np.linalg.cholesky(precision).diagonal()).sum()
            evidence = 0.5 * (evidence - beta * values @ (values - mean[read]))
            if evidence - before < 1e-4 or len(read) == 1:
                break
            before, misfit = evidence, values - mean[read]
            beta = len(read) / (misfit @ misfit + covariance.diagonal()[read].sum())
            energy = covariance.trace() + mean @ mean
            alpha, gamma = m_step(powers, energy, np.vdot(rough, covariance) + mean @ rough @ mean)
        if len(read) == budget:
            return np.array(mean)
        read.append(int(np.where(known, -1, covariance.diagonal()).argmax()))


def m_step(powers: Array, energy: float, roughness: float) -> tuple[float, float]:
    """The binary search of Appendix B."""
    size, low, high = len(powers), 0.0, 1.0
    if powers.mean() * energy <= roughness:
        return size / energy, 0.0
    excess = powers * energy / roughness - 1
    while high - low > 1e-11:
        middle = (low + high) / 2
        low, high = (middle, high) if (excess / (1 + middle * excess)).sum() > 0 else (low, middle)
    return (1 - low) * size / energy, low * size / roughness


def lower_median(values: Array) -> float:
    return float(np.partition(values, (len(values) - 1) // 2)[(len(values) - 1) // 2])


def track(laplacian: Array, stream: Array) -> Array:
    """The last estimate of a robust Kalman filter like gsp's, without noise, cycles or health."""
    size = len(laplacian)
    root = np.linalg.inv(np.eye(size) + laplacian / (0.05 * np.median(laplacian.diagonal())))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    likeness = 0.3 + 0.7 * root @ root.T
    first = stream[0][~np.isnan(stream[0])]
    level = np.median(first)
    spread = lower_median(abs(first - level)) / 0.6744897501960817
    values, usual, velocity = np.full(size, level), np.full(size, level), np.zeros(size)
    covariance = 0.5 * spread**2 * (likeness + np.eye(size))
    learned, own = 0.05 * spread**2 * likeness, np.full(size, 0.02 * spread**2)
    counts, normal, everyone = np.zeros(size), np.zeros((3, 4)), np.arange(size)
    volatility, rate, log_size = 1.0, 0.02, np.log(3 * spread)
    for seen, frame in enumerate(stream):
        read = np.flatnonzero(~np.isnan(frame))
        drift, gap = velocity.mean(), usual - values
        features = np.array([velocity - drift, np.full(size, drift), gap - gap.mean()])
        slopes, rows = [0.0, 0.0, 0.0], normal.tolist()
        for k in (0, 1, 2) * 4:
            others = (
                rows[k][k - 1 if k else 2] * slopes[k - 1] + rows[k][(k + 1) % 3] * slopes[k - 2]
            )
            low, high = (0.0, 1.0) if k == 2 else (-0.5, 0.95)
            slopes[k] = min(max((rows[k][3] - others) / (rows[k][k] + 5), low), high)
        moves, trust, diagonal = (
            np.dot(slopes, features),
            0.8 * seen / (seen + 20),
            learned.diagonal(),
        )
        roots = np.sqrt((1 - trust) * (0.8 * diagonal + 0.2 * diagonal.mean()))
        step = likeness * (trust * learned + np.outer(roots, roots))
        step[everyone, everyone] += own
        values += moves
        misses = frame[read] - values[read]
        front = np.median(misses)
        expected = np.sqrt((covariance.diagonal() + volatility * step.diagonal())[read])
        burst = max(1, 0.6 * lower_median(abs(misses - front) / expected) / 0.6744897501960817)
        covariance += volatility * burst**2 * step + front**2
        volatility *= burst

        cross = covariance[read]
        inverse = np.linalg.inv(cross[:, read] + np.diag(0.01 * volatility * own[read]))
        pulls, weights, scores = inverse @ misses, np.ones(len(read)), np.zeros(len(read))
        is_open, doubted = np.ones(len(read), bool), []
        while True:
            scores[is_open] = pulls[is_open] / np.sqrt(inverse.diagonal()[is_open])
            i = int((abs(scores) * is_open).argmax())
            if abs(scores[i]) * is_open[i] <= 2.5:
                break
            column, is_open[i] = inverse[i].copy(), False
            scale = min(max(1.2 * (np.exp(log_size) * np.sqrt(column[i]) / rate) ** 0.2, 3), 10)
            weights[i] = np.exp(-0.5 * (scores[i] / scale) ** 2)
            doubted.append((i, pulls[i] / column[i]))
            shared = (1 - weights[i]) / column[i] * column
            pulls -= pulls[i] * shared
            inverse -= np.outer(shared, column)
        corrections = pulls @ cross
        values += corrections
        covariance -= cross.T @ (inverse @ cross)
        covariance = (covariance + covariance.T) / 2
        learning = 1 / min(seen + 2, 100)
        rate *= 1 - learning
        for i, residual in doubted:
            covariance[read[i], read[i]] += weights[i] * (1 - weights[i]) * residual**2
            if weights[i] < 0.1:
                rate += learning / len(read)
                log_size += min(np.log(abs(residual)) - log_size, 1) * learning / len(read) / rate
        rate = max(rate, 1e-4)

        if seen:
            squares, at_read = np.minimum(scores**2, 16), features[:, read]
            surprise = (weights @ squares + 1e-3) / (weights.sum() + 1e-3)
            overlaps = at_read @ inverse @ at_read.T
            terms = np.column_stack([overlaps, at_read @ pulls + overlaps @ slopes])
            normal += terms / max(surprise, 1) - normal / 300
            limit = 4 * np.sqrt(step.diagonal() * volatility * max(surprise, 1) + front**2)
            corrections = corrections.clip(-limit, limit)
            velocity = moves + corrections
            learned += (np.outer(corrections, corrections) - learned) / min(seen + 1, 300)
            volatility *= 1 + (surprise - 1) / min(seen + 1, 5)
            counts[read] += 1
            excess = np.minimum(squares / surprise - 1, 16)
            own[read] *= 1 + weights * excess / np.minimum(counts[read] + 5, 30)
            own = np.maximum(own, 0.02 * own.mean()) * volatility**0.05
            own, volatility = (
                np.maximum(own, 2e-3 * learned.diagonal()),
                max(volatility**0.95, 0.05),
            )
        usual += (values - usual) / min(seen + 1, 20)
    return values
