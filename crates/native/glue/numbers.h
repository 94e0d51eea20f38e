
/* Arithmetic and the text of numbers, as Python has them. */

/* Integers. Each `_overflows` stores the result unless it leaves the 64-bit range. */

#define add_overflows __builtin_add_overflow
#define subtract_overflows __builtin_sub_overflow
#define multiply_overflows __builtin_mul_overflow

/* No sequence is longer. Knowing that, the optimiser drops the overflow checks on a length and on an index below one. */
INLINE int64_t length(int64_t n) {
    if ((uint64_t)n > (uint64_t)1 << 48) __builtin_unreachable();
    return n;
}

/* For a positive `factor`. */
INLINE bool fits_times(int64_t n, int64_t factor) {
    return (uint64_t)n - (uint64_t)(INT64_MIN / factor) <= (uint64_t)(INT64_MAX / factor) - (uint64_t)(INT64_MIN / factor);
}

/* Keeps a test on a rare path from being merged with the one that leads there. */
#define apart(condition) __extension__({ __asm__ volatile(""); condition; })

/* `condition ? a : b`, with no jump. */
INLINE int64_t chosen(bool condition, int64_t a, int64_t b) {
#ifdef __x86_64__
    __asm__("test %1, %1\n\tcmovne %2, %0" : "+r"(b) : "q"(condition), "r"(a) : "cc");
    return b;
#else
    return condition ? a : b;
#endif
}

/* For a positive `b`. Unsigned division is quicker than signed. */
INLINE int64_t divide_by_constant(int64_t a, uint64_t b) { return LIKELY(a >= 0) ? a / b : ~(~a / b); }

INLINE int64_t modulo_constant(int64_t a, uint64_t b) { return LIKELY(a >= 0) ? a % b : b - 1 - ~a % b; }

/* On many processors 32 bits divide much more quickly than 64. Until these are inlined, two like calls count as one. */
static inline __attribute__((const)) int64_t floor_divide(int64_t a, int64_t b) {
    if ((uint64_t)(a | b) >> 32 == 0) return (uint32_t)a / (uint32_t)b;
    int64_t remainder = a % b;
    return a / b - (UNLIKELY((remainder ^ b) < 0) && remainder != 0);
}

static inline __attribute__((const)) int64_t floor_modulo(int64_t a, int64_t b) {
    if ((uint64_t)(a | b) >> 32 == 0) return (uint32_t)a % (uint32_t)b;
    int64_t remainder = UNLIKELY(b == -1) ? 0 : a % b;
    return UNLIKELY((remainder ^ b) < 0) && remainder != 0 ? remainder + b : remainder;
}

/* A step round a ring, as in `(i + 1) % n`, needs no division. */
INLINE int64_t floor_modulo_of_sum(int64_t a, int64_t b) {
    if (b > 0 && (uint64_t)a < 2 * (uint64_t)b) return a < b ? a : a - b;
    return floor_modulo(a, b);
}

INLINE bool floor_divide_overflows(int64_t a, int64_t b, int64_t *result) {
    if (b == -1 && a == INT64_MIN) return true;
    *result = floor_divide(a, b);
    return false;
}

INLINE int64_t shift_right(int64_t a, int64_t b) { return a >> (b < 63 ? b : 63); }

INLINE bool shift_left_overflows(int64_t a, int64_t b, int64_t *result) {
    int64_t shifted = b < 64 ? (int64_t)((uint64_t)a << b) : 0;
    *result = shifted;
    return shift_right(shifted, b) != a;
}

static inline bool power_overflows(int64_t base, int64_t exponent, int64_t *result) {
    int64_t product = 1;
    while (true) {
        if (exponent & 1 && multiply_overflows(product, base, &product)) return true;
        if ((exponent >>= 1) <= 0) return *result = product, false;
        if (multiply_overflows(base, base, &base)) return true;
    }
}

INLINE int64_t shift_left(int64_t a, int64_t b) { return shift_left_overflows(a, b, &a), a; }

