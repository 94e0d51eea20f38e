/* Strings and byte strings. The runtime works on views of them, which the optimiser keeps in registers. */

INLINE void $text_retain(Text text) {
    if (!IS_SHORT(text) && text) LONG(text)->count++;
}

OUTLINE void $text_drop(Text text) {
    $Marks *marks = LONG(text)->marks;
    if (UNLIKELY(marks)) $rawutf8_forget(marks), deallocate(marks, sizeof *marks);
    $RawStr bytes = $text_long_view(text);
    $rawstr_dispose(&bytes);
}

INLINE void $text_release(Text text, int depth) {
    (void)depth;
    if (!IS_SHORT(text) && text && --LONG(text)->count == 0) $text_drop(text);
}

INLINE int64_t $text_len(Text text) {
    return UNLIKELY(IS_SHORT(text)) ? SHORT_CHARACTERS(text) : length(LONG(text)->characters);
}

INLINE int64_t $text_size(Text text) {
    return UNLIKELY(IS_SHORT(text)) ? SHORT_SIZE(text) : LONG(text)->len;
}

/* Or a bytes value. */
INLINE bool $text_is_ascii(Text text) {
    return $text_len(text) == $text_size(text);
}

INLINE $RawStr $text_long_view(Text text) {
    return ($RawStr){.len = LONG(text)->len, .cap = LONG(text)->cap, .data = LONG(text)->bytes};
}

/* The view of a short text points into the variable that holds it. */
INLINE $RawStr $text_view(Text *text) {
    if (!IS_SHORT(*text)) return $text_long_view(*text);
    return ($RawStr){.len = SHORT_SIZE(*text), .cap = LONGEST_SHORT, .data = (uint8_t *)text + 1};
}

/* Room for `size` bytes, to be filled and then sealed. If they are few, the room is in `word`. */
INLINE $RawStr $text_open(Text *word, int64_t size) {
    $RawStr bytes;
    *word = 1;
    if (size <= LONGEST_SHORT) return $text_view(word);
    $rawstr_init(&bytes, (size + 7) & ~7);
    return bytes;
}

INLINE Text $text_seal($RawStr bytes, Text word, int64_t characters) {
    if (bytes.len <= LONGEST_SHORT) return SHORT(word >> 8, bytes.len, characters);
    LongText *text = LONG(bytes.data - BYTES_HEADER);
    text->count = 1, text->len = bytes.len, text->cap = bytes.cap, text->characters = characters, text->marks = NULL;
    KNOWN_HASH(text) = 0;
    return (Text)text;
}

OUTLINE Text $text_pick($RawStr *source, int64_t first, int64_t size, int64_t step, int64_t characters) {
    Text word;
    $RawStr bytes = $text_open(&word, size);
    $rawstr_slice_into(&bytes, source, size > 0 ? first : 0, size, step);
    return $text_seal(bytes, word, characters);
}

static inline Text $text_from_ascii(const void *start, int64_t size) {
    return $text_pick(&($RawStr){.len = size, .data = (uint8_t *)start}, 0, size, 1, size);
}

/* Neighbouring bytes, no more than fit in a word. */
INLINE Text $text_short_part(Text text, int64_t first, int64_t size, int64_t characters) {
    if (IS_SHORT(text)) return SHORT(text >> 8 >> 8 * first & (((Text)1 << 8 * size) - 1), size, characters);
    /* The word that ends with the part may begin in the header, but never outside the block. */
    Text word = word_at((uint8_t *)text + BYTES_HEADER + first + size - 8);
    return SHORT(word >> 8 >> 8 * (7 - size), size, characters);
}

INLINE int64_t $text_byte(Text text, int64_t position) {
    if (UNLIKELY(IS_SHORT(text))) return (uint8_t)(text >> 8 >> 8 * position);
    $RawStr bytes = $text_long_view(text);
    return $rawstr_byte_at(&bytes, position);
}

static int64_t $text_offset(Text text, int64_t position) {
    $RawStr bytes = $text_view(&text);
    $Utf8 view = {.bytes = &bytes, .count = $text_len(text)};
    if (position == view.count) return bytes.len;
    if (IS_SHORT(text) || position < 8) return $rawutf8_skip(&view, 0, 0, position);
    if (!LONG(text)->marks && view.count - position <= 8) return $rawutf8_skip_back(&view, view.count, bytes.len, position);
    if (!LONG(text)->marks) $rawutf8_Marks_init(LONG(text)->marks = allocate(sizeof($Marks)));
    return $rawutf8_cp_offset(&view, LONG(text)->marks, position);
}

