/* For a build that checks the runtime's preconditions: those that speak of ghost state, in a form that can be run. */

RARE bool $text_meets_is_utf8($Utf8 *text) {
    return text->bytes->len > LONGEST_CHECKED || $rawutf8_validate(text);
}

RARE bool $text_meets_is_text($Utf8 *text) {
    int64_t count = 0;
    if (text->bytes->len > LONGEST_CHECKED) return true;
    for (int64_t at = 0; at < text->bytes->len; at++) count += text->bytes->data[at] >> 6 != 2;
    return count == text->count && $rawutf8_validate(text);
}
