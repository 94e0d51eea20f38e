"""Benchmark: four small numeric kernels, each timed on its own."""

import random
import sys
from math import cos, pi, sin, sqrt
from time import perf_counter


def relax(n, sweeps):
    grid = [[100.0 if i == 0 else 0.0 for _ in range(n)] for i in range(n)]
    for _ in range(sweeps):
        for i in range(1, n - 1):
            above, row, below = grid[i - 1], grid[i], grid[i + 1]
            for j in range(1, n - 1):
                row[j] += 1.5 * ((above[j] + below[j] + row[j - 1] + row[j + 1]) / 4 - row[j])
    return grid[n // 2][n // 2]


def darts(throws):
    rng = random.Random(113)
    hits = 0
    for _ in range(throws):
        x, y = rng.random(), rng.random()
        if x * x + y * y <= 1.0:
            hits += 1
    return 4.0 * hits / throws


def transform(re, im):
    n = len(re)
    if n == 1:
        return re, im
    even_re, even_im = transform(re[::2], im[::2])
    odd_re, odd_im = transform(re[1::2], im[1::2])
    out_re, out_im = [0.0] * n, [0.0] * n
    for k in range(n // 2):
        c, s = cos(2 * pi * k / n), -sin(2 * pi * k / n)
        a, b = c * odd_re[k] - s * odd_im[k], c * odd_im[k] + s * odd_re[k]
        out_re[k], out_im[k] = even_re[k] + a, even_im[k] + b
        out_re[k + n // 2], out_im[k + n // 2] = even_re[k] - a, even_im[k] - b
    return out_re, out_im


def spectrum(n):
    signal = [(i % 64) / 32 - 1 for i in range(n)]
    re, im = transform(signal, [0.0] * n)
    return max(sqrt(a * a + b * b) for a, b in zip(re, im)) / n


def eigenvalue(n, rounds):
    v = [1.0] * n
    norm = 0.0
    for _ in range(rounds):
        w = [sum(x / (i + j + 1) for j, x in enumerate(v)) for i in range(n)]
        norm = sqrt(sum(x * x for x in w))
        v = [x / norm for x in w]
    return norm


KERNELS = [
    ("relax", relax, (40, 100)),
    ("darts", darts, (100000,)),
    ("spectrum", spectrum, (4096,)),
    ("eigenvalue", eigenvalue, (100, 20)),
]

if __name__ == "__main__":
    total = 0
    for name, kernel, args in KERNELS:
        t0 = perf_counter()
        result = kernel(*args)
        dt = perf_counter() - t0
        total += dt
        print("{:<12}{:14.8f}".format(name, result))
        sys.stderr.write("{:<12}{:8.1f} ms\n".format(name, dt * 1000))
    sys.stderr.write("total {:.3f} s\n".format(total))
