/* A list that may be the ring inside a deque. Its items start at `head`, which in any other list is 0. */

INLINE $self $self_as_ring($self list) {
    return list->is_ring = true, list;
}

/* Moves the items to the start of the buffer, where the code for plain lists expects them. */
INLINE $self $self_straightened($self list) {
    if (list->head > 0) $rawring_straighten(&list->raw, list->head, list->raw.cap), list->head = 0;
    return list;
}

INLINE $item $self_ring_get($self list, int64_t position) {
    return $rawring_get(&list->raw, list->head, position);
}

INLINE void $self_ring_set($self list, int64_t position, $item item) {
    $item old = $self_ring_get(list, position);
    $rawring_put(&list->raw, list->head, position, item);
    $item_release(old, 0);
}

INLINE void $self_ring_append($self list, $item item) {
    list->head = $rawring_append(&list->raw, list->head, item);
}

/* As CPython does, this turns the ring so that the place is at its front. */
INLINE void $self_ring_insert($self list, int64_t position, $item item) {
    if (UNLIKELY(!list->is_ring)) return $rawlist_insert(&list->raw, position, item);
    if (position > 0 && position == list->raw.len) return $self_ring_append(list, item);
    if (position > 0) $self_rotate(list, -position);
    list->head = $rawring_prepend(&list->raw, list->head, item);
    if (position > 0) $self_rotate(list, position);
}

INLINE void $self_ring_delete($self list, int64_t start, int64_t stop) {
    if (UNLIKELY(!list->is_ring)) return $self_delete(list, start, stop);
    for (int64_t at = start; at < stop; at++) $item_release($self_ring_get(list, at), 0);
    if (start > 0 && stop == list->raw.len) return $rawring_drop_last(&list->raw, list->head, stop - start);
    if (start > 0) $self_rotate(list, -start);
    list->head = $rawring_drop_first(&list->raw, list->head, stop - start);
    if (start > 0) $self_rotate(list, start);
}

/* It goes the shorter way round. */
OUTLINE void $self_rotate($self list, int64_t steps) {
    if (list->raw.len < 2) return;
    int64_t forward = floor_modulo(steps, list->raw.len);
    bool goes_forward = forward <= list->raw.len / 2;
    for (int64_t left = goes_forward ? forward : list->raw.len - forward; left > 0;) {
        __auto_type moved = goes_forward ? $rawring_bring_forward(&list->raw, list->head, left)
                                         : $rawring_send_back(&list->raw, list->head, left);
        list->head = moved.m0, left -= moved.m1;
    }
}

INLINE void $self_ring_dispose($self list, int depth) {
    for (int64_t at = 0; at < list->raw.len; at++) $item_release($self_ring_get(list, at), depth);
    list->raw.len = 0;
    $rawlist_dispose(&list->raw);
}
