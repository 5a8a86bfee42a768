/* Preloaded into the binary under test, to bring about one fault at an exact point.
 *
 *   KILL_AT=n     SIGKILL at the nth change to a file; a write gets half done first
 *   FULL_FROM=n   from the nth change on, writes find the disk full
 *   CLOCK_BY=s    the wall clock is off by s seconds
 *
 * It also gives up root's right to ignore file permissions. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long kill_at, full_from, clock_by, changes;

static long setting(const char *name) {
    const char *value = getenv(name);
    return value ? atol(value) : 0;
}

__attribute__((constructor)) static void begin(void) {
    kill_at = setting("KILL_AT");
    full_from = setting("FULL_FROM");
    clock_by = setting("CLOCK_BY");
    unsetenv("LD_PRELOAD");
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0}};
    syscall(SYS_capset, &header, none);
}

static long next_change(void) { return __atomic_add_fetch(&changes, 1, __ATOMIC_SEQ_CST); }

ssize_t write(int descriptor, const void *bytes, size_t length) {
    struct stat file;
    if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
        long change = next_change();
        if (change == kill_at) {
            syscall(SYS_write, descriptor, bytes, length / 2);
            raise(SIGKILL);
        }
        if (full_from && change >= full_from) {
            if (change == full_from && length > 1) {
                return syscall(SYS_write, descriptor, bytes, length / 2);
            }
            errno = ENOSPC;
            return -1;
        }
    }
    return syscall(SYS_write, descriptor, bytes, length);
}

int rename(const char *from, const char *to) {
    if (next_change() == kill_at) raise(SIGKILL);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlink(const char *path) {
    if (next_change() == kill_at) raise(SIGKILL);
    return unlinkat(AT_FDCWD, path, 0);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME) time->tv_sec += clock_by;
    return result;
}
