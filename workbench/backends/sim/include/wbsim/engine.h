// Everything that a kernel can ask of the engine. Each call acts on the core whose fibre is running.
#pragma once

#include "wbsim/instructions.h"

#pragma GCC visibility push(default)
namespace wbsim {

__attribute__((const)) int64_t block_index();
__attribute__((const)) int64_t block_count();
void* current_pipe();
// Makes a kernel's filled tiling struct the GM buffer behind argument `index`.
void adopt_tiling(int index, void* data, uint64_t bytes);

// Vector pipe. `vector` returns what the instruction leaves in a scalar register, if anything.
uint64_t vector(const VectorCall& call, Site site);
void vector_count(Opcode code, LocalRef dst, LocalRef a, uint64_t b_or_scalar, int64_t count, const char* file,
                  int line);
void merge_sort(const MergeCall& call, Site site);
void turn_tiles(const TileCall& call, Site site);
void move_blocks(LocalRef dst, LocalRef src, uint32_t bursts, uint32_t blocks, uint32_t src_gap, uint32_t dst_gap,
                 Site site);
void set_mask(Lanes lanes, uint32_t element_bytes);
void set_counter_mode(bool counter, Site site);
// The top of UB, in which a few basic calls work.
LocalSpan reserved_scratch(Site site);
uint64_t read_register(Register which, Site site);
void write_register(Register which, uint64_t value, Site site);
uint64_t cast_scalar(Opcode code, uint64_t bits);

// Transfers and scalar access.
void copy(const CopyCall& call, Site site);
// What DataCopy moves of `bytes`. Reports the remainder that it drops.
uint32_t whole_bytes(uint64_t bytes, LocalRef tensor, Site site);
void set_atomic_type(Type type, Site site);
void set_atomic_mode(Atomic mode, Site site);
void lock_mutex(Pipe pipe, uint8_t id, Site site);
void unlock_mutex(Pipe pipe, uint8_t id, Site site);
uint8_t reserve_mutex(Site site);
void release_mutex(uint8_t id);
void set_atomic(Atomic mode, Type type, Site site);
uint64_t ub_read(LocalRef ref, uint32_t bytes, Site site);
void ub_write(LocalRef ref, uint32_t bytes, uint64_t value, Site site);
// The low 32 bits of such a pointer are the address in its memory, as they are on the device.
void* local_pointer(LocalSpan span);
// The other way: a pointer or an address in UB, with the buffer that holds it.
LocalSpan span_at(uint64_t pointer);
uint64_t gm_read(GmRef ref, uint32_t bytes, Site site);
void gm_write(GmRef ref, Type type, uint32_t bytes, uint64_t value, Site site);
void read_tiling(void* into, const void* tiling, uint64_t bytes, Site site);
void preload_line(GmRef ref, Site site);
// These two go straight to GM, and kernels signal each other by them.
uint64_t read_past_cache(GmRef ref, uint32_t bytes, Site site);
void write_past_cache(GmRef ref, uint32_t bytes, uint64_t value, Site site);
// Checks and times an atomic of the same kind, and gives the bytes that it is to change.
void* update_past_cache(GmRef ref, uint32_t bytes, Site site);
void flush_scalar_cache(GmRef ref, bool entire, Site site);
// The build puts this before each access to a long array on the stack.
void touch_stack(const void* address, uint64_t bytes);

// Synchronisation.
void set_flag(PipePair pair, int id, Site site);
void wait_flag(PipePair pair, int id, Site site);
void order(PipePair pair, Site site);  // a set and its wait, on an id of the library's own
void barrier(Pipe pipe, Site site);    // kPipes is PIPE_ALL
int free_event(PipePair pair, bool reserve, Site site);
void release_event(PipePair pair, int id);
void sync_all(bool with_cube, Site site);
// The kernel is `__vector__`, so it is launched without the unit that carries signals between cores.
void declare_no_scheduler();
void set_cross_flag(uint32_t mode, Pipe pipe, uint32_t id, Site site);
void wait_cross_flag(uint32_t id, Site site);
// Words in GM, 32 B apart, by which cores signal each other. Waiting acquires what the poster had done.
void await_words(GmRef first, uint32_t count, int32_t at_least, int32_t at_most, Site site);
void post_words(GmRef first, uint32_t count, int32_t value, Site site);
void add_to_word(GmRef word, Site site);
int32_t count_arrival(GmRef word, Site site);

// Buffers. Pools are handles, and number 0 in each memory is the TPipe.
void open_pipe(void* pipe, Site site);
void close_pipe(bool waits);
void reset_pool(uint32_t pool, Site site);
uint32_t init_pool(uint32_t parent, uint32_t bytes, uint32_t shared_with, uint32_t most_buffers, Site site);
// Where a pool will put its next buffer.
uint32_t pool_top(uint32_t pool);
void move_pool_top(uint32_t pool, uint32_t address);
LocalSpan init_buffer(uint32_t pool, uint32_t bytes, Site site);
uint32_t init_queue(uint32_t pool, PipePair pair, uint32_t depth, uint32_t slots, uint32_t bytes, Site site);
LocalSpan static_buffer(Memory memory, uint32_t address, uint32_t bytes, Site site);
// The kernel takes back the size that it gave a tensor.
void doubt_size(LocalRef tensor);
// A `__ubuf__` array, which is the launch's dynamic UB if it has no size. workbench/build/ub_arrays.py writes the call.
void* ub_array(const void* declaration, uint64_t bytes, const char* file, int line) asm("wb_ub_array");
// What a kernel can ask about a tensor's buffer.
constexpr int32_t kDefaultPosition = 11;  // TPosition::VECCALC
struct BufferNotes {
    int32_t position, tag;
};
BufferNotes& notes_of(LocalRef tensor);
void set_position(uint32_t buffer_or_queue, bool is_queue, int32_t position);
// All UB from an address on, for kernels that lay it out by hand. It counts for nothing in their use of UB.
LocalSpan rest_of_ub(uint32_t address, Site site);
LocalSpan view_buffer(LocalSpan whole, uint64_t offset, uint64_t bytes, Site site);
// All UB above the last buffer, of which a composite call needs `least_bytes`.
LocalSpan hidden_scratch(uint32_t least_bytes, Site site);
void require_scratch(LocalSpan given, uint32_t least_bytes, Site site);
void require_disjoint(LocalSpan first, LocalSpan second, Site site);

LocalSpan alloc_tensor(uint32_t queue, Site site);
void free_tensor(uint32_t queue, LocalRef tensor, Site site);
void enqueue(uint32_t queue, LocalRef tensor, PipePair pair, Site site);
LocalSpan dequeue(uint32_t queue, LocalRef in_place, PipePair pair, Site site);
void wait_for_frees(uint32_t queue, Site site);
struct QueueState {
    uint32_t idle, enqueued;
};
QueueState queue_state(uint32_t queue);

// Between these, instructions are charged to the composite call at `site`, and each step waits for the last.
void enter_composite(Site site);
// The same for a call that only passes on what its scalar pipe reads, so that it can run without values.
void enter_reduction(Site site);
void leave_composite();

// A ShapeInfo as a number, which keeps tensors small. 0 stands for none.
uint32_t keep_shape(const void* shape, uint32_t bytes);
void recall_shape(uint32_t number, void* shape, uint32_t bytes);

// Faults that only the headers can see.
void report_wrapped(int64_t value, int64_t becomes, int bits, Site site);
void report_lane_width(uint32_t element_bytes, LocalRef dst, Site site);
void report_parameter(const char* message, Site site);
void report_unsized(GmRef tensor, Site site);
void report_not_promised(const char* message, Site site);
void report_unsupported(const char* call, Site site);
[[noreturn]] void trap(const char* message, Site site);

// CheckLocalMemoryIA: an access to these bytes of UB, by one of these pipes, faults the core.
void watch(uint32_t slot, const Watch& watched, Site site);
// The time on this core's scalar pipe since the job started.
uint64_t nanoseconds(Site site);
// One scalar instruction that changes nothing which the simulator holds.
void scalar_instruction(Site site);
// The same, and every pipe's later work follows the scalar accesses so far.
void scalar_barrier(Site site);
void print(const char* format, const Printed* arguments, int count);
void dump(LocalRef local, GmRef gm, Type type, uint32_t tag, uint32_t count, Site site);

}  // namespace wbsim
#pragma GCC visibility pop
