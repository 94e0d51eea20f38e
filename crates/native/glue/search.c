/* Searching and rewriting strings. No character's bytes are part of another's, so this can work on bytes. */

/* From offset to offset. */
PURE int64_t $text_find(Text text, Text wanted, int64_t start, int64_t stop) {
    $RawStr bytes = $text_view(&text), part = $text_view(&wanted);
    uint8_t *found = NULL;
    if (part.len == 1) return (found = memchr(bytes.data + start, *part.data, stop - start)) ? found - bytes.data : -1;
    /* Each false start is paid for by the way that was made, or else the C library's linear search takes over. */
    for (int64_t credit = 256; part.len > 0 && start + part.len + BLOCK <= stop + 1; start += BLOCK, credit += 2 * BLOCK)
        for (uint64_t starts = likely_starts(bytes.data + start, part.data, part.len); starts; starts &= starts - 1) {
            int64_t at = start + __builtin_ctzll(starts) / 4;
            if ($rawstr_occurs_at(&bytes, &part, at)) return at;
            if ((credit -= part.len) >= 0) continue;
            return (found = memmem(bytes.data + at, stop - at, part.data, part.len)) ? found - bytes.data : -1;
        }
    return $rawstr_find(&bytes, &part, start, stop);
}

/* As in CPython, this one may compare at every position. */
PURE int64_t $text_find_last(Text text, Text wanted, int64_t start, int64_t stop) {
    $RawStr bytes = $text_view(&text), part = $text_view(&wanted);
    uint8_t *found = NULL;
    if (part.len == 1) return (found = find_last_byte(bytes.data + start, *part.data, stop - start)) ? found - bytes.data : -1;
    for (int64_t at = stop - part.len; at >= start;) {
        if (part.len > 0 && at - start >= BLOCK && !likely_starts(bytes.data + at + 1 - BLOCK, part.data, part.len)) at -= BLOCK;
        else for (int64_t left = BLOCK; left > 0 && at >= start; left--, at--)
            if ($rawstr_occurs_at(&bytes, &part, at)) return at;
    }
    return -1;
}

INLINE bool $text_has_byte(Text data, int64_t wanted) {
    return $text_contains(data, SHORT(wanted, 1, 1));
}

/* Whether there are characters, and all pass the test. */
OUTLINE bool $text_is_all(Text text, bool (*test)(int64_t)) {
    $RawStr bytes = $text_view(&text);
    for (int64_t at = 0, width; at < bytes.len; at += width) {
        width = $rawutf8_width($rawstr_byte_at(&bytes, at));
        if (!test($rawutf8_decode(&($RawStr){.len = width, .data = bytes.data + at}))) return false;
    }
    return bytes.len > 0;
}

/* Whether `repr` has only to put it in single quotes. */
OUTLINE bool $text_needs_no_escape(Text text) {
    $RawStr bytes = $text_view(&text);
    uint8_t is_special = 0;
    for (int64_t at = 0; at < bytes.len; at++)
        is_special |= ((uint8_t)(bytes.data[at] - ' ') > '~' - ' ') | (bytes.data[at] == '\'') | (bytes.data[at] == '\\');
    return !is_special;
}

static Text $text_quoted(Text text) {
    Text word, quote = ASCII('\'');
    $RawStr bytes = $text_open(&word, $text_size(text) + 2);
    int64_t characters = $text_extend(&bytes, $text_extend(&bytes, $text_extend(&bytes, 0, quote), text), quote);
    return $text_seal(bytes, word, characters);
}

INLINE bool $text_contains(Text text, Text wanted) {
    if (!IS_SHORT(text) || !IS_ONE_ASCII(wanted)) return $text_find(text, wanted, 0, $text_size(text)) >= 0;
    Text ones = 0x0101010101010101, differences = text >> 8 ^ (wanted >> 8) * ones;
    return ((differences - ones) & ~differences & ones << 7 & (((Text)1 << 8 * SHORT_SIZE(text)) - 1)) != 0;
}

