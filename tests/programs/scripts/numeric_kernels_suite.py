# Small numeric kernels in the manner of SciMark: FFT, SOR, LU and Monte Carlo.
import math
import random
import sys
import time


class Timer:
    def __init__(self, label):
        self.label = label

    def __enter__(self):
        self.start = time.perf_counter()

    def __exit__(self, *exc):
        sys.stderr.write("%-12s %.4f s\n" % (self.label, time.perf_counter() - self.start))


class Grid:
    def __init__(self, w, h):
        self.w, self.h = w, h
        self.data = [0] * (w * h)

    def __getitem__(self, xy):
        x, y = xy
        return self.data[y * self.w + x]

    def __setitem__(self, xy, value):
        x, y = xy
        self.data[y * self.w + x] = value


def fft(xs):
    n = len(xs)
    if n == 1:
        return xs
    even, odd = fft(xs[0::2]), fft(xs[1::2])
    for k in range(n // 2):
        angle = -2 * math.pi * k / n
        odd[k] *= complex(math.cos(angle), math.sin(angle))
    return [e + o for e, o in zip(even, odd)] + [e - o for e, o in zip(even, odd)]


def bench_fft(n):
    signal = [math.sin(2 * math.pi * 5 * i / n) + 0.5 * math.cos(2 * math.pi * 40 * i / n) for i in range(n)]
    spectrum = [2 * abs(z) / n for z in fft(signal)[: n // 2]]
    return sum(k * level for k, level in enumerate(spectrum) if level > 0.1)


def bench_sor(n, cycles, omega=1.25):
    g = Grid(n, n)
    for x in range(n):
        g[x, 0] = 100
    for _ in range(cycles):
        for y in range(1, n - 1):
            for x in range(1, n - 1):
                around = g[x, y - 1] + g[x, y + 1] + g[x - 1, y] + g[x + 1, y]
                g[x, y] += omega * (around / 4 - g[x, y])
    return g[n // 2, n // 4]


def bench_lu(n):
    a = [[random.gauss(0, 1) for _ in range(n)] for _ in range(n)]
    for j in range(n):
        p = max(range(j, n), key=lambda i: abs(a[i][j]))
        if a[p][j] == 0:
            raise ZeroDivisionError("singular matrix")
        a[j], a[p] = a[p], a[j]
        pivot = a[j]
        for row in a[j + 1 :]:
            row[j] /= pivot[j]
            for k in range(j + 1, n):
                row[k] -= row[j] * pivot[k]
    return math.fsum(math.log(abs(a[i][i])) for i in range(n))


def bench_monte_carlo(samples):
    rnd = random.random
    return 4.0 * sum(math.hypot(rnd(), rnd()) <= 1.0 for _ in range(samples)) / samples


KERNELS = {
    "fft": (bench_fft, (1024,)),
    "sor": (bench_sor, (24, 30)),
    "lu": (bench_lu, (50,)),
    "monte_carlo": (bench_monte_carlo, (30000,)),
}

if __name__ == "__main__":
    random.seed(113)
    for name in sys.argv[1:] or KERNELS:
        func, args = KERNELS[name]
        with Timer(name):
            result = func(*args)
        print("%-12s %-10s %12.6f" % (name, args, result))
