def escapes(c: complex) -> int:
    z = 0j
    for turn in range(50):
        z = z * z + c
        if abs(z) > 2:
            return turn
    return -1


print([escapes(complex(x / 4, 0.5)) for x in range(-8, 3)])
z = 3 - 4j
print(z, -z, z.conjugate(), z.real, z.imag, 1 / z, z / 2, 2 * z, 1.5 - z, z**2, z**-1, -1j, 1j * 1j, complex(2))
print(z == complex(3, -4), z != 3, 2 + 0j == 2, bool(0j), sum([z, 1j, 2]), round((z**0.5).real, 9))
seen = {0j: "start"}
position, heading = 0j, 1j
for _ in range(4):
    position += heading
    heading *= -1j
    print(position, seen.setdefault(position, "new"))
try:
    print(z / 0)
except ZeroDivisionError as error:
    print(error)
