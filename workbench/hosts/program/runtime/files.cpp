// The C library's calls that take a path. Each goes to the run's own copy of the file, which files.py makes.
// The C++ library's streams and std::filesystem come through these too.
#include <dlfcn.h>
#include <fcntl.h>

#include "channel.h"
#include "wbhost/platform.h"

namespace {

// `use` is one of those that files.py lists.
std::string reach(const char* path, const char* use, int folder = AT_FDCWD) {
    if (!path || !*path) return "";
    char base[PATH_MAX] = "";
    const std::string link = folder == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(folder);
    if (readlink(link.c_str(), base, sizeof base - 1) < 0) return path;
    return wbrt::ask({"file", use, base, path});
}

const char* use_of(int flags) {
    if (flags & O_DIRECTORY) return "list";
    return (flags & O_ACCMODE) == O_RDONLY ? "read" : flags & O_TRUNC ? "replace" : "update";
}

const char* use_of(const char* mode) {
    return *mode == 'w' ? "replace" : *mode == 'a' || std::strchr(mode, '+') ? "update" : "read";
}

// Every one of these calls takes and returns only integers and pointers.
template <class... Arguments>
long real(const char* name, Arguments... arguments) {
    return reinterpret_cast<long (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// The label gives each the library's name, without repeating the library's declaration.
#define WB_REPLACE(name, parameters, ...)     \
    long wb_##name parameters __asm__(#name); \
    long wb_##name parameters { return real(#name, __VA_ARGS__); }
#define WB_ON_PATH(name, use) WB_REPLACE(name, (const char* path, long more), reach(path, use).c_str(), more)
#define WB_OPEN(name) \
    WB_REPLACE(name, (const char* path, int flags, int mode), reach(path, use_of(flags)).c_str(), flags, mode)
#define WB_OPEN_AT(name)                                                          \
    WB_REPLACE(name, (int folder, const char* path, int flags, int mode), folder, \
               reach(path, use_of(flags), folder).c_str(), flags, mode)
#define WB_OPEN_STREAM(name)                                                                                      \
    WB_REPLACE(name, (const char* path, const char* mode, void* stream), reach(path, use_of(mode)).c_str(), mode, \
               stream)
// Before glibc 2.33, stat is a wrapper round these.
#define WB_OLD_STAT(name) \
    WB_REPLACE(name, (int version, const char* path, void* status), version, reach(path, "look").c_str(), status)
#define WB_REFUSE(name)              \
    void wb_##name() __asm__(#name); \
    void wb_##name() { wbhost::refuse(#name ", to start another program"); }

WB_OPEN(open)
WB_OPEN(open64)
WB_OPEN_AT(openat)
WB_OPEN_AT(openat64)
WB_OPEN_STREAM(fopen)
WB_OPEN_STREAM(fopen64)
WB_OPEN_STREAM(freopen)
WB_ON_PATH(creat, "replace")
WB_ON_PATH(truncate, "update")
WB_ON_PATH(stat, "look")
WB_ON_PATH(stat64, "look")
WB_ON_PATH(lstat, "look")
WB_ON_PATH(lstat64, "look")
WB_ON_PATH(access, "look")
WB_ON_PATH(realpath, "look")
WB_ON_PATH(chdir, "look")
WB_ON_PATH(chmod, "look")
WB_ON_PATH(opendir, "list")
WB_ON_PATH(mkdir, "replace")
WB_ON_PATH(rmdir, "list")
WB_ON_PATH(unlink, "replace")
WB_ON_PATH(remove, "replace")
WB_OLD_STAT(__xstat)
WB_OLD_STAT(__lxstat)
WB_REPLACE(rename, (const char* from, const char* to), reach(from, "update").c_str(), reach(to, "replace").c_str())

// Another program would write straight into the user's folder, in every trial.
WB_REFUSE(system)
WB_REFUSE(popen)
WB_REFUSE(fork)