INLINE int64_t $text_first_occurrence(Text text, Text wanted, int64_t start, int64_t stop) {
    if (stop - start < $text_len(wanted)) return -1;
    if (LIKELY($text_is_ascii(text))) return $text_find(text, wanted, start, stop);
    int64_t to = $text_offset(text, stop), from = $text_offset(text, start), found = $text_find(text, wanted, from, to);
    return found < 0 ? -1 : $text_position(text, start, from, found);
}

static int64_t $text_last_occurrence(Text text, Text wanted, int64_t start, int64_t stop) {
    if (stop - start < $text_len(wanted)) return -1;
    $RawStr bytes = $text_view(&text);
    $Utf8 view = {.bytes = &bytes, .count = $text_len(text)};
    if ($rawutf8_is_ascii(&view)) return $text_find_last(text, wanted, start, stop);
    int64_t from = $text_offset(text, start), to = $text_offset(text, stop), found = $text_find_last(text, wanted, from, to);
    if (found < 0) return -1;
    if (found - from < 16 * (to - found)) return $text_position(text, start, from, found);
    for (; to > found; stop--) to = $rawutf8_skip_back(&view, stop, to, stop - 1);
    return stop;
}

INLINE bool $text_occurs_at(Text text, Text wanted, int64_t position) {
    if (!IS_SHORT(wanted) || !$text_is_ascii(text)) return $text_any_occurs_at(text, wanted, position);
    return $text_short_part(text, position, SHORT_CHARACTERS(wanted), SHORT_CHARACTERS(wanted)) == wanted;
}

OUTLINE bool $text_any_occurs_at(Text text, Text wanted, int64_t position) {
    $RawStr bytes = $text_view(&text), part = $text_view(&wanted);
    int64_t offset = $text_is_ascii(text) ? position : $text_offset(text, position);
    return offset + part.len <= bytes.len && memcmp(bytes.data + offset, part.data, part.len) == 0;
}

INLINE bool $text_is_ascii_from(Text text, int64_t start) {
    return $text_is_ascii(text);
}

/* The first byte from `at` on that is in the set, which has one bit for each byte up to a space. */
INLINE int64_t $text_next_of($RawStr *bytes, int64_t at, uint64_t set) {
    for (uint64_t ones = 0x0101010101010101, beyond = bit_length(set) * ones; at < bytes->len; at++) {
        for (; at + 8 <= bytes->len; at += 8) {
            uint64_t low = (word_at(bytes->data + at) - beyond) & ones << 7;
            if (low) { at += __builtin_ctzll(low) / 8; break; }
        }
        if (at < bytes->len && bytes->data[at] <= ' ' && set >> bytes->data[at] & 1) return at;
    }
    return bytes->len;
}

static $piece $text_next_line(Text text, int64_t start) {
    $RawStr bytes = $text_view(&text);
    int64_t stop = $text_next_of(&bytes, start, LINE_BREAKS);
    if (stop == bytes.len) return ($piece){start < stop ? start : -1, stop, stop};
    return ($piece){start, stop, stop + 1 + (bytes.data[stop] == '\r' && stop + 1 < bytes.len && bytes.data[stop + 1] == '\n')};
}

static $piece $text_next_word(Text text, int64_t start) {
    $RawStr bytes = $text_view(&text);
    while (start < bytes.len && bytes.data[start] <= ' ' && SPACES >> bytes.data[start] & 1) start++;
    int64_t stop = $text_next_of(&bytes, start, SPACES);
    return ($piece){start < bytes.len ? start : -1, stop, stop + (stop < bytes.len)};
}

/* Stops at `most`, unless that is negative. */
static int64_t $text_count(Text text, Text wanted, int64_t most) {
    int64_t count = 0, size = $text_size(text);
    for (int64_t at = 0; count != most && (at = $text_find(text, wanted, at, size)) >= 0; at += $text_size(wanted)) count++;
    return count;
}

