/* What Silu cannot say: memory, the operating system and the stack. Every executable starts with this.
 * It needs the builtins that GCC and Clang share. */

/* The parts of the program that are being compiled, as bits. */
#ifndef SILU_PART
#define SILU_PART 7
#endif
#define COLD_PART 4

/* Vectorise a loop whose length is not known, unroll one with a few turns, and take tests out of loops.
 * Before version 12 this dropped other flags. */
#if !defined(__clang__) && __GNUC__ >= 12 && SILU_PART != COLD_PART
#pragma GCC optimize("vect-cost-model=dynamic", "peel-loops", "unswitch-loops", "split-loops")
#endif

#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8, "Silu needs 64-bit little-endian");

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline, unused))
#define OUTLINE static __attribute__((noinline, unused))
#define PURE OUTLINE __attribute__((pure))
#define RARE OUTLINE
#define FATAL RARE __attribute__((cold, noreturn))
#define IGNORE(...) ((void)0)
/* A second copy of the function, for processors that have AVX2. The loader chooses between them. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(SILU_BASELINE) && SILU_PART != COLD_PART
#define CLONES __attribute__((target_clones("avx2", "default")))
#else
#define CLONES
#endif
#define CLONED static CLONES __attribute__((unused))

/* A function that another part calls, and a variable that each part defines and the linker makes one. */
#define SHARED __attribute__((visibility("hidden")))
#define STATE SHARED __attribute__((weak))

/* Sizes in the runtime's headers. No item has this type, so the optimiser knows that storing one leaves them alone. */
typedef long long Size;

typedef struct {} Unit;
#define NONE ((Unit){})

/* Output and failure */

STATE char output[1 << 16];
STATE size_t output_used;
STATE bool output_is_terminal;
STATE int argument_count;
STATE char **arguments;
/* The entry file's name. Places are relative to its folder, so that builds do not depend on where it lies. */
STATE const char *program_name;

FATAL void fail_os(void);

RARE bool write_all(int file, const char *bytes, size_t count) {
    while (count > 0) {
        ssize_t written = write(file, bytes, count);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes += written, count -= (size_t)written;
    }
    return true;
}

/* Set once the program has opened a file. */
STATE void (*flush_files)(void);

RARE void flush(void) {
    if (flush_files) flush_files();
    size_t count = output_used;
    output_used = 0;
    if (!write_all(1, output, count)) fail_os();
}

OUTLINE void write_output(const uint8_t *bytes, size_t count) {
    if (count > sizeof output - output_used) flush();
    if (count > sizeof output) {
        if (!write_all(1, (const char *)bytes, count)) fail_os();
        return;
    }
    memcpy(output + output_used, bytes, count);
    output_used += count;
    if (output_is_terminal && memchr(bytes, '\n', count)) flush();
}

RARE void complain(const char *text) { write_all(2, text, strlen(text)); }

FATAL void halt(int64_t status) {
    flush();
    _exit((int)(status & 0xFF));
}

FATAL void halt_saying(const uint8_t *message, size_t length) {
    flush();
    write_all(2, (const char *)message, length);
    complain("\n");
    _exit(1);
}

FATAL void fail_saying(const char *place, const char *error, const uint8_t *message, size_t length) {
    flush();
    /* `silu run` gives the source file's path as the program's name. */
    const char *slash = argument_count > 0 ? strrchr(arguments[0], '/') : NULL;
    if (slash && strcmp(slash + 1, program_name) == 0) write_all(2, arguments[0], (size_t)(slash + 1 - arguments[0]));
    complain(place), complain(": "), complain(error), complain(length > 0 && *error ? ": " : "");
    halt_saying(message, length);
}

FATAL void fail(const char *place, const char *error) { fail_saying(place, error, NULL, 0); }

FATAL void fail_os(void) {
    const char *cause = strerror(errno);
    fail_saying(program_name, "OSError", (const uint8_t *)cause, strlen(cause));
}

FATAL void raw_exhausted(void) { fail(program_name, "MemoryError"); }

/* Input */

STATE uint8_t input[1 << 16];
STATE size_t input_start, input_end;

