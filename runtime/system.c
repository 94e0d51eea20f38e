
/* The calls of `SystemCall`, for a program that makes any. Each gives a number that is not negative, or else `-errno`. */

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#define NANOSECONDS 1000000000

typedef struct {
    const uint8_t *start;
    size_t size;
} Data;

#define SYSTEM(name) RARE int64_t system_##name(Data data, Data other, int64_t first, int64_t second)

STATE char *received;
STATE size_t received_size, received_room;

RARE char *room_to_receive(size_t count) {
    if (received_size + count >= received_room) {
        received_room = 2 * (received_size + count) + 1;
        if (!(received = realloc(received, received_room))) raw_exhausted();
    }
    return received + received_size;
}

RARE int64_t receive(const char *text, size_t count) {
    memcpy(room_to_receive(count), text, count);
    received_size += count;
    return 0;
}

/* Writes to one file wait here until any other call could notice. */
STATE char unwritten[1 << 16];
STATE size_t unwritten_size;
STATE int unwritten_file;

RARE bool write_behind(void) {
    size_t count = unwritten_size;
    unwritten_size = 0;
    return write_all(unwritten_file, unwritten, count);
}

RARE void settle_files(void) {
    if (!write_behind()) fail_os();
}

RARE int64_t outcome(int64_t result) { return result < 0 ? -errno : result; }

/* `which` chooses one of two buffers. */
RARE const char *path_of(Data data, int which) {
    static char *paths[2];
    settle_files();
    if (!(paths[which] = realloc(paths[which], data.size + 1))) raw_exhausted();
    paths[which][data.size] = 0;
    return memcpy(paths[which], data.start, data.size);
}

SYSTEM(Clock) {
    struct timespec now;
    clock_gettime(first == 0 ? CLOCK_REALTIME : first == 1 ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

SYSTEM(Sleep) {
    struct timespec left = {first / NANOSECONDS, first % NANOSECONDS};
    flush();
    while (nanosleep(&left, &left) < 0 && errno == EINTR) {}
    return 0;
}

SYSTEM(Open) {
    /* A file that the program drops without closing it stays open. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) limit.rlim_cur = limit.rlim_max, setrlimit(RLIMIT_NOFILE, &limit);
    int flags = (first & 3) == 3 ? O_RDWR : first & 2 ? O_WRONLY : O_RDONLY;
    flags |= (first & 4 ? O_CREAT : 0) | (first & 8 ? O_TRUNC : 0) | (first & 16 ? O_APPEND : 0) | (first & 32 ? O_EXCL : 0);
    flush_files = settle_files;
    return outcome(open(path_of(data, 0), flags | O_CLOEXEC, (mode_t)second));
}

SYSTEM(Close) {
    int64_t written = write_behind() ? 0 : -errno, closed = outcome(close((int)first));
    return written < 0 ? written : closed;
}

SYSTEM(Read) {
    settle_files();
    received_size = 0;
    ssize_t count;
    while ((count = read((int)first, room_to_receive((size_t)second), (size_t)second)) < 0)
        if (errno != EINTR) return -errno;
    received_size = (size_t)count;
    return 0;
}

SYSTEM(Write) {
    if (first == 2) flush();
    if ((first != unwritten_file || data.size > sizeof unwritten - unwritten_size) && !write_behind()) return -errno;
    if (first == 2 || data.size > sizeof unwritten)
        return write_all((int)first, (const char *)data.start, data.size) ? 0 : -errno;
    memcpy(unwritten + unwritten_size, data.start, data.size);
    unwritten_size += data.size, unwritten_file = (int)first;
    return 0;
}

SYSTEM(Seek) { return settle_files(), lseek((int)first, second, SEEK_SET) < 0 ? -errno : 0; }

SYSTEM(Size) {
    struct stat found;
    return settle_files(), fstat((int)first, &found) < 0 ? -errno : found.st_size;
}

SYSTEM(Resize) { return settle_files(), outcome(ftruncate((int)first, second)); }

SYSTEM(Status) {
    struct stat found;
    if ((first == 4 ? lstat : stat)(path_of(data, 0), &found) < 0) return -errno;
    if (first == 2) return found.st_mtim.tv_sec < 0 ? 0 : found.st_mtim.tv_sec * NANOSECONDS + found.st_mtim.tv_nsec;
    return first == 1 ? found.st_size : first == 3 ? (int64_t)(found.st_ino & INT64_MAX) : found.st_mode;
}

SYSTEM(SetMode) { return outcome(chmod(path_of(data, 0), (mode_t)first)); }

SYSTEM(Remove) { return outcome(unlink(path_of(data, 0))); }

SYSTEM(Rename) { return outcome(rename(path_of(data, 0), path_of(other, 1))); }

SYSTEM(MakeFolder) { return outcome(mkdir(path_of(data, 0), (mode_t)first)); }

SYSTEM(RemoveFolder) { return outcome(rmdir(path_of(data, 0))); }

SYSTEM(List) {
    DIR *folder = opendir(path_of(data, 0));
    if (!folder) return -errno;
    received_size = 0;
    for (struct dirent *entry; errno = 0, (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..")) receive(entry->d_name, strlen(entry->d_name) + 1);
    int64_t result = -errno;
    return closedir(folder), result;
}

SYSTEM(CurrentFolder) {
    char *path = getcwd(NULL, 0);
    if (!path) return -errno;
    received_size = 0, receive(path, strlen(path));
    return free(path), 0;
}

SYSTEM(ChangeFolder) { return outcome(chdir(path_of(data, 0))); }

SYSTEM(Variable) {
    const char *value = getenv(path_of(data, 0));
    return received_size = 0, value ? receive(value, strlen(value)) : -ENOENT;
}

SYSTEM(ErrorText) {
    const char *text = strerror((int)first);
    return received_size = 0, receive(text, strlen(text));
}

SYSTEM(ProcessId) { return getpid(); }

SYSTEM(IsTerminal) { return isatty((int)first); }
