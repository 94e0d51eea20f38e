
/* For a build that checks the runtime's preconditions. It needs AddressSanitizer. */

#include <sanitizer/asan_interface.h>

/* In bytes. Walking a longer text at each operation would take too long. */
#define LONGEST_CHECKED 256

/* Nothing is known of what the system gives, such as the arguments. */
RARE int64_t bytes_from(void *start) {
    char name[64];
    void *block = start;
    size_t size = 0;
    if (start) __asan_locate_address(start, name, sizeof name, &block, &size);
    return start && size == 0 ? INT32_MAX : (char *)block + size - (char *)start;
}

#define raw_is_set(buffer, at) true
#define raw_size(buffer) (bytes_from(buffer) / (int64_t)sizeof *(buffer))