INLINE int64_t power(int64_t base, int64_t exponent) { return power_overflows(base, exponent, &base), base; }

INLINE int64_t advance(int64_t counter, int64_t step) {
    int64_t sum;
    return UNLIKELY(add_overflows(counter, step, &sum)) ? (step > 0 ? INT64_MAX : INT64_MIN) : sum;
}

INLINE uint64_t magnitude(int64_t n) { return n < 0 ? -(uint64_t)n : (uint64_t)n; }

/* Rounds once. The quotient has more bits than a float, and its lowest one remembers any remainder. */
RARE __attribute__((const)) double divide_large(int64_t a, int64_t b) {
    int shift = 64 + __builtin_clzll(magnitude(a) | 1);
    unsigned __int128 scaled = (unsigned __int128)magnitude(a) << shift;
    double quotient = ldexp((double)(scaled / magnitude(b) | (scaled % magnitude(b) != 0)), -shift);
    return (a < 0) == (b < 0) ? quotient : -quotient;
}

INLINE double divide(int64_t a, int64_t b) {
    uint64_t limit = 1ull << 53;
    bool are_exact = (((uint64_t)a + limit) | ((uint64_t)b + limit)) < 2 * limit;
    return LIKELY(are_exact) ? (double)a / (double)b : divide_large(a, b);
}