/* The position that has offset `stop`, from an earlier position and its offset. */
static int64_t $text_position(Text text, int64_t position, int64_t offset, int64_t stop) {
    $RawStr bytes = $text_view(&text);
    return $rawutf8_position_at(&($Utf8){.bytes = &bytes, .count = $text_len(text)}, position, offset, stop);
}

OUTLINE Text $text_wide_item(Text text, int64_t position) {
    int64_t offset = $text_offset(text, position);
    return $text_short_part(text, offset, $rawutf8_width($text_byte(text, offset)), 1);
}

INLINE Text $text_item(Text text, int64_t position) {
    if (LIKELY($text_is_ascii(text))) return ASCII($text_byte(text, position));
    return ONE_CHARACTER($text_wide_item(text, position));
}

/* `word` holds a copy of the text, for the header of a short one to point into. */
INLINE TextHeader $text_header(Text *word, Text text) {
    *word = text;
    return (TextHeader){$text_view(word).data, $text_size(text), $text_len(text)};
}

INLINE int64_t $text_cached_byte(TextHeader *header, int64_t position) {
    return $rawstr_byte_at(&($RawStr){.len = header->size, .data = header->data}, position);
}

INLINE Text $text_cached_item(TextHeader *header, Text text, int64_t position) {
    if (LIKELY(header->len == header->size)) return ASCII($text_cached_byte(header, position));
    return ONE_CHARACTER($text_wide_item(text, position));
}

OUTLINE Text $text_any_slice(Text text, int64_t first, int64_t count, int64_t step) {
    if (count == 0) return SHORT(0, 0, 0);
    if (step == 1 && count == $text_len(text)) return $text_retain(text), text;
    $RawStr bytes = $text_view(&text);
    if ($text_is_ascii(text)) return $text_pick(&bytes, first, count, step, count);
    if (step != 1) return $text_wide_stepped(text, first, count, step);
    int64_t start = $text_offset(text, first);
    return $text_pick(&bytes, start, $text_offset(text, first + count) - start, 1, count);
}

static Text $text_wide_stepped(Text text, int64_t first, int64_t count, int64_t step) {
    if (step == -1) return $text_wide_reversed(text, first + 1 - count, count);
    Text picked = SHORT(0, 0, 0);
    for (int64_t at = 0; at < count; at++) picked = $text_append(picked, $text_wide_item(text, first + at * step));
    return picked;
}

/* Reverses the bytes, and then each character's own again. */
static Text $text_wide_reversed(Text text, int64_t first, int64_t count) {
    int64_t start = $text_offset(text, first), size = $text_offset(text, first + count) - start;
    Text word;
    $RawStr source = $text_view(&text), bytes = $text_open(&word, size);
    $rawstr_slice_into(&bytes, &source, start + size - 1, size, -1);
    for (int64_t at = 0; at < size;) {
        if (at + 8 <= size && !(word_at(bytes.data + at) & 0x8080808080808080)) { at += 8; continue; }
        while (at < size && bytes.data[at] < 128) at++;
        int64_t lead = at;
        while (lead < size && bytes.data[lead] < 0xC0) lead++;
        for (int64_t from = start + size - 1 - lead; lead < size && at <= lead;) bytes.data[at++] = source.data[from++];
    }
    return $text_seal(bytes, word, count);
}

static inline Text $text_slice(Text text, int64_t first, int64_t count, int64_t step) {
    if (step == 1 && (uint64_t)count - 1 < LONGEST_SHORT && $text_is_ascii(text))
        return $text_short_part(text, first, count, count);
    return $text_any_slice(text, first, count, step);
}

INLINE bool $text_join_is_short(Text left, Text right) {
    return IS_SHORT(left & right) && SHORT_SIZE(left) + SHORT_SIZE(right) <= LONGEST_SHORT;
}

INLINE Text $text_short_join(Text left, Text right) {
    return left + (right & 0xFE) + (right >> 8 << 8 << 8 * SHORT_SIZE(left));
}

