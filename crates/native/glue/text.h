
/* A str or a bytes value is one word. Up to seven bytes are always held in the word itself, so that a character
 * allocates nothing and compares as an int: its low byte is 1 + 2 * bytes + 16 * characters. A longer value is the
 * address of a LongText. In a bytes value each byte is a character. */
typedef uintptr_t Text;

typedef struct LongText {
    uint64_t count;
    Size len, cap, characters;
    void *marks;
    /* 0 until it is known. */
    uint64_t hash;
    uint8_t bytes[];
} LongText;

_Static_assert(sizeof(LongText) == BYTES_HEADER, "a string's header fills the room in front of its bytes");

#define LONGEST_SHORT 7
#define IS_SHORT(text) ((text) & 1)
#define SHORT_SIZE(text) ((int64_t)((text) >> 1 & 7))
#define SHORT_CHARACTERS(text) ((int64_t)((text) >> 4 & 7))
#define SHORT(bytes, size, characters) ((Text)(bytes) << 8 | (Text)(1 + 2 * (size) + 16 * (characters)))
#define LONG(text) ((LongText *)(text))
#define ASCII(code) SHORT(code, 1, 1)
#define IS_ONE_ASCII(text) ((uint8_t)(text) == SHORT(0, 1, 1))
#define ASCII_CODE(text) ((uint8_t)((text) >> 8))
/* A function that is declared pure writes this, so the optimiser must not think that it knows the value. */
#define KNOWN_HASH(text) (*(volatile uint64_t *)&LONG(text)->hash)
/* Changes nothing, but tells the optimiser. */
#define ONE_CHARACTER(text) (((text) & ~(Text)0x71) | 0x11)
/* The count of a literal, which no program lives long enough to use up. */
#define IMMORTAL ((uint64_t)1 << 62)

/* What a loop needs to index a text. */
typedef struct {
    uint8_t *data;
    int64_t size, len;
} TextHeader;

INLINE uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    return memcpy(&word, bytes, 8), word;
}

/* The ASCII characters that are these to Python, one bit each. */
#define LINE_BREAKS ((uint64_t)0x70003C00)
#define SPACES ((uint64_t)0x1F0003E00)

#define BLOCK 16

/* Bit `4 * i` says whether the first and the last of the wanted bytes fit at position `i` of a block. */
INLINE uint64_t likely_starts(const uint8_t *block, const uint8_t *wanted, int64_t count) {
    typedef uint8_t Bytes __attribute__((vector_size(BLOCK)));
    typedef uint16_t Pairs __attribute__((vector_size(BLOCK)));
    typedef uint8_t Halves __attribute__((vector_size(BLOCK / 2)));
    Bytes firsts, lasts;
    memcpy(&firsts, block, BLOCK), memcpy(&lasts, block + count - 1, BLOCK);
    Pairs fit = (Pairs)((firsts == wanted[0]) & (lasts == wanted[count - 1]));
    return (uint64_t)__builtin_convertvector(fit >> 4, Halves) & 0x1111111111111111;
}

INLINE bool are_ascii(const uint8_t *bytes, int64_t count) {
    uint8_t all = 0;
    for (int64_t at = 0; at < count; at++) all |= bytes[at];
    return all < 128;
}

#ifdef __GLIBC__
#define find_last_byte memrchr
#else
INLINE void *find_last_byte(uint8_t *bytes, int wanted, size_t count) {
    while (count > 0)
        if (bytes[--count] == wanted) return bytes + count;
    return NULL;
}
#endif

/* Whether the code point is in one of the sorted ranges. */
PURE bool in_ranges(const uint32_t (*ranges)[2], size_t count, int64_t code) {
    /* A text keeps to a few scripts, so the range that a neighbouring code point was in is worth a try. */
    static uint16_t recent[64];
    size_t low = recent[code >> 6 & 63], high = count;
    if (low < count && ranges[low][0] <= code && code <= ranges[low][1]) return true;
    low = 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges[middle][1] < code) low = middle + 1; else high = middle;
    }
    recent[code >> 6 & 63] = (uint16_t)low;
    return low < count && ranges[low][0] <= code;
}