OUTLINE int64_t $text_occurrences(Text text, Text wanted) {
    if ($text_size(wanted) != 1) return $text_size(wanted) ? $text_count(text, wanted, -1) : $text_len(text) + 1;
    $RawStr bytes = $text_view(&text);
    int64_t count = 0, at = 0;
    /* A tally of one byte lets the loop take the most bytes at a time. */
    for (uint8_t tally = 0; at + 128 <= bytes.len; at += 128, count += tally, tally = 0)
        for (int within = 0; within < 128; within++) tally += bytes.data[at + within] == ASCII_CODE(wanted);
    for (; at < bytes.len; at++) count += bytes.data[at] == ASCII_CODE(wanted);
    return count;
}

INLINE bool $text_can_replace(Text text, Text old, Text new, int64_t most) {
    return $text_size(old) > 0;
}

OUTLINE Text $text_replaced(Text text, Text old, Text new, int64_t most) {
    int64_t size = $text_size(text), gap = $text_size(old), done = 0, from = 0, at = $text_find(text, old, 0, size);
    if (at < 0 || most == 0) return $text_retain(text), text;
    if (gap != $text_size(new)) {
        most = most < 0 ? $text_occurrences(text, old) : $text_count(text, old, most);
        size += $rawlist_repeated_length($text_size(new), most) - gap * most;
    }
    Text word;
    $RawStr source = $text_view(&text), filling = $text_view(&new), bytes = $text_open(&word, size);
    for (; at >= 0; from = at + gap, at = ++done == most ? -1 : $text_find(text, old, from, source.len)) {
        $rawstr_append(&bytes, &($RawStr){.len = at - from, .data = source.data + from});
        $rawstr_append(&bytes, &filling);
    }
    $rawstr_append(&bytes, &($RawStr){.len = source.len - from, .data = source.data + from});
    return $text_seal(bytes, word, $text_len(text) + done * ($text_len(new) - $text_len(old)));
}

/* Each row of the sorted table is a code point and up to three that it becomes. */
OUTLINE Text $text_changed_case(const uint32_t (*changes)[4], size_t count, int64_t code) {
    static struct { const void *changes; int64_t code; Text changed; } recent[256];
    if (recent[code & 255].code == code && recent[code & 255].changes == changes) return recent[code & 255].changed;
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (changes[middle][0] < code) low = middle + 1; else high = middle;
    }
    bool stays = low == count || changes[low][0] != code;
    Text changed = $text_chr(stays ? code : changes[low][1]);
    for (int at = 2; !stays && at < 4 && changes[low][at]; at++) changed = $text_any_append(changed, $text_chr(changes[low][at]));
    if (IS_SHORT(changed)) recent[code & 255] = (__typeof__(*recent)){changes, code, changed};
    return changed;
}

/* `first` is the first ASCII letter that changes. */
OUTLINE Text $text_recased(Text text, const uint32_t (*changes)[4], size_t count, int64_t first) {
    Text word, changed = SHORT(0, 0, 0);
    $RawStr source = $text_view(&text);
    if ($text_is_ascii(text)) {
        $RawStr bytes = $text_open(&word, source.len);
        $rawstr_recase_into(&bytes, &source, first);
        return $text_seal(bytes, word, source.len);
    }
    for (int64_t at = 0, width; at < source.len; at += width) {
        int64_t lead = $rawstr_byte_at(&source, at);
        Text next = SHORT((uint64_t)(lead - first) < 26 ? lead ^ 32 : lead, 1, 1);
        if ((width = $rawutf8_width(lead)) > 1) next = $text_changed_case(changes, count, $text_wide_ord($text_short_part(text, at, width, 1)));
        changed = $text_append(changed, next);
        $text_release(next, 0);
    }
    return changed;
}

INLINE Text $text_uppered(Text text) {
    return $text_recased(text, $changes_upper, 'a');
}

/* What a capital sigma becomes depends on its neighbours. */
INLINE bool $text_can_lower(Text text, int64_t start) {
    return $text_is_ascii(text) || !$text_contains(text, SHORT(0xA3CE, 2, 1));
}

INLINE Text $text_lowered(Text text, int64_t start) {
    Text rest = $text_any_slice(text, start, $text_len(text) - start, 1), changed = $text_recased(rest, $changes_lower, 'A');
    return $text_release(rest, 0), changed;
}