/* Appends `more`, and gives the characters of both. Bytes need not be UTF-8, and pass for ASCII here. */
INLINE int64_t $text_extend($RawStr *bytes, int64_t characters, Text more) {
    $RawStr added = $text_view(&more);
    if (characters == bytes->len && $text_is_ascii(more)) return $rawstr_append(bytes, &added), bytes->len;
    $Utf8 both = {.bytes = bytes, .count = characters};
    $rawutf8_concat(&both, &($Utf8){.bytes = &added, .count = $text_len(more)});
    return both.count;
}

OUTLINE Text $text_concat(Text left, Text right) {
    if (left == SHORT(0, 0, 0)) return $text_retain(right), right;
    if ($text_join_is_short(left, right)) return $text_short_join(left, right);
    Text word;
    $RawStr bytes = $text_open(&word, $text_size(left) + $text_size(right));
    int64_t characters = $text_extend(&bytes, $text_extend(&bytes, 0, left), right);
    return $text_seal(bytes, word, characters);
}

/* Takes over `left`, and grows it in place if nothing else holds it. */
INLINE Text $text_append(Text left, Text right) {
    bool is_simple = !IS_SHORT(left) && IS_SHORT(right) && LONG(left)->count == 1;
    if (is_simple && LONG(left)->len + SHORT_SIZE(right) <= LONG(left)->cap) return $text_grown(left, right);
    return $text_any_append(left, right);
}

OUTLINE Text $text_any_append(Text left, Text right) {
    if ($text_join_is_short(left, right)) return $text_short_join(left, right);
    if (!IS_SHORT(left) && LONG(left)->count == 1) return $text_grown(left, right);
    Text both = $text_concat(left, right);
    return $text_release(left, 0), both;
}

INLINE Text $text_grown(Text left, Text right) {
    $RawStr bytes = $text_long_view(left);
    int64_t characters = $text_extend(&bytes, LONG(left)->characters, right);
    LongText *grown = LONG(bytes.data - BYTES_HEADER);
    grown->len = bytes.len, grown->cap = bytes.cap, grown->characters = characters, KNOWN_HASH(grown) = 0;
    return (Text)grown;
}

OUTLINE Text $text_repeat(Text text, int64_t times) {
    Text word;
    $RawStr source = $text_view(&text);
    int64_t size = $rawlist_repeated_length(source.len, times);
    $RawStr bytes = $text_open(&word, size);
    $rawstr_repeat_into(&bytes, &source, size);
    return $text_seal(bytes, word, $text_len(text) * times);
}

PURE bool $text_long_same(Text left, Text right) {
    const uint8_t *first = LONG(left)->bytes, *second = LONG(right)->bytes;
    if (left == right) return true;
    /* A key in a table is seldom in the cache, and its bytes may lie on another line than its length. */
    __builtin_prefetch(first + 7);
    int64_t last = LONG(left)->len - 8;
    if (LONG(left)->len != LONG(right)->len || word_at(first + last) != word_at(second + last)) return false;
    return last <= 8 ? word_at(first) == word_at(second) : memcmp(first, second, last) == 0;
}

INLINE bool $text_same(Text left, Text right) {
    bool are_bytes = IS_ONE_ASCII(left) && IS_ONE_ASCII(right);
    if (__builtin_constant_p(are_bytes) && are_bytes) return ASCII_CODE(left) == ASCII_CODE(right);
    return IS_SHORT(left | right) ? left == right : $text_long_same(left, right);
}

/* UTF-8 sorts as its code points do. */
INLINE int $text_order(Text left, Text right) {
    if (!IS_SHORT(left & right)) return $text_long_order(left, right);
    uint64_t first = $text_rank(left) + SHORT_SIZE(left), second = $text_rank(right) + SHORT_SIZE(right);
    return first < second ? -1 : first > second;
}

PURE int $text_long_order(Text left, Text right) {
    $RawStr first = $text_view(&left), second = $text_view(&right);
    int order = memcmp(first.data, second.data, first.len < second.len ? first.len : second.len);
    return order ? (order > 0) - (order < 0) : (first.len > second.len) - (first.len < second.len);
}

INLINE uint64_t $text_rank(Text text) {
    return __builtin_bswap64(IS_SHORT(text) ? text >> 8 : word_at(LONG(text)->bytes));
}