INLINE uint64_t mix(uint64_t hash, uint64_t word) {
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9E3779B97F4A7C15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Writes backwards from `end`, and returns the start. */
INLINE uint8_t *write_int(uint8_t *end, int64_t n, uint64_t base) {
    uint64_t rest = magnitude(n);
    do *--end = (uint8_t)"0123456789abcdef"[rest % base];
    while (rest /= base);
    if (n < 0) *--end = '-';
    return end;
}

/* Floats */

INLINE uint64_t float_bits(double x) {
    uint64_t bits;
    return memcpy(&bits, &x, 8), bits;
}

INLINE double float_from_bits(uint64_t bits) {
    double x;
    return memcpy(&x, &bits, 8), x;
}

INLINE double mixed_sign(int64_t n, double x) {
    if (LIKELY(magnitude(n) < 1ull << 53)) return (double)n - x;
    if (!(x >= -0x1p63 && x < 0x1p63)) return -x;
    return (n > (int64_t)x) - (n < (int64_t)x);
}

INLINE int64_t round_down(double x) { return (int64_t)x - (x < (double)(int64_t)x); }

INLINE int64_t round_up(double x) { return (int64_t)x + (x > (double)(int64_t)x); }

/* `pow` is within 0.52 of a last place, so it gives the rounded square unless that is nearly a tie. */
INLINE double float_power(double base, double exponent) {
    if (exponent != 2 || !(fabs(base) > 0x1p-32 && fabs(base) < 0x1p32)) return pow(base, exponent);
    uint64_t mantissa = float_bits(base) << 11 | 1ull << 63;
    uint64_t top = (uint64_t)((unsigned __int128)mantissa * mantissa >> 64);
    uint64_t sixty_fourths = top >> (top >> 63 ? 5 : 4) & 63;
    return UNLIKELY(sixty_fourths >= 30 && sixty_fourths < 34) ? pow(base, exponent) : base * base;
}

static inline double float_modulo(double a, double b) {
    double remainder = fmod(a, b);
    return remainder == 0 ? copysign(0, b) : (b < 0) != (remainder < 0) ? remainder + b : remainder;
}

static inline double float_floor_divide(double a, double b) {
    double remainder = fmod(a, b), quotient = (a - remainder) / b;
    if (remainder != 0 && (b < 0) != (remainder < 0)) quotient -= 1;
    return quotient == 0 ? copysign(0, a / b) : floor(quotient) + (quotient - floor(quotient) > 0.5);
}

/* A float between 2^-14 and 2^52, times a power of ten up to 10^21, is exact in 128 bits. */
typedef struct {
    unsigned __int128 rounded;
    bool reads_back;
} Scaled;

INLINE bool can_scale(double x) { return fabs(x) >= 0x1p-14 && fabs(x) < 0x1p52; }

OUTLINE Scaled scale(double x, int decimals) {
    unsigned __int128 power = 1, one = 1;
    while (decimals-- > 0) power *= 10;
    int shift = 1075 - (int)(float_bits(x) >> 52 & 0x7FF);
    unsigned __int128 exact = power * (float_bits(x) << 12 >> 12 | 1ull << 52), half = one << (shift - 1);
    unsigned __int128 rounded = (exact + half - 1 + (exact >> shift & 1)) >> shift, near = rounded << shift;
    return (Scaled){rounded, 2 * (near > exact ? near - exact : exact - near) < power};
}

/* Writes the sign of `x` and so many decimals of `scaled` backwards from `end`, and returns the start. */
OUTLINE char *write_scaled(char *end, double x, uint64_t scaled, int decimals) {
    for (int place = 0; scaled > 0 || place <= decimals; place++, scaled /= 10) {
        if (place == decimals && place > 0) *--end = '.';
        *--end = (char)('0' + scaled % 10);
    }
    if (x < 0) *--end = '-';
    return end;
}

/* As `repr` writes most floats, or null. It is much quicker than `write_float`. */
OUTLINE char *write_common_float(char *end, double x) {
    if (!(fabs(x) >= 1e-4 && fabs(x) < 1e14) || float_bits(x) << 12 == 0) return NULL;
    int decimals = 18;
    for (double limit = 10; fabs(x) * 1e4 >= limit; limit *= 10) decimals--;
    /* At most one number of 15 digits reads back. The estimate of their count may be one too low, never too high. */
    Scaled found = scale(x, decimals);
    while (!found.reads_back) found = scale(x, ++decimals);
    uint64_t digits = (uint64_t)found.rounded;
    while (decimals > 1 && digits % 10 == 0) digits /= 10, decimals--;
    return decimals > 0 ? write_scaled(end, x, digits, decimals) : NULL;
}

/* The fewest digits that read back as `x`, which is positive, in the form d.ddde+XX. */
RARE void write_shortest_digits(char text[32], double x) {
    for (int decimals = x < 0x1p-1022 ? 0 : 14;; decimals++) {
        snprintf(text, 32, "%#.*e", decimals, x);
        if (strtod(text, NULL) == x) return;
        /* Floats lie twice as far apart above a power of two, so there the nearest digits may fail and the next do. */
        if (float_bits(x) << 12 != 0 || decimals != 15 || text[16] == '9') continue;
        text[16]++;
        if (strtod(text, NULL) == x) return;
    }
}

/* As `repr` writes it. Returns the length. */
RARE int write_float(char out[32], double x) {
    if (x != x) return snprintf(out, 32, "nan");
    const char *sign = signbit(x) ? "-" : "";
    if (x == 0 || isinf(x)) return snprintf(out, 32, "%s%s", sign, x == 0 ? "0.0" : "inf");
    char text[32];
    write_shortest_digits(text, fabs(x));
    char *digits = text + 1, *marker = strchr(text, 'e');
    int exponent = atoi(marker + 1), count = (int)(marker - digits);
    digits[0] = text[0];
    while (count > 1 && digits[count - 1] == '0') count--;
    if (exponent < -4 || exponent >= 16)
        return snprintf(out, 32, "%s%c%s%.*s%s", sign, digits[0], count > 1 ? "." : "", count - 1, digits + 1, marker);
    const char *zeros = "0000000000000000";
    if (exponent < 0) return snprintf(out, 32, "%s0.%.*s%.*s", sign, -exponent - 1, zeros, count, digits);
    int whole = exponent + 1;
    if (count <= whole) return snprintf(out, 32, "%s%.*s%.*s.0", sign, count, digits, whole - count, zeros);
    return snprintf(out, 32, "%s%.*s.%.*s", sign, whole, digits, count - whole, digits + whole);
}
