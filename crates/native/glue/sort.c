/* Sorts the positions of a list of keys that have a total order. It is stable, so any method gives CPython's result.
 * `sign` is -1 for a reversed order, in which the ranks are inverted too. */

static bool $self_is_sortable($self keys, bool reverse) {
    for (int64_t at = 0; at < keys->raw.len; at++)
        if (!$item_is_number($rawlist_get(&keys->raw, at))) return false;
    return true;
}

INLINE bool $self_precedes($self keys, int sign, Ranked a, Ranked b) {
    if (a.rank != b.rank || RANK_SAYS_ALL(*keys->raw.items)) return a.rank < b.rank;
    return sign * $item_order($rawlist_get(&keys->raw, a.position), $rawlist_get(&keys->raw, b.position)) < 0;
}

INLINE void $self_insertion_sort($self keys, int sign, Ranked *part, int64_t count) {
    for (int64_t next = 1; next < count; next++) {
        Ranked moved = part[next];
        int64_t at = next;
        for (; at > 0 && $self_precedes(keys, sign, moved, part[at - 1]); at--) part[at] = part[at - 1];
        part[at] = moved;
    }
}

/* Of the two sorted runs that meet at `half`. */
static void $self_merge($self keys, int sign, Ranked *part, Ranked *spare, int64_t half, int64_t count) {
    if (!$self_precedes(keys, sign, part[half], part[half - 1])) return;
    Ranked *right = part + half, *stop = part + count;
    for (Ranked *high = right - 1; part < high;) {
        Ranked *middle = part + (high - part) / 2;
        if ($self_precedes(keys, sign, *right, *middle)) high = middle; else part = middle + 1;
    }
    Ranked *left = spare, *left_stop = spare + (right - part);
    memcpy(spare, part, (right - part) * sizeof *part);
    while (left < left_stop && right < stop) {
        bool takes_right = $self_precedes(keys, sign, *right, *left);
        *part++ = *(takes_right ? right : left);
        right += takes_right, left += !takes_right;
    }
    memcpy(part, left, (left_stop - left) * sizeof *part);
}

/* Takes linear time on a part that is nearly in order. */
static void $self_merge_sort($self keys, int sign, Ranked *part, Ranked *spare, int64_t count) {
    if (count <= FEW_KEYS) return $self_insertion_sort(keys, sign, part, count);
    $self_merge_sort(keys, sign, part, spare, count / 2);
    $self_merge_sort(keys, sign, part + count / 2, spare, count - count / 2);
    $self_merge(keys, sign, part, spare, count / 2, count);
}

/* Deals the keys out by the highest bits in which their ranks differ. Only ties are left to be compared. */
static void $self_radix_sort($self keys, int sign, Ranked *part, Ranked *spare, int64_t count) {
    uint64_t least = part->rank, most = least;
    int64_t descents = 0;
    for (int64_t at = 1; at < count; at++) {
        least = part[at].rank < least ? part[at].rank : least, most = part[at].rank > most ? part[at].rank : most;
        descents += part[at].rank < part[at - 1].rank;
    }
    if (count > FEW_KEYS && descents == count - 1) {
        for (Ranked *last = part + count - 1, held; part < last;) held = *part, *part++ = *last, *last-- = held;
        return;
    }
    if (count <= FEW_KEYS || descents <= FEW_RUNS) return $self_merge_sort(keys, sign, part, spare, count);
    int bits = count >> DIGIT_BITS ? DIGIT_BITS : bit_length(count), excess = bit_length(most - least) - bits;
    int shift = excess > 0 ? excess : 0;
    int64_t digits = ((most - least) >> shift) + 1, ends[digits + 1];
    memset(ends, 0, sizeof ends);
    for (int64_t at = 0; at < count; at++) ends[((part[at].rank - least) >> shift) + 1]++;
    for (int64_t digit = 1; digit < digits; digit++) ends[digit] += ends[digit - 1];
    for (int64_t at = 0; at < count; at++) spare[ends[(part[at].rank - least) >> shift]++] = part[at];
    memcpy(part, spare, count * sizeof *part);
    /* Neighbouring small piles are sorted in one go. */
    int64_t sorted = 0;
    for (int64_t digit = 0, start = 0; digit < digits; start = ends[digit++]) {
        if (ends[digit] - start <= FEW_KEYS) continue;
        $self_insertion_sort(keys, sign, part + sorted, start - sorted);
        $self_radix_sort(keys, sign, part + start, spare, ends[digit] - start);
        sorted = ends[digit];
    }
    $self_insertion_sort(keys, sign, part + sorted, count - sorted);
}