/* Makes sure that some input is buffered, unless there is no more. */
RARE bool await_input(void) {
    if (input_start < input_end) return true;
    flush();
    ssize_t count;
    while ((count = read(0, input, sizeof input)) < 0)
        if (errno != EINTR) fail_os();
    input_start = 0, input_end = (size_t)count;
    return count > 0;
}

/* Memory. Every block's size is known when it is freed, so small ones need no header. */

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

#ifdef __SANITIZE_ADDRESS__
#define SMALL_BLOCK 0
#else
#define SMALL_BLOCK 512
#endif
#define HUGE_PAGE ((size_t)2 << 20)

typedef struct FreeBlock { struct FreeBlock *next; } __attribute__((may_alias)) FreeBlock;
STATE FreeBlock *free_blocks[SMALL_BLOCK / 8 + 1];
STATE char *chunk;
STATE size_t chunk_left, chunk_bytes = 1 << 15;

/* Takes what `malloc` or `realloc` gave. Huge pages spare a large block most of its page faults and address lookups. */
OUTLINE void *accepted(void *block, size_t bytes) {
    if (!block) raw_exhausted();
#ifdef MADV_HUGEPAGE
    size_t ahead = (uintptr_t)block & 4095;
    if (bytes >= 2 * HUGE_PAGE) madvise((char *)block - ahead, bytes + ahead, MADV_HUGEPAGE);
#endif
    return block;
}

OUTLINE __attribute__((malloc, returns_nonnull)) void *allocate_anew(size_t bytes) {
    if (bytes > SMALL_BLOCK) return accepted(malloc(bytes), bytes);
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes > chunk_left) {
        chunk_left = chunk_bytes *= chunk_bytes < 8 * HUGE_PAGE ? 2 : 1;
        chunk = accepted(malloc(chunk_bytes), chunk_bytes);
    }
    chunk_left -= bytes;
    return (chunk += bytes) - bytes;
}

/* For at least one byte. */
INLINE void *allocate(size_t bytes) {
    FreeBlock *block = bytes <= SMALL_BLOCK ? free_blocks[(bytes + 7) / 8] : NULL;
    if (UNLIKELY(!block)) return allocate_anew(bytes);
    free_blocks[(bytes + 7) / 8] = block->next;
    return block;
}

INLINE void deallocate(void *memory, size_t bytes) {
    if (bytes > SMALL_BLOCK) {
        free(memory);
    } else if (bytes > 0) {
        FreeBlock *block = memory;
        block->next = free_blocks[(bytes + 7) / 8];
        free_blocks[(bytes + 7) / 8] = block;
    }
}

#define NEW_RECORD(name, ...) \
    __extension__({ struct name *record = allocate(sizeof *record); *record = (struct name){__VA_ARGS__}; record; })

INLINE void copy_bytes(void *target, const void *source, size_t count) {
    if (count > 0) memmove(target, source, count);
}

OUTLINE void *reallocate(void *memory, size_t bytes, size_t new_bytes) {
    if (bytes > SMALL_BLOCK && new_bytes > SMALL_BLOCK) return accepted(realloc(memory, new_bytes), new_bytes);
    void *moved = new_bytes > 0 ? allocate(new_bytes) : NULL;
    copy_bytes(moved, memory, bytes < new_bytes ? bytes : new_bytes);
    deallocate(memory, bytes);
    return moved;
}

/* The primitives that `library/raw.si` models. A buffer with no cells is null. */

INLINE size_t cells(int64_t size) {
    if (UNLIKELY(size > (int64_t)1 << 48)) raw_exhausted();
    return (size_t)size;
}

#define raw_allocate(none, zero, size) (cells(size) * sizeof *none > 0 ? allocate((size) * sizeof *none) : NULL)
#define raw_resize(buffer, size, new_size) reallocate(buffer, (size) * sizeof *buffer, cells(new_size) * sizeof *buffer)
#define raw_free(buffer, size) deallocate(buffer, (size) * sizeof *buffer)
#define raw_load(buffer, at) buffer[at]
#define raw_store(buffer, at, value) (buffer[at] = value)
#define raw_copy(target, at, source, start, count) \
    ((count) * sizeof *target > 0 ? (void)memmove(target + at, source + start, (count) * sizeof *target) : (void)0)
