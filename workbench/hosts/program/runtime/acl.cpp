// The acl calls. There is one device, and all its streams run their work in the order in which it is issued.
#include "acl/acl.h"

#include <mutex>
#include <set>

#include "channel.h"
#include "wbhost/platform.h"
#include "wbhost/short_floats.h"
#include "wbrt/calls.h"

using wbrt::ask;
using wbrt::part;

namespace {

using Task = std::function<void()>;
using Graph = std::vector<Task>;

// No host memory lies here, so host code that follows a device pointer crashes, as it does with a card. See memory.py.
constexpr uint64_t kDeviceStart = 0x3b5da7000000, kDeviceBytes = uint64_t(1) << 40;

Graph* capturing = nullptr;
char the_handle;
// The dynamic UB and the blocks of the next launch, and its threads if it has any.
thread_local std::vector<uint64_t> next_sizes{0, 0};
thread_local aclError last_error = ACL_SUCCESS;
thread_local const char* last_message = nullptr;

// What aclrtMallocHost has given out. It is never destroyed, since a static object of the program's may free last.
struct HostAllocations {
    std::mutex lock;
    std::set<void*> live;
};
HostAllocations& host_allocations() {
    static auto& all = *new HostAllocations;
    return all;
}

bool is_on_device(const void* pointer) { return uint64_t(pointer) - kDeviceStart < kDeviceBytes; }

aclError failed(aclError error, const char* message) {
    last_message = message;
    return last_error = error;
}

template <class T, class Value>
aclError give(T* to, Value value) {
    if (!to) return failed(ACL_ERROR_INVALID_PARAM, "the pointer for the result is null");
    *to = value;
    return ACL_SUCCESS;
}

aclError run(const Task& task) {
    task();
    return ACL_SUCCESS;
}

aclError enqueue(const Task& task) {
    if (!capturing) return run(task);
    capturing->push_back(task);
    return ACL_SUCCESS;
}

// The addresses give the direction. CANN ignores the kind too.
void copy(void* to, const void* from, size_t bytes) {
    if (is_on_device(to) && is_on_device(from)) {
        ask({"copy", part(uint64_t(to)), part(uint64_t(from)), part(bytes)});
    } else if (is_on_device(to)) {
        // Copied first, so that a bad pointer crashes here and not in the middle of a request.
        ask({"write", part(uint64_t(to)), std::string(static_cast<const char*>(from), bytes)});
    } else if (is_on_device(from)) {
        ask({"read", part(uint64_t(from)), part(bytes)}).copy(static_cast<char*>(to), bytes);
    } else {
        std::memmove(to, from, bytes);
    }
}

aclError copy_rows(aclError issue(const Task&), void* to, size_t to_pitch, const void* from, size_t from_pitch,
                   size_t width, size_t height) {
    if (!width) return ACL_SUCCESS;
    if (!to || !from) return failed(ACL_ERROR_INVALID_PARAM, "a copy is given a null pointer");
    if (width > to_pitch || width > from_pitch) return failed(ACL_ERROR_INVALID_PARAM, "a copy does not fit");
    return issue([=] {
        for (size_t row = 0; row < height; ++row) {
            copy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
        }
    });
}

aclError fill(aclError issue(const Task&), void* to, size_t capacity, uint8_t value, size_t bytes) {
    if (!to || bytes > capacity) return failed(ACL_ERROR_INVALID_PARAM, "a memset does not fit");
    return issue([=] {
        is_on_device(to) ? void(ask({"fill", part(uint64_t(to)), part(value), part(bytes)}))
                         : void(std::memset(to, value, bytes));
    });
}

}  // namespace

void wbrt::configure(uint32_t blocks, uint64_t dynamic_bytes, aclrtStream) { next_sizes = {dynamic_bytes, blocks}; }

void wbrt::configure(Sizes blocks, Sizes threads, uint64_t dynamic_bytes, aclrtStream) {
    next_sizes = {dynamic_bytes, blocks.x, blocks.y, blocks.z, threads.x, threads.y, threads.z};
}

void wbrt::launch(const std::type_info& place, const char* unit, std::vector<Argument> arguments) {
    enqueue([=, entry = place.name(), sizes = next_sizes] {
        const std::string_view sized(reinterpret_cast<const char*>(sizes.data()), sizes.size() * sizeof sizes[0]);
        std::vector<std::string_view> parts = {"launch", entry, unit, sized};
        for (const Argument& one : arguments) parts.insert(parts.end(), {one.kind, one.type, one.bytes});
        ask(parts);
    });
    next_sizes = {0, 0};
}

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return std::exchange(last_message, nullptr); }
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(last_error, ACL_SUCCESS); }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return last_error; }
float aclFloat16ToFloat(aclFloat16 value) { return wbhost::ShortFloat<5>::value_of(value); }
aclFloat16 aclFloatToFloat16(float value) { return wbhost::ShortFloat<5>::bits_of(value); }

aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
aclError aclrtResetDeviceForce(int32_t) { return ACL_SUCCESS; }
aclError aclrtGetDevice(int32_t* device) { return give(device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return give(count, 1); }
aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value) {
    return give(value, attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? wbhost::chip.vector_cores : wbhost::chip.cube_cores);
}
aclError aclrtGetRunMode(aclrtRunMode* mode) { return give(mode, ACL_HOST); }
const char* aclrtGetSocName() { return wbhost::chip.soc_name.c_str(); }
aclError aclrtSynchronizeDevice() { return ACL_SUCCESS; }
// Kernels only hand this to SetSyncBaseAddr, which neither backend needs.
aclError aclrtGetHardwareSyncAddr(void** address) { return give(address, reinterpret_cast<void*>(1 << 20)); }
aclError aclrtCreateContext(aclrtContext* context, int32_t) { return give(context, &the_handle); }
aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtGetCurrentContext(aclrtContext* context) { return give(context, &the_handle); }

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy) {
    if (!bytes) return failed(ACL_ERROR_INVALID_PARAM, "an allocation of 0 bytes");
    void* address = wbrt::read_as<void*>(ask({"allocate", part(bytes)}));
    return address ? give(pointer, address) : failed(ACL_ERROR_RT_MEMORY_ALLOCATION, "device memory is full");
}
aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(pointer, (bytes + 31) / 32 * 32, policy);
}
aclError aclrtFree(void* pointer) {
    const bool is_freed = !ask({"free", part(uint64_t(pointer))}).empty();
    return is_freed ? ACL_SUCCESS : failed(ACL_ERROR_INVALID_PARAM, "aclrtFree is given no allocation");
}
aclError aclrtMallocHost(void** pointer, size_t bytes) {
    if (!bytes) return failed(ACL_ERROR_INVALID_PARAM, "an allocation of 0 bytes");
    void* address = std::calloc(bytes, 1);
    if (!address) return failed(ACL_ERROR_RT_MEMORY_ALLOCATION, "host memory is full");
    const std::lock_guard held(host_allocations().lock);
    host_allocations().live.insert(address);
    return give(pointer, address);
}
aclError aclrtFreeHost(void* pointer) {
    const std::lock_guard held(host_allocations().lock);
    if (!host_allocations().live.erase(pointer))
        return failed(ACL_ERROR_INVALID_PARAM, "aclrtFreeHost is given no allocation");
    std::free(pointer);
    return ACL_SUCCESS;
}
aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes, aclrtMemcpyKind) {
    return copy_rows(run, to, capacity, from, bytes, bytes, 1);
}
aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t bytes, aclrtMemcpyKind, aclrtStream) {
    return copy_rows(enqueue, to, capacity, from, bytes, bytes, 1);
}
aclError aclrtMemcpy2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                       aclrtMemcpyKind) {
    return copy_rows(run, to, to_pitch, from, from_pitch, width, height);
}
aclError aclrtMemcpy2dAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                            aclrtMemcpyKind, aclrtStream) {
    return copy_rows(enqueue, to, to_pitch, from, from_pitch, width, height);
}
aclError aclrtMemset(void* to, size_t capacity, int32_t value, size_t bytes) {
    return fill(run, to, capacity, value, bytes);
}
aclError aclrtMemsetAsync(void* to, size_t capacity, int32_t value, size_t bytes, aclrtStream) {
    return fill(enqueue, to, capacity, value, bytes);
}

aclError aclrtCreateStream(aclrtStream* stream) { return give(stream, &the_handle); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return give(stream, &the_handle); }
aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }
aclError aclrtDestroyStreamForce(aclrtStream) { return ACL_SUCCESS; }
aclError aclrtSynchronizeStream(aclrtStream) { return ACL_SUCCESS; }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return ACL_SUCCESS; }
aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }

// An event holds the time of all the launches before it, in microseconds.
aclError aclrtCreateEvent(aclrtEvent* event) { return give(event, new double(0)); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtDestroyEvent(aclrtEvent) { return ACL_SUCCESS; }  // A graph may still record it.
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) {
    return enqueue([=] { give(static_cast<double*>(event), wbrt::read_as<double>(ask({"clock"}))); });
}
aclError aclrtResetEvent(aclrtEvent, aclrtStream) { return ACL_SUCCESS; }
aclError aclrtSynchronizeEvent(aclrtEvent) { return ACL_SUCCESS; }
aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
    return give(ms, (*static_cast<double*>(end) - *static_cast<double*>(start)) / 1e3);
}

aclError aclmdlRICaptureBegin(aclrtStream, aclmdlRICaptureMode) {
    if (capturing) wbhost::refuse("aclmdlRICaptureBegin during another capture");
    capturing = new Graph;
    return ACL_SUCCESS;
}
aclError aclmdlRICaptureEnd(aclrtStream, aclmdlRI* graph) {
    if (!capturing) return failed(ACL_ERROR_INVALID_PARAM, "no capture has begun");
    return give(graph, std::exchange(capturing, nullptr));
}
aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream) {
    for (const Task& task : *static_cast<Graph*>(graph)) enqueue(task);
    return ACL_SUCCESS;
}
aclError aclmdlRIDebugJsonPrint(aclmdlRI, const char* path, uint32_t) {
    std::printf("workbench: aclmdlRIDebugJsonPrint does not write %s, since no card's tasks are made.\n", path);
    return ACL_SUCCESS;
}
aclError aclmdlRIDestroy(aclmdlRI graph) {
    delete static_cast<Graph*>(graph);
    return ACL_SUCCESS;
}