/* The bits that the ranks do not need go to the highest bits in which the tiebreaks differ. */
INLINE void $self_break_ties($self keys, Ranked *all, uint64_t inversion) {
    uint64_t least[2] = {UINT64_MAX, UINT64_MAX}, most[2] = {0, 0};
    for (int64_t at = 0; at < keys->raw.len; at++) {
        uint64_t words[2] = {all[at].rank, $item_tiebreak($rawlist_get(&keys->raw, at)) ^ inversion};
        for (int i = 0; i < 2; i++) least[i] = words[i] < least[i] ? words[i] : least[i], most[i] = words[i] > most[i] ? words[i] : most[i];
    }
    int spare = 64 - bit_length((most[0] - least[0]) | 1), needed = bit_length((most[1] - least[1]) | 1);
    int kept = needed < spare ? needed : spare;
    for (int64_t at = 0; at < keys->raw.len && kept > 0; at++) {
        uint64_t tiebreak = ($item_tiebreak($rawlist_get(&keys->raw, at)) ^ inversion) - least[1];
        all[at].rank = (all[at].rank - least[0]) << kept | tiebreak >> (needed - kept);
    }
}

OUTLINE $self $self_sorted($self items, bool reverse) {
    $self sorted = $self_slice(items, 0, items->raw.len, 1);
    $item *all = sorted->raw.items;
    if (items->raw.len <= FEW_KEYS) {
        for (int64_t next = 1, at; next < items->raw.len; next++) {
            $item moved = all[next];
            for (at = next; at > 0 && (reverse ? $item_order(all[at - 1], moved) : $item_order(moved, all[at - 1])) < 0; at--)
                all[at] = all[at - 1];
            all[at] = moved;
        }
        return sorted;
    }
    $positions order = $self_sorted_order(items, reverse);
    for (int64_t at = 0; at < items->raw.len; at++) all[at] = $rawlist_get(&items->raw, order->raw.items[at]);
    return $positions_release(order, 0), sorted;
}

OUTLINE $positions $self_sorted_order($self keys, bool reverse) {
    int64_t count = keys->raw.len;
    $positions order = $positions_new(count);
    if (count == 0) return order;
    Ranked *all = allocate(2 * count * sizeof *all);
    for (int64_t at = 0; at < count; at++) all[at] = (Ranked){$item_rank($rawlist_get(&keys->raw, at)) ^ -(uint64_t)reverse, at};
    /* A sorted list that was added to keeps its run. */
    int sign = reverse ? -1 : 1;
    int64_t run = 1;
    while (run < count && !$self_precedes(keys, sign, all[run], all[run - 1])) run++;
    if (run <= count / 4) run = 0;
    if (!RANK_SAYS_ALL(*keys->raw.items) && count - run > FEW_KEYS) $self_break_ties(keys, all, -(uint64_t)reverse);
    if (run < count) $self_radix_sort(keys, sign, all + run, all + count, count - run);
    if (run < count && run > 0) $self_merge(keys, sign, all, all + count, run, count);
    for (int64_t at = 0; at < count; at++) order->raw.items[at] = all[at].position;
    order->raw.len = count;
    return deallocate(all, 2 * count * sizeof *all), order;
}