#define raw_load_narrow raw_load
#define raw_store_narrow raw_store
#define raw_below(n, limit) LIKELY((uint64_t)(n) < (uint64_t)(limit))
#define raw_wrapping_next(n) ((int64_t)((uint64_t)(n) + 1))

/* A buffer of bytes has room in front for a string's header, so that a string is one block. */
#define BYTES_HEADER 48

#define raw_allocate_bytes(none, zero, size) ((uint8_t *)allocate(BYTES_HEADER + cells(size)) + BYTES_HEADER)
#define raw_resize_bytes(buffer, size, new_size) \
    ((uint8_t *)reallocate(buffer - BYTES_HEADER, BYTES_HEADER + (size), BYTES_HEADER + cells(new_size)) + BYTES_HEADER)
#define raw_free_bytes(buffer, size) deallocate(buffer - BYTES_HEADER, BYTES_HEADER + (size))
#define raw_load_bytes raw_load
#define raw_store_bytes raw_store

INLINE void raw_copy_bytes(uint8_t *target, int64_t at, const uint8_t *source, int64_t start, int64_t count) {
    target += at, source += start;
    if (count >= 8) {
        memmove(target, source, (size_t)count);
    } else if (count >= 4) {
        uint32_t head, tail;
        memcpy(&head, source, 4), memcpy(&tail, source + count - 4, 4);
        memcpy(target, &head, 4), memcpy(target + count - 4, &tail, 4);
    } else if (count > 0) {
        uint8_t first = source[0], middle = source[count / 2], last = source[count - 1];
        target[0] = first, target[count / 2] = middle, target[count - 1] = last;
    }
}

/* Objects that lie deeper than this inside one that is being freed wait their turn, so that the stack stays small. */
#define DEEPEST_DROP 200

struct Postponed { void *object; void (*drop)(void *, int); };
STATE struct Postponed *postponed;
STATE size_t postponed_count, postponed_room;

RARE void postpone(void *object, void (*drop)(void *, int)) {
    if (postponed_count == postponed_room) {
        postponed_room = 2 * postponed_room + 64;
        if (!(postponed = realloc(postponed, postponed_room * sizeof *postponed))) raw_exhausted();
    }
    postponed[postponed_count++] = (struct Postponed){object, drop};
}

RARE void drop_postponed(void) {
    while (postponed_count > 0) {
        struct Postponed next = postponed[--postponed_count];
        next.drop(next.object, 1);
    }
}

/* Starting and ending */

STATE void (*program)(void);
STATE size_t stack_bytes = (size_t)256 << 20;
STATE uintptr_t stack_limit;

/* Comes before each recursive call. An eighth of the stack is kept back for the calls that are not. */
INLINE void check_stack(const char *place) {
#ifdef __SANITIZE_ADDRESS__
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
#else
    char local;
    uintptr_t here = (uintptr_t)&local;
#endif
    if (UNLIKELY(here < stack_limit)) fail(place, "RecursionError: maximum recursion depth exceeded");
}

/* Comes after it, so that endless recursion is never made into an endless loop. */
#define KEEP_FRAME() __asm__ volatile("")

RARE void *run_on_thread(void *unused) {
    stack_limit = (uintptr_t)__builtin_frame_address(0) - stack_bytes / 8 * 7;
    program();
    return unused;
}

/* A thread is the portable way to a large stack of a known size. */
RARE void run_on_large_stack(void (*entry)(void)) {
    pthread_t thread;
    pthread_attr_t attributes;
    program = entry;
    pthread_attr_init(&attributes);
    while (pthread_attr_setstacksize(&attributes, stack_bytes) ||
           pthread_create(&thread, &attributes, run_on_thread, NULL))
        if ((stack_bytes /= 2) < 1 << 20) raw_exhausted();
    pthread_attr_destroy(&attributes);
    pthread_join(thread, NULL);
}

RARE void start(const char *name, int count, char **given) {
    program_name = name, argument_count = count, arguments = given;
    output_is_terminal = isatty(1);
    signal(SIGPIPE, SIG_IGN);
#ifdef __GLIBC__
    /* These are the limits that it would reach by itself, after giving memory back and asking for it again many times. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20), mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}
