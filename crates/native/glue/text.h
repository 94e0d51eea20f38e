
/* A str or a bytes value is one word. Up to seven bytes are always held in the word itself, so that a character
 * allocates nothing and compares as an int: its low byte is 1 + 2 * bytes + 16 * characters. A longer value is the
 * address of a LongText. In a bytes value each byte is a character. */
typedef uintptr_t Text;

typedef struct LongText {
    uint64_t count;
    Size len, cap, characters;
    void *marks;
    uint8_t bytes[];
} LongText;

_Static_assert(sizeof(LongText) == BYTES_HEADER, "a string's header fills the room in front of its bytes");

#define LONGEST_SHORT 7
#define IS_SHORT(text) ((text) & 1)
#define SHORT_SIZE(text) ((int64_t)((text) >> 1 & 7))
#define SHORT_CHARACTERS(text) ((int64_t)((text) >> 4 & 7))
#define SHORT(bytes, size, characters) ((Text)(bytes) << 8 | (Text)(1 + 2 * (size) + 16 * (characters)))
#define LONG(text) ((LongText *)(text))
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

/* Whether the code point is in one of the sorted ranges. */
PURE bool in_ranges(const uint32_t (*ranges)[2], size_t count, int64_t code) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges[middle][1] < code) low = middle + 1; else high = middle;
    }
    return low < count && ranges[low][0] <= code;
}