INLINE uint64_t $text_tiebreak(Text text) {
    if (IS_SHORT(text) || LONG(text)->len == 8) return 0;
    int64_t size = LONG(text)->len < 16 ? LONG(text)->len : 16;
    return __builtin_bswap64(word_at(LONG(text)->bytes + size - 8)) << 8 * (16 - size);
}

INLINE bool $text_is_number(Text text) {
    return true;
}

INLINE bool $text_less(Text left, Text right) {
    if (IS_ONE_ASCII(left) && IS_ONE_ASCII(right)) return left < right;
    return $text_order(left, right) < 0;
}

PURE uint64_t $text_long_hash(Text text) {
    uint64_t hash = KNOWN_HASH(text);
    if (hash) return hash;
    int64_t last = LONG(text)->len - 8;
    for (int64_t at = 0; at < last; at += 8) hash = mix(hash, word_at(LONG(text)->bytes + at));
    return KNOWN_HASH(text) = mix(hash + last, word_at(LONG(text)->bytes + last));
}

INLINE uint64_t $text_hash(uint64_t hash, Text text) {
    return mix(hash, IS_SHORT(text) ? text : $text_long_hash(text));
}

PURE Text $text_wide_chr(int64_t code) {
    Text word;
    $RawStr bytes = $text_open(&word, 4);
    $rawutf8_encode_into(&bytes, code);
    return SHORT(word >> 8, bytes.len, 1);
}

INLINE Text $text_chr(int64_t code) {
    return LIKELY(code < 128) ? SHORT(code, 1, 1) : ONE_CHARACTER($text_wide_chr(code));
}

PURE int64_t $text_wide_ord(Text text) {
    $RawStr bytes = $text_view(&text);
    return $rawutf8_decode(&bytes);
}

INLINE int64_t $text_ord(Text text) {
    return LIKELY(SHORT_SIZE(text) == 1) ? (uint8_t)(text >> 8) : $text_wide_ord(text);
}

/* The same bytes, as so many characters. */
static Text $text_recounted(Text text, int64_t characters) {
    if (characters == $text_len(text)) return $text_retain(text), text;
    $RawStr bytes = $text_view(&text);
    return $text_pick(&bytes, 0, bytes.len, 1, characters);
}

static Text $text_encode(Text text) {
    return $text_recounted(text, $text_size(text));
}

static bool $text_is_utf8(Text data) {
    $RawStr bytes = $text_view(&data);
    return are_ascii(bytes.data, bytes.len) || $rawutf8_validate(&($Utf8){.bytes = &bytes});
}

static Text $text_decode(Text data) {
    $RawStr bytes = $text_view(&data);
    if (are_ascii(bytes.data, bytes.len)) return $text_retain(data), data;
    return $text_recounted(data, $rawutf8_cp_count(&($Utf8){.bytes = &bytes}));
}

/* The value of a few decimal digits, or -1 for anything else. One call serves both checks and the reading. */
PURE int64_t $text_plain_int(Text text, int64_t base) {
    $RawStr bytes = $text_view(&text);
    int64_t value = 0;
    if (base != 10 || bytes.len == 0 || bytes.len > 18) return -1;
    for (int64_t at = 0; at < bytes.len; at++) {
        uint64_t digit = $rawstr_byte_at(&bytes, at) - '0';
        if (digit > 9) return -1;
        value = 10 * value + digit;
    }
    return value;
}

INLINE bool $text_is_int(Text text, int64_t base) {
    return LIKELY($text_plain_int(text, base) >= 0) || $primitives_is_int(text, base);
}

INLINE bool $text_int_fits(Text text, int64_t base) {
    return LIKELY($text_plain_int(text, base) >= 0) || $primitives_int_text_fits(text, base);
}

INLINE int64_t $text_parse_int(Text text, int64_t base) {
    int64_t value = $text_plain_int(text, base);
    return LIKELY(value >= 0) ? value : $primitives_parse_int(text, base);
}

OUTLINE Text $text_from_int(int64_t n, int64_t base) {
    uint8_t digits[72] = {0}, *end = digits + sizeof digits;
    int64_t size = end - (base == 10 ? write_int(end, n, 10) : write_int(end, n, base));
    if (size > LONGEST_SHORT) return $text_from_ascii(end - size, size);
    Text word = 0;
    for (int64_t at = 1; at <= size; at++) word = word << 8 | end[-at];
    return SHORT(word, size, size);
}

