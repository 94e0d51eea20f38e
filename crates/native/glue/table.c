/* A dict or a set: a count behind a `RawDict`, whose keys and items it holds a count of. */

static inline $self $self_new(void) {
    $self table = allocate(sizeof *table);
    table->count = 1;
    $rawdict_init(&table->raw);
    return table;
}

static inline void $self_release_entries($self table, int depth) {
    for (int64_t at = 0; at < table->raw.used; at++) {
        if (!$rawdict_is_live(&table->raw, at)) continue;
        $key_release($rawdict_key_at(&table->raw, at), depth);
        $item_release($rawdict_item_at(&table->raw, at), depth);
    }
}

INLINE void $self_dispose($self table, int depth) {
    $self_release_entries(table, depth);
    $rawdict_dispose(&table->raw);
}

INLINE int64_t $self_hash_key($key key) {
    return (int64_t)($key_hash(0, key) >> 1);
}

/* Being pure, one search serves a test, a read and a write of the same key. */
$key_purity int64_t $self_find($self table, $key key) {
    return $rawdict_find(&table->raw, key, $self_hash_key(key));
}

/* For a key that was just found. */
INLINE int64_t $self_position($self table, $key key) {
    int64_t at = $self_find(table, key);
    if ($key_is_computed && at < 0) fail(program_name, "RuntimeError: a key's hash changed while it was in a table");
    return at;
}

INLINE bool $self_contains($self table, $key key) {
    return $self_find(table, key) >= 0;
}

INLINE $item $self_lookup($self table, $key key) {
    return $rawdict_item_at(&table->raw, $self_position(table, key));
}

OUTLINE void $self_add($self table, $key key, $item item) {
    $key_retain(key);
    $rawdict_add(&table->raw, key, $self_hash_key(key), item);
}

/* Borrows the key, and takes over the item. */
INLINE void $self_put($self table, $key key, $item item) {
    int64_t at = $self_find(table, key);
    if (at < 0) {
        $self_add(table, key, item);
        return;
    }
    $item old = $rawdict_item_at(&table->raw, at);
    $rawdict_replace(&table->raw, at, item);
    $item_release(old, 0);
}

static inline void $self_remove($self table, $key key) {
    int64_t at = $self_position(table, key);
    $key old_key = $rawdict_key_at(&table->raw, at);
    $item old_item = $rawdict_item_at(&table->raw, at);
    $rawdict_remove(&table->raw, at);
    $key_release(old_key, 0);
    $item_release(old_item, 0);
}

/* For a table that is not empty. */
static $key $self_last_key($self table) {
    int64_t at = $rawdict_last(&table->raw, table->raw.used);
    if (at < table->raw.used - 1) $rawdict_note_gap(&table->raw, at);
    $key key = $rawdict_key_at(&table->raw, at);
    return $key_retain(key), key;
}

/* For a key that is there, and not the first. */
static $key $self_key_before($self table, $key key) {
    $key before = $rawdict_key_at(&table->raw, $rawdict_last(&table->raw, $self_position(table, key)));
    return $key_retain(before), before;
}

static void $self_clear($self table) {
    $self_release_entries(table, 0);
    $rawdict_clear(&table->raw);
}

static $self $self_copy($self table) {
    $self copy = $self_new();
    return $self_become(copy, table), copy;
}

/* Deleted entries would be copied too, and change when the table is next rebuilt. */
INLINE bool $self_can_become($self copy, $self table) {
    return copy->raw.len == 0 && table->raw.len > 0 && table->raw.len == table->raw.used;
}

/* For an empty `copy`. */
static void $self_become($self copy, $self table) {
    $rawdict_clear(&copy->raw);
    $rawdict_copy_into(&copy->raw, &table->raw);
    for (int64_t at = 0; at < copy->raw.used; at++) {
        if (!$rawdict_is_live(&copy->raw, at)) continue;
        $key_retain($rawdict_key_at(&copy->raw, at));
        $item_retain($rawdict_item_at(&copy->raw, at));
    }
}
