
/* Sorting */

typedef struct {
    uint64_t rank;
    int64_t position;
} Ranked;

#define RANK_SAYS_ALL(key) _Generic(key, bool: true, int64_t: true, double: true, default: false)
/* So many keys are sorted by insertion, and so many runs by merging. */
#define FEW_KEYS 16
#define FEW_RUNS 4
#define DIGIT_BITS 10

/* For a number that is not 0. */
INLINE int bit_length(uint64_t n) { return 64 - __builtin_clzll(n); }

/* The sum makes -0.0 into 0.0. */
INLINE uint64_t float_rank(double x) {
    uint64_t bits = float_bits(x + 0.0);
    return bits >> 63 ? ~bits : bits | 1ull << 63;
}