OUTLINE Text $text_from_float(double x) {
    char digits[32], *end = digits + sizeof digits, *start = write_common_float(end, x);
    return start ? $text_from_ascii(start, end - start) : $text_from_ascii(digits, write_float(digits, x));
}

OUTLINE Text $text_fixed(double x, int64_t precision) {
    unsigned __int128 scaled = can_scale(x) && precision <= 21 ? scale(x, (int)precision).rounded : UINT64_MAX;
    if (scaled >= UINT64_MAX) return $text_formatted("%.*f", x, precision);
    char digits[32], *end = digits + sizeof digits, *start = write_scaled(end, x, (uint64_t)scaled, (int)precision);
    return $text_from_ascii(start, end - start);
}

/* `format` takes a precision and a float. */
OUTLINE Text $text_formatted(const char *format, double x, int64_t precision) {
    if (x != x) x = fabs(x);
    size_t room = (size_t)precision + 320;
    char *digits = allocate(room);
    int size = snprintf(digits, room, format, (int)precision, x);
    if (size < 0) raw_exhausted();
    Text text = $text_from_ascii(digits, size);
    return deallocate(digits, room), text;
}

OUTLINE double $text_parse_float(Text text) {
    Text plain = $primitives_float_for_c(text);
    double x = strtod((const char *)$text_view(&plain).data, NULL);
    return $text_release(plain, 0), x;
}

/* Takes over the bytes. */
static Text $text_from_outside(Text data) {
    if (!$text_is_utf8(data)) fail(program_name, "OSError: stream did not contain valid UTF-8");
    Text text = $text_decode(data);
    return $text_release(data, 0), text;
}

RARE Text $text_from_argument(const char *argument) {
    Text data = $text_from_ascii(argument, strlen(argument));
    if (!$text_is_utf8(data)) fail(program_name, "OSError: an argument is not valid UTF-8");
    return $text_from_outside(data);
}

OUTLINE Text $text_read(bool to_end) {
    Text data = SHORT(0, 0, 0);
    for (uint8_t *newline = NULL; !newline && await_input();) {
        uint8_t *start = input + input_start;
        newline = to_end ? NULL : memchr(start, '\n', input_end - input_start);
        input_start = newline ? (size_t)(newline + 1 - input) : input_end;
        Text more = $text_from_ascii(start, input + input_start - start);
        if (data == SHORT(0, 0, 0)) data = more; else data = $text_any_append(data, more), $text_release(more, 0);
    }
    return $text_from_outside(data);
}

OUTLINE void $text_write(Text text) {
    $RawStr bytes = $text_view(&text);
    write_output(bytes.data, bytes.len);
}

FATAL void $text_halt(Text message) {
    $RawStr bytes = $text_view(&message);
    halt_saying(bytes.data, bytes.len);
}

FATAL void $text_fail(const char *place, const char *error, Text message) {
    $RawStr bytes = $text_view(&message);
    fail_saying(place, error, bytes.data, bytes.len);
}

/* `call` is one of those in `runtime/system.c`. */
INLINE int64_t $text_system(int64_t (*call)(Data, Data, int64_t, int64_t), Text data, Text other, int64_t first, int64_t second) {
    $RawStr bytes = $text_view(&data), more = $text_view(&other);
    return call((Data){bytes.data, (size_t)bytes.len}, (Data){more.data, (size_t)more.len}, first, second);
}

RARE Text $text_received(void) {
    return received_size > 0 ? $text_from_ascii(received, (int64_t)received_size) : SHORT(0, 0, 0);
}

/* Each byte as the character of that number. */
static Text $text_as_text(Text data) {
    $RawStr bytes = $text_view(&data);
    if (are_ascii(bytes.data, bytes.len)) return $text_retain(data), data;
    Text text = SHORT(0, 0, 0);
    for (int64_t at = 0; at < bytes.len; at++) text = $text_any_append(text, $text_chr(bytes.data[at]));
    return text;
}

static Text $text_as_bytes(Text text) {
    if ($text_is_ascii(text)) return $text_retain(text), text;
    Text data = SHORT(0, 0, 0);
    for (int64_t at = 0; at < $text_len(text); at++)
        data = $text_any_append(data, SHORT((uint8_t)$text_ord($text_wide_item(text, at)), 1, 1));
    return data;
}
