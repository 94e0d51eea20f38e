"""Benchmark: integrates a small planetary system and checks that its energy is kept."""

import math
import sys
import time
from itertools import combinations

GRAVITY = 4 * math.pi**2
STEPS = 4000


class Body:
    def __init__(self, name, mass, radius, angle, tilt):
        speed = math.sqrt(GRAVITY / radius) if radius else 0.0
        self.name = name
        self.mass = mass * GRAVITY
        self.x, self.y, self.z = radius * math.cos(angle), radius * math.sin(angle), 0.0
        self.vx, self.vy, self.vz = -speed * math.sin(angle), speed * math.cos(angle), speed * tilt


def make_system():
    sun = Body("sun", 1.0, 0.0, 0.0, 0.0)
    planets = [
        Body("inner", 9.5e-4, 5.2, 0.6, 0.02),
        Body("ringed", 2.9e-4, 9.5, 2.1, 0.04),
        Body("tilted", 4.4e-5, 19.2, 3.9, 0.01),
        Body("outer", 5.2e-5, 30.1, 5.3, 0.03),
    ]
    for p in planets:
        sun.vx -= p.vx * p.mass / sun.mass
        sun.vy -= p.vy * p.mass / sun.mass
        sun.vz -= p.vz * p.mass / sun.mass
    return [sun] + planets


def energy(bodies):
    total = 0.0
    for b in bodies:
        total += 0.5 * b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz)
    for a, b in combinations(bodies, 2):
        total -= a.mass * b.mass / math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2)
    return total


def advance(bodies, dt, steps):
    pairs = list(combinations(bodies, 2))
    for _ in range(steps):
        for a, b in pairs:
            dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
            pull = dt * (dx * dx + dy * dy + dz * dz) ** -1.5
            a.vx -= dx * b.mass * pull
            a.vy -= dy * b.mass * pull
            a.vz -= dz * b.mass * pull
            b.vx += dx * a.mass * pull
            b.vy += dy * a.mass * pull
            b.vz += dz * a.mass * pull
        for b in bodies:
            b.x += dt * b.vx
            b.y += dt * b.vy
            b.z += dt * b.vz


def main(rounds=3):
    bodies = make_system()
    print("%.9f" % energy(bodies))
    times = []
    for _ in range(rounds):
        t0 = time.time()
        advance(bodies, 0.01, STEPS)
        times.append(time.time() - t0)
        print("%.9f" % energy(bodies))
    for b in bodies:
        print("%-7s %9.4f %9.4f %9.4f" % (b.name, b.x, b.y, b.z))
    sys.stderr.write("best of %d: %.3f s\n" % (rounds, min(times)))


if __name__ == "__main__":
    main()
