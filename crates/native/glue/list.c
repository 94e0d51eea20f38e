/* A list: a count behind a `RawList`, whose items it holds a count of. */

static inline $self $self_new(int64_t capacity) {
    $self list = allocate(sizeof *list);
    *list = (__typeof__(*list)){.count = 1};
    $rawlist_init(&list->raw, capacity);
    return list;
}

static inline void $self_retain_items($self list) {
    for (int64_t at = 0; at < list->raw.len; at++) $item_retain($rawlist_get(&list->raw, at));
}

static inline void $self_release_items($self list, int64_t start, int64_t stop, int depth) {
    for (int64_t at = start; at < stop; at++) $item_release($rawlist_get(&list->raw, at), depth);
}

INLINE void $self_dispose($self list, int depth) {
    $self_release_items(list, 0, list->raw.len, depth);
    $rawlist_dispose(&list->raw);
}

/* Takes over the items, of which there is at least one. */
static inline $self $self_of($item *items, int64_t count) {
    $self list = $self_new(count);
    $rawlist_slice_into(&list->raw, &($RawList){.len = count, .cap = count, .items = items}, 0, count, 1);
    return list;
}

INLINE void $self_set($RawList *header, int64_t position, $item item) {
    $item old = $rawlist_get(header, position);
    $rawlist_put(header, position, item);
    $item_release(old, 0);
}

static inline void $self_delete($self list, int64_t start, int64_t stop) {
    $self_release_items(list, start, stop, 0);
    $rawlist_delete(&list->raw, start, stop);
}

static inline $self $self_slice($self list, int64_t first, int64_t count, int64_t step) {
    $self part = $self_new(count);
    $rawlist_slice_into(&part->raw, &list->raw, count > 0 ? first : 0, count, step);
    $self_retain_items(part);
    return part;
}

static $self $self_concat($self left, $self right) {
    $self both = $self_new(left->raw.len + right->raw.len);
    $rawlist_extend(&both->raw, &left->raw);
    $rawlist_extend(&both->raw, &right->raw);
    $self_retain_items(both);
    return both;
}

static inline $self $self_repeat($self list, int64_t times) {
    $self all = $self_new($rawlist_repeated_length(list->raw.len, times));
    if (list->raw.len == 1) $rawlist_fill(&all->raw, $rawlist_get(&list->raw, 0));
    else $rawlist_repeat_into(&all->raw, &list->raw);
    $self_retain_items(all);
    return all;
}

static void $self_splice($self list, int64_t start, int64_t stop, $self items) {
    $self copy = items == list ? $self_slice(list, 0, list->raw.len, 1) : NULL;
    $self_retain_items(items);
    $self_release_items(list, start, stop, 0);
    $rawlist_splice(&list->raw, start, stop, &(copy ? copy : items)->raw);
    $self_release(copy, 0);
}

static void $self_reverse($self list) {
    for (int64_t low = 0, high = list->raw.len - 1; low < high; low++, high--) {
        $item held = $rawlist_get(&list->raw, low);
        $rawlist_put(&list->raw, low, $rawlist_get(&list->raw, high));
        $rawlist_put(&list->raw, high, held);
    }
}

/* For list[str] alone. */
RARE $self $self_arguments(void) {
    static $self list;
    if (list) return list;
    list = $self_new(argument_count);
    for (int at = 0; at < argument_count; at++) $rawlist_append(&list->raw, $text_from_argument(arguments[at]));
    return list;
}
